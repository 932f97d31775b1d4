"""Capture a part of the desktop at a steady rate."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial

import numpy as np
from pylsl import local_clock

from livepupil.errors import LivepupilError
from livepupil.light.grid import GridMeter
from livepupil.settings import Settings
from livepupil.sources.light.desktop import Box, list_monitors, monitor_choices
from livepupil.sources.light.feed import Feed, event_now, one_frame
from livepupil.sources.light.grabbers import open_grabber
from livepupil.sources.light.watch import is_black

LOCATE_EVERY_S = 1.0


def screen_feed(number: str, settings: Settings) -> Feed:
    return capture(partial(_numbered_monitor, number or "1"), settings)


def _numbered_monitor(number: str, monitors: list[Box]) -> Box:
    by_number = {str(place): monitor for place, monitor in enumerate(monitors, 1)}
    if number not in by_number:
        raise LivepupilError(f"There is no monitor {number}. Choose {monitor_choices(monitors)}.")
    return by_number[number]


def capture(locate: Callable[[list[Box]], Box], settings: Settings) -> Feed:
    """Follow the rectangle that `locate` picks, given the monitors, through changes of resolution and position."""
    monitors = list_monitors()
    box, meter, rate_hz = locate(monitors), GridMeter(settings), settings.capture_hz
    meter.measure(np.zeros((1, 1, 4), np.uint8))  # loads the kernel, so that the first frame is not late
    while True:
        with closing(open_grabber(box, monitors)) as grabber:
            yield event_now("light_found", **grabber.details)
            grabbed, grid = box, None
            for number, time_s in enumerate(_ticks(rate_hz), 1):
                if (frame := grabber.grab()) is not None:
                    grid = meter.measure(frame)
                if grid is None:
                    yield None
                elif grabber.blind_spot and is_black(grid, settings):
                    yield event_now("light_lost", message=f"The captured picture is all black. {grabber.blind_spot}")
                else:
                    yield one_frame(time_s, grid, box.width / box.height, rate_hz)
                if number % round(LOCATE_EVERY_S * rate_hz) == 0:
                    monitors = list_monitors()
                    if (box := locate(monitors)) != grabbed:
                        break


def _ticks(rate_hz: float) -> Iterator[float]:
    """The time, at a steady pace. Ticks that were missed are not made up for."""
    due_s = local_clock()
    while True:
        time.sleep(max(0.0, due_s - local_clock()))
        time_s = local_clock()
        due_s = max(due_s + 1 / rate_hz, time_s)
        yield time_s
