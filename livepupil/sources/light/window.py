"""Live light from a window, found by its title."""

import sys
from contextlib import closing
from itertools import product
from typing import Protocol

from livepupil.errors import LivepupilError
from livepupil.settings import Settings
from livepupil.sources.light.desktop import Box, open_desktop
from livepupil.sources.light.feed import AbsentError, Feed
from livepupil.sources.light.screen import capture

PROBED_SHARES = (0.2, 0.5, 0.8)


class WindowSystem(Protocol):
    def titles(self) -> dict[int, str]:
        """The titles of the windows on show, by handle."""

    def area(self, window: int) -> Box | None:
        """The window without its frame, or None if it is closed or minimised."""

    def is_on_top(self, window: int, x: int, y: int) -> bool: ...

    def close(self) -> None: ...


def window_feed(title: str, settings: Settings) -> Feed:
    """A headset's mirror window is the whole field of view.

    On a screen, gaze refers to the monitor and everything on it lights the eye, so the window's monitor is captured.
    """
    with open_desktop(), closing(_window_system()) as system:  # the first says why, if there is no desktop
        window = _find(title, system.titles())

        def locate(monitors: list[Box]) -> Box:
            area = system.area(window)
            if area is None or not any(map(area.overlap, monitors)):
                raise AbsentError(f"The window {title!r} is closed or minimised. Bring it back.")
            if not settings.view_tangents:
                return max(monitors, key=area.overlap)
            if not _is_in_full_view(system, window, area, monitors):
                raise AbsentError(f"The window {title!r} is covered or partly off the screen. Bring all of it to view.")
            return area

        yield from capture(locate, settings)


def _window_system() -> WindowSystem:
    if sys.platform == "win32":
        from livepupil.sources.light.window_win32 import Win32Windows

        return Win32Windows()
    if sys.platform == "linux":
        from livepupil.sources.light.window_x11 import X11Windows

        return X11Windows()
    raise LivepupilError("window:TITLE works only on Windows and Linux. Use screen:N, or OBS and camera:OBS.")


def _find(wanted: str, titles: dict[int, str]) -> int:
    """A whole title wins over a part of one. A terminal that shows our own command line does not count."""
    part = wanted.casefold()
    partly = [window for window, title in titles.items() if part in title.casefold() and "window:" not in title]
    matches = [window for window in partly if titles[window].casefold() == part] or partly
    if not matches:
        raise AbsentError(f"No window's title contains {wanted!r}. Start its program, or check the spelling.")
    if len(matches) > 1:
        raise LivepupilError(
            f"{len(matches)} windows' titles contain {wanted!r}. Give more of it, or close the others."
        )
    return matches[0]


def _is_in_full_view(system: WindowSystem, window: int, area: Box, monitors: list[Box]) -> bool:
    return sum(map(area.overlap, monitors)) >= area.width * area.height and all(
        system.is_on_top(window, area.left + int(across * area.width), area.top + int(down * area.height))
        for across, down in product(PROBED_SHARES, repeat=2)
    )
