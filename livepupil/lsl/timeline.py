"""Put a sender's samples in order on the local clock, whatever its own clock does."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from livepupil.signals import Floats

MAX_AHEAD_S = 0.25  # no sample is taken later than it arrives; this allows for error in the clock offset
MAX_DELAY_S = 2.0  # a first sample that is older than this is on another clock
MAX_GAP_S = 1.0  # samples closer than this follow on from each other, so an old one is merely late
PATIENCE_S = 0.15  # strange timestamps that go on for longer are a clock step, not strays
BACKLOG_PATIENCE_S = 1.5
MAX_BACKLOG_S = 400.0  # senders keep 360 s
MAX_PACE = 300  # timestamps that run this many times too fast are not in seconds
MAX_HELD = 200_000
EASING_S = 5e-5
MAX_EASED_S = 0.05
DRIFT_WINDOW_S = 0.5
MAX_DRIFT = 2e-4


class Samples(NamedTuple):
    time_s: Floats  # on the local LSL clock
    values: NDArray


class _Held(NamedTuple):
    arrived_s: float
    time_s: float  # before the shift
    stamp: float
    values: NDArray


class Timeline:
    """Times never go back. Duplicates, stragglers and stray timestamps are dropped and counted.

    When the timestamps leave the local clock for good, they are shifted so that the promptest sample is dated by its
    arrival. The sender's own spacing is kept, unless its timestamps are not in seconds.
    """

    def __init__(self) -> None:
        self.shift_s = 0.0
        self._offset_s = np.nan
        self.steps = 0
        self.dropped = 0
        self.last_s = -np.inf
        self._last_values: NDArray = np.empty(0)
        self._held: list[_Held] = []
        self._by_arrival = False
        self._window_end_s = -np.inf
        self._least_age_s = np.inf

    def restart(self) -> None:
        """A new run of the sender has a clock of its own."""
        self.dropped += len(self._held)
        self._held.clear()
        self.shift_s, self._offset_s, self._by_arrival = 0.0, np.nan, False

    def admit(self, stamps: Floats, values: NDArray, offset_s: float, now_s: float) -> Samples:
        """`offset_s` is LSL's estimate of the difference between the two computers' clocks."""
        if self._by_arrival:
            self.last_s = max(self.last_s, now_s)
            return Samples(np.full(len(stamps), self.last_s), values)
        if offset_s != self._offset_s:
            self._ease_offset(offset_s, stamps.item(0))
        total_s = self._offset_s + self.shift_s
        time_s = stamps + total_s if total_s else stamps
        first_s, newest_s = time_s.item(0), time_s.item(-1)
        in_order = len(stamps) == 1 or bool((time_s[1:] > time_s[:-1]).all())
        if in_order and not self._held and self._follows(first_s, now_s) and newest_s <= now_s + MAX_AHEAD_S:
            self.last_s, self._last_values = newest_s, values[-1]
            if self.shift_s:
                self._follow_drift(now_s - newest_s, now_s)
            return Samples(time_s, values)
        return self._sort_out(stamps, values, self._offset_s, now_s)

    def _ease_offset(self, offset_s: float, stamp: float) -> None:
        """Estimates jitter by more than a fast tracker's interval, so taken at once they would reorder samples."""
        change_s = offset_s - self._offset_s
        if not abs(change_s) < MAX_EASED_S:
            self._offset_s = offset_s
        elif stamp + (self._offset_s + self.shift_s) != self.last_s:
            self._offset_s += min(max(change_s, -EASING_S), EASING_S)

    def _follows(self, time_s: float, now_s: float) -> bool:
        explained = time_s - self.last_s < MAX_GAP_S or now_s - time_s < MAX_DELAY_S
        return self.last_s < time_s <= now_s + MAX_AHEAD_S and explained

    def _sort_out(self, stamps: Floats, values: NDArray, offset_s: float, now_s: float) -> Samples:
        kept: list[tuple[float, NDArray]] = []
        for stamp, row in zip(stamps.tolist(), values, strict=True):
            time_s = stamp + (offset_s + self.shift_s)
            if not np.isfinite(stamp) or len(self._held) >= MAX_HELD:
                self.dropped += 1
                continue
            self._held.append(_Held(now_s, stamp + offset_s, stamp, row))
            # An irregular stream that is pushed in chunks has one timestamp for each chunk.
            same_chunk = time_s == self.last_s and len(self._held) == 1 and now_s - time_s < PATIENCE_S
            if same_chunk or self._follows(time_s, now_s):
                kept += self._release(time_s)
        if len(self._held) > 1 and self._has_waited_enough():
            self._reanchor()
            # Shifting a huge timestamp rounds by seconds, and one sample in the future would block all the rest.
            kept += self._release(min(self._held[-1].time_s + self.shift_s, now_s + MAX_AHEAD_S))
        if not kept:
            return Samples(stamps[:0], values[:0])
        return Samples(*(np.array(column) for column in zip(*kept, strict=True)))

    def _has_waited_enough(self) -> bool:
        first, newest = self._held[0], self._held[-1]
        waited_s = newest.arrived_s - first.arrived_s
        middle = self._held[(len(self._held) - 1) // 2]  # the first may be a stray, which says nothing of the pace
        if newest.time_s - middle.time_s <= 3 * (newest.arrived_s - middle.arrived_s):
            return waited_s >= PATIENCE_S
        # They come much faster than they were taken: a backlog, which may yet reach the present.
        is_catching_up = 0 < newest.arrived_s - newest.time_s - self.shift_s < MAX_BACKLOG_S
        return waited_s >= BACKLOG_PATIENCE_S and not is_catching_up

    def _is_new(self, values: NDArray) -> bool:
        return values.tobytes() != self._last_values.tobytes()

    def _release(self, until_s: float) -> list[tuple[float, NDArray]]:
        """Let out those of the held samples that fit in before `until_s`, and drop the rest."""
        kept = []
        times_s = [held.time_s + self.shift_s for held in self._held]
        for held, time_s, next_s in zip(self._held, times_s, [*times_s[1:], until_s], strict=True):
            alone = abs(next_s - time_s) > MAX_DELAY_S  # a stray, however well it fits in
            fits = self.last_s < time_s or (time_s == self.last_s and self._is_new(held.values))
            if fits and time_s <= until_s + 1e-6 and not alone:
                kept.append((time_s, held.values))
                self.last_s, self._last_values = time_s, held.values
        self.dropped += len(self._held) - len(kept)
        self._held.clear()
        return kept

    def _reanchor(self) -> None:
        newest = self._held[-1]
        ages_s = np.array([held.arrived_s - held.time_s for held in self._held])
        least_age_s = float(ages_s[np.abs(ages_s - ages_s[-1]) < MAX_GAP_S].min())
        on_lsl_clock = -MAX_AHEAD_S <= ages_s[-1] < MAX_DELAY_S and newest.time_s > self.last_s
        self.shift_s = 0.0 if on_lsl_clock else least_age_s
        interval_s = (newest.arrived_s - self._held[0].arrived_s) / len(self._held)
        self._by_arrival = bool(np.median(np.diff([held.stamp for held in self._held])) > MAX_PACE * interval_s)
        self.steps += 1
        self._window_end_s, self._least_age_s = newest.arrived_s + DRIFT_WINDOW_S, np.inf

    def _follow_drift(self, age_s: float, now_s: float) -> None:
        """LSL does not measure a foreign clock, which drifts by some tenths of a second in an hour."""
        self._least_age_s = min(self._least_age_s, age_s)
        if now_s >= self._window_end_s:
            most_s = MAX_DRIFT * DRIFT_WINDOW_S
            self.shift_s += min(max(self._least_age_s, -most_s), most_s)
            self._window_end_s, self._least_age_s = now_s + DRIFT_WINDOW_S, np.inf
