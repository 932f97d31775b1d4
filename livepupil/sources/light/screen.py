"""Capture a monitor, or a window, at a steady rate."""

import os
import sys
import time
from collections.abc import Callable
from contextlib import closing
from typing import NamedTuple

import mss
import numpy as np
from numpy.typing import NDArray
from pylsl import local_clock

from livepupil.errors import LivepupilError
from livepupil.light.grid import GridMeter
from livepupil.settings import Settings
from livepupil.sources.light.feed import Feed, event_now, one_frame

LAYOUT_CHECK_S = 1.0


class Box(NamedTuple):
    """A rectangle of the desktop, in pixels."""

    left: int
    top: int
    width: int
    height: int

    def __str__(self) -> str:
        return f"{self.width}x{self.height} at {self.left},{self.top}"


class MssGrabber:
    """Copies a rectangle of the desktop, on any system."""

    backend = "mss"

    def __init__(self, box: Box) -> None:
        self._box = box._asdict()
        self._mss = mss.MSS()

    def grab(self) -> NDArray[np.uint8] | None:
        return np.asarray(self._mss.grab(self._box))

    def close(self) -> None:
        self._mss.close()


def list_monitors() -> list[Box]:
    """The monitors as they are now, the primary one first."""
    if sys.platform == "linux" and (
        os.environ.get("WAYLAND_DISPLAY") or os.environ.get("XDG_SESSION_TYPE") == "wayland"
    ):
        raise LivepupilError(
            "Wayland does not let livepupil capture the screen. Log in to an X11 session, or capture the screen in "
            "OBS, start its virtual camera and use --light camera:N."
        )
    try:
        with mss.MSS() as desktop:  # it lists monitors only once in its life
            whole, *monitors = desktop.monitors
    except (mss.ScreenShotError, AssertionError) as error:
        raise LivepupilError(
            f"There is no display to capture ({error}). Run livepupil on the desktop that shows the game, or run "
            "`livepupil capture` there and use --light lsl:NAME here."
        ) from error
    monitors.sort(key=lambda monitor: not monitor.get("is_primary"))
    return [Box(*(monitor[side] for side in Box._fields)) for monitor in monitors or [whole]]


def monitor_choices(monitors: list[Box]) -> str:
    return ", ".join(f"screen:{number} ({monitor})" for number, monitor in enumerate(monitors, 1))


def screen_feed(number: str, settings: Settings) -> Feed:
    def locate() -> Box:
        monitors = list_monitors()
        by_number = {str(n): monitor for n, monitor in enumerate(monitors, 1)}
        if (number or "1") not in by_number:
            raise LivepupilError(f"There is no monitor {number}. Choose {monitor_choices(monitors)}.")
        return by_number[number or "1"]

    return capture(locate, settings)


def capture(locate: Callable[[], Box], settings: Settings) -> Feed:
    """Follow the rectangle that `locate` gives, through changes of resolution and position."""
    meter, period_s = GridMeter(settings), 1 / settings.capture_hz
    meter.measure(np.zeros((1, 1, 4), np.uint8))  # loads the kernel, so that the first frame is not late
    while True:
        box, grid = locate(), None
        with closing(MssGrabber(box)) as grabber:
            yield event_now("light_found", backend=grabber.backend, area=str(box))
            due_s = checked_s = local_clock()
            while True:
                time_s = local_clock()
                if (frame := grabber.grab()) is not None:
                    grid = meter.measure(frame)
                yield None if grid is None else one_frame(time_s, grid, box.width / box.height, settings.capture_hz)
                if time_s - checked_s > LAYOUT_CHECK_S:
                    checked_s = time_s
                    if locate() != box:
                        break
                due_s = max(due_s + period_s, time_s)
                time.sleep(max(0.0, due_s - local_clock()))
