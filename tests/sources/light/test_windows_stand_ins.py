"""The Windows-only code, against stand-ins for dxcam 0.3 and user32. They prove its logic, not that Windows agrees."""

import ctypes
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from livepupil.sources.light import grabbers
from livepupil.sources.light.desktop import Box
from livepupil.sources.light.window_win32 import Win32Windows
from tests.sources.light.watching import BLACK, Watched, window

LISTING = """Device[0] Output[0]: Res:(2560, 1440) Rot:0 Primary:False
Device[0] Output[1]: Res:(1920, 1080) Rot:0 Primary:True
Device[1] Output[0]: Res:(1920, 1080) Rot:0 Primary:False
"""


class Dxcam:
    """Its camera gives each queued frame once, and None while the picture is still."""

    def __init__(self, monkeypatch, listing=LISTING, failure=None):
        self.listing, self.failure, self.frames, self.open = listing, failure, [], []
        monkeypatch.setitem(sys.modules, "dxcam", self)
        monkeypatch.setattr(grabbers, "HAS_DUPLICATION", True)

    def output_info(self):
        return self.listing

    def create(self, device_idx=0, output_idx=None, region=None, output_color="RGB"):
        assert output_color == "BGRA"  # any other needs OpenCV
        if self.failure:
            raise self.failure
        self.open.append((device_idx, output_idx))
        return SimpleNamespace(grab=self._grab, release=self.open.pop)

    def _grab(self, region=None, copy=True, new_frame_only=True):
        frame = self.frames.pop(0) if self.frames else None
        if isinstance(frame, Exception):
            raise frame
        return frame


@pytest.mark.parametrize(
    ("monitor", "output"),
    [(Box(0, 0, 1280, 720), (0, 1)), (Box(1920, 0, 2560, 1440), (0, 0)), (Box(-1920, 0, 1920, 1080), (1, 0))],
)
def test_the_monitor_is_found_in_dxcams_numbering(monkeypatch, monitor, output):
    dxcam = Dxcam(monkeypatch)
    assert grabbers.open_grabber(monitor, [monitor]).details["backend"] == "dxcam"
    assert dxcam.open == [output]


def test_twin_side_monitors_are_not_guessed_between(monkeypatch, xvfb):
    Dxcam(monkeypatch, LISTING.replace("2560, 1440", "1920, 1080"))
    side = Box(1920, 0, 1920, 1080)
    assert "main display" in grabbers.open_grabber(side, [side]).details["message"]


def test_a_still_picture_stays_fresh_and_a_failed_camera_is_replaced(monkeypatch, xvfb):
    dxcam = Dxcam(monkeypatch)
    dxcam.frames.append(np.full((720, 1280, 4), 255, np.uint8))
    with Watched("screen") as screen:
        assert [screen.light().cd_m2.mean() for _ in range(3)] == pytest.approx([200] * 3, rel=0.01)
        dxcam.frames += [OSError("device removed"), np.zeros((720, 1280, 4), np.uint8)]
        screen.problem("device removed")
        screen.light(lambda grid: grid.max() < 1)
        assert len(dxcam.open) == 1


def test_mss_takes_over_where_duplication_fails(monkeypatch, xvfb):
    Dxcam(monkeypatch, failure=OSError("unsupported"))
    with window("game", 0, 0, 1280, 720, 0x808080), Watched("screen") as screen:
        assert screen.light().cd_m2.mean() == pytest.approx(44, rel=0.01)
        assert screen.source.describe()["backend"] == "mss"
        screen.problem("two GPUs")


def test_without_duplication_a_black_picture_is_unknown_light(monkeypatch, xvfb):
    Dxcam(monkeypatch, failure=OSError("unsupported"))
    with window("desktop", 0, 0, 1280, 720), Watched("screen") as screen:
        screen.event("light_found")
        with window("unseen game", 0, 0, 1280, 720, BLACK):
            assert "all black" in screen.event("light_lost").details["message"]
            assert np.isnan(screen.poll().lights[-1].cd_m2).all()
        screen.event("light_found")
        assert not any(light.cd_m2.max() < 1 for light in screen.lights)


def test_windows_are_listed_and_placed_through_user32(monkeypatch):
    titles = {10: "Hidden", 11: "", 12: "Minimised", 13: "VR View"}

    def text(handle, buffer, length):
        buffer.value = titles[handle.value]
        return len(buffer.value)

    def fill(reference, **fields):
        for name, value in fields.items():
            setattr(reference._obj, name, value)
        return 1

    user32 = SimpleNamespace(
        GetTopWindow=lambda parent: 10,
        GetWindow=lambda handle, relation: handle.value + 1 if handle.value < 13 else None,
        GetWindowTextW=text,
        IsWindowVisible=lambda handle: handle.value != 10,
        IsIconic=lambda handle: handle.value == 12,
        GetClientRect=lambda handle, rect: fill(rect, right=800, bottom=600),
        ClientToScreen=lambda handle, point: fill(point, x=-900, y=31),
        WindowFromPoint=lambda point: 130 if point.x < 0 else 110,
        GetAncestor=lambda handle, relation: handle.value // 10,
    )
    monkeypatch.setattr(ctypes, "WinDLL", lambda name: user32, raising=False)
    system = Win32Windows()
    assert system.titles() == {13: "VR View"}
    assert [system.area(13), system.area(12)] == [Box(-900, 31, 800, 600), None]
    assert [system.is_on_top(13, x, 50) for x in (-500, 500)] == [True, False]
