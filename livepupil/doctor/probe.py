"""Listen to streams for a moment."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from pylsl import local_clock

from livepupil.errors import LivepupilError
from livepupil.lsl.connection import Connection
from livepupil.lsl.description import StreamDescription
from livepupil.lsl.discovery import Sighting, full_description
from livepupil.lsl.link import Subscription
from livepupil.signals import Floats
from livepupil.sources.trackers.tobii import TobiiKeeper

_AT_ONCE = 32
_TOBII_SEARCH_S = 6.0
_SETTLE_S = 0.1
_KEPT_VALUES = 2_000_000


@dataclass
class Probe:
    """`rate_hz` is counted by arrival, so it is true whatever the timestamps say."""

    stream: StreamDescription
    failure: str | None = None
    rate_hz: float = 0.0
    age_s: float | None = None  # of samples as they arrive: the median
    time_s: Floats = field(default_factory=lambda: np.empty(0))
    values: NDArray = field(default_factory=lambda: np.empty((0, 0)))


def probe_all(seen: list[Sighting], seconds: float) -> list[Probe]:
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        return list(pool.map(lambda sighting: _probe(sighting, seconds), seen))


def _probe(sighting: Sighting, seconds: float) -> Probe:
    try:
        stream, connection = full_description(sighting), Connection(sighting)
    except LivepupilError as error:
        return Probe(sighting.stream, str(error))
    return _listen(stream, connection, seconds)


def probe_tobii(which: str, seconds: float) -> Probe:
    with closing(TobiiKeeper(which, lambda stream: None)) as keeper:
        deadline_s = local_clock() + _TOBII_SEARCH_S
        while keeper.link is None and keeper.error is None and local_clock() < deadline_s:
            time.sleep(0.05)
        if keeper.link is None:
            raise LivepupilError(keeper.problem)
        return _listen(keeper.link.stream, keeper.link.connection, seconds)


def _listen(stream: StreamDescription, connection: Subscription, seconds: float) -> Probe:
    settled_s = local_clock() + _SETTLE_S
    while local_clock() < settled_s:  # what queued up while connecting would raise the rate
        connection.pull(0.02)
    kept: list[tuple[Floats, NDArray]] = []
    ages_s, count, start_s = [], 0, local_clock()
    while (left_s := start_s + seconds - local_clock()) > 0 and not connection.lost:
        stamps, values = connection.pull(min(left_s, 0.1))
        if len(stamps):
            count += len(stamps)
            ages_s.append(local_clock() - stamps[-1] - connection.clock_offset_s)
            if not kept or count * stream.channel_count < _KEPT_VALUES:
                kept.append((stamps, values))
    if not kept:
        return Probe(stream)
    time_s, values = (np.concatenate(parts) for parts in zip(*kept, strict=True))
    return Probe(stream, None, count / (local_clock() - start_s), float(np.median(ages_s)), time_s, values)
