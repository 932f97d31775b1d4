"""Find and follow windows on X11, with or without a window manager."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from Xlib import X, Xatom
from Xlib.display import Display
from Xlib.error import ConnectionClosedError, XError

from livepupil.sources.light.desktop import Box


class X11Windows:
    def __init__(self) -> None:
        self._display = Display()
        self._root = self._display.screen().root

    def titles(self) -> dict[int, str]:
        return dict(self._titled_below(self._root))

    def area(self, window: int) -> Box | None:
        resource = self._display.create_resource_object("window", window)
        try:
            if resource.get_attributes().map_state != X.IsViewable:
                return None
            size, corner = resource.get_geometry(), self._root.translate_coords(resource, 0, 0)
        except XError:
            return None
        return Box(corner.x, corner.y, size.width, size.height)

    def is_on_top(self, window: int, x: int, y: int) -> bool:
        under_point = self._root
        while under_point and under_point.id != window:  # down through the window manager's frames
            under_point = under_point.translate_coords(self._root, x, y).child
        return bool(under_point)

    def close(self) -> None:
        with suppress(ConnectionClosedError):
            self._display.close()

    def _titled_below(self, parent: Any) -> Iterator[tuple[int, str]]:
        for window in parent.query_tree().children:
            with suppress(XError):  # it has closed meanwhile
                if window.get_attributes().map_state == X.IsViewable:
                    # A frame may carry the title of the window inside it.
                    inside = list(self._titled_below(window))
                    yield from inside or ([(window.id, title)] if (title := self._title(window)) else [])

    def _title(self, window: Any) -> str:
        for atom in (self._display.get_atom("_NET_WM_NAME"), Xatom.WM_NAME):
            if (found := window.get_full_property(atom, X.AnyPropertyType)) and found.format == 8:
                return str(found.value, "utf-8", "replace")
        return ""
