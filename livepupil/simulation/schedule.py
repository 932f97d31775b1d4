"""Random events that depend on the seed and the time alone, so that any chunking gives the same simulation."""

import zlib
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from livepupil.signals import Floats

Numbers = NDArray[np.int64]
_JITTER = 0.7  # of the mean gap, so events are never closer than 0.3 of it


@dataclass(frozen=True)
class Schedule:
    """Numbered events, on average `mean_gap_s` apart, that go on for ever in both directions."""

    seed: int
    name: str
    mean_gap_s: float

    def draw(self, numbers: Numbers, trait: str, low: float = 0.0, high: float = 1.0) -> Floats:
        """A uniformly distributed trait of each event. The SplitMix64 hash stands in for a generator with state."""
        key = zlib.crc32(f"{self.seed}/{self.name}/{trait}".encode())
        bits = (numbers.astype(np.uint64) + np.uint64(key << 32)) * np.uint64(0x9E3779B97F4A7C15)
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
            bits = (bits ^ (bits >> np.uint64(shift))) * np.uint64(factor)
        return low + (high - low) * (bits >> np.uint64(11)) / 2.0**53

    def onsets_s(self, numbers: Numbers) -> Floats:
        return (numbers + self.draw(numbers, "onset", high=_JITTER)) * self.mean_gap_s

    def between(self, start_s: float, end_s: float) -> Floats:
        """The onsets from `start_s` up to, but not including, `end_s`."""
        onsets_s = self.onsets_s(np.arange(start_s // self.mean_gap_s, end_s // self.mean_gap_s + 1, dtype=np.int64))
        return onsets_s[(onsets_s >= start_s) & (onsets_s < end_s)]

    def latest(self, time_s: Floats) -> tuple[Numbers, Floats]:
        """The number of the last event at or before each time, and the seconds since it began."""
        numbers = np.floor(time_s / self.mean_gap_s).astype(np.int64)
        numbers -= self.onsets_s(numbers) > time_s
        return numbers, time_s - self.onsets_s(numbers)

    def drift(self, time_s: Floats) -> Floats:
        """A smooth wander between -1 and 1 that turns at each event."""
        numbers, since_s = self.latest(time_s)
        progress = since_s / (self.onsets_s(numbers + 1) - self.onsets_s(numbers))
        before, after = (self.draw(knot, "drift", -1, 1) for knot in (numbers, numbers + 1))
        return before + (after - before) * ease(progress)


def ease(progress: Floats) -> Floats:
    """0 up to a progress of 0 and 1 from a progress of 1, with a smooth rise between."""
    progress = np.clip(progress, 0, 1)
    return progress * progress * (3 - 2 * progress)
