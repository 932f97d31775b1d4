"""Find and follow windows on Windows. mss has made the process DPI-aware, so coordinates are in physical pixels."""

import ctypes
from ctypes import byref
from ctypes.wintypes import HWND, POINT, RECT

from livepupil.sources.light.desktop import Box

GW_HWNDNEXT = GA_ROOT = 2
MAX_WINDOWS = 10_000  # the list can change, and so loop, while it is walked


class Win32Windows:
    def __init__(self) -> None:
        self._user32 = user32 = ctypes.WinDLL("user32")  # type: ignore[attr-defined]
        for returns_window in (user32.GetTopWindow, user32.GetWindow, user32.WindowFromPoint, user32.GetAncestor):
            returns_window.restype = HWND

    def titles(self) -> dict[int, str]:
        titles, text = {}, ctypes.create_unicode_buffer(512)
        window = self._user32.GetTopWindow(None)
        for _ in range(MAX_WINDOWS):
            if not window:
                break
            if self._is_shown(window) and self._user32.GetWindowTextW(HWND(window), text, len(text)):
                titles[window] = text.value
            window = self._user32.GetWindow(HWND(window), GW_HWNDNEXT)
        return titles

    def area(self, window: int) -> Box | None:
        client, corner = RECT(), POINT()
        if not (self._is_shown(window) and self._user32.GetClientRect(HWND(window), byref(client))):
            return None
        self._user32.ClientToScreen(HWND(window), byref(corner))
        return Box(corner.x, corner.y, client.right, client.bottom)

    def is_on_top(self, window: int, x: int, y: int) -> bool:
        under_point = self._user32.WindowFromPoint(POINT(x, y))
        return bool(self._user32.GetAncestor(HWND(under_point), GA_ROOT) == window)

    def close(self) -> None:
        """Nothing is held open."""

    def _is_shown(self, window: int) -> bool:
        return bool(self._user32.IsWindowVisible(HWND(window)) and not self._user32.IsIconic(HWND(window)))
