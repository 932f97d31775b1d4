"""What every live source of light has in common.

A feed is a generator. It connects, yields a `light_found` event, then yields light as it comes, and None whenever
it has waited a moment in vain. It raises when its source is gone, and is then started afresh.
"""

from collections.abc import Generator

import numpy as np
from pylsl import local_clock

from livepupil.errors import LivepupilError
from livepupil.signals import Event, Light, Luminances

Feed = Generator[Light | Event | None, None, None]

LONGEST_WAIT_S = 0.1
JITTER_S = 0.15


class AbsentError(LivepupilError):
    """The source is not there now, but may come: it is waited for, even at launch."""


def hold_at(rate_hz: float) -> float:
    """How long one value of a regular source can be trusted."""
    return JITTER_S + 2 / rate_hz


def one_frame(time_s: float, grid: Luminances, aspect: float, rate_hz: float) -> Light:
    return Light(np.array([time_s]), grid[None], hold_at(rate_hz), aspect)


def event_now(name: str, **details: float | str) -> Event:
    return Event(local_clock(), name, details)
