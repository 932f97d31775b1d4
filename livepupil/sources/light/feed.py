"""What every live source of light has in common.

A feed is a generator. It connects, yields a `light_found` event, then yields light as it comes, and None whenever
it has waited a moment in vain. When its source is gone it either raises, and is started afresh, or yields
`light_lost` until it has reconnected by itself.
"""

from collections.abc import Generator

import numpy as np
from pylsl import local_clock

from livepupil.errors import LivepupilError
from livepupil.signals import Event, Light, Luminances
from livepupil.sources.light.stream_format import hold_at

Feed = Generator[Light | Event | None, None, None]

LONGEST_WAIT_S = 0.1


class AbsentError(LivepupilError):
    """The source is not there now, but may come: it is waited for, even at launch."""


def one_frame(time_s: float, grid: Luminances, aspect: float, rate_hz: float) -> Light:
    return Light(np.array([time_s]), grid[None], hold_at(rate_hz), aspect)


def event_now(name: str, **details: float | str) -> Event:
    return Event(local_clock(), name, details)
