"""How the daemon is doing, worked out twice a second from what it has published."""

import math
from collections import deque
from typing import Any, NamedTuple

import numpy as np

from livepupil.signals import OUTPUT_COLUMNS, PUPIL, QUALITY, TIME, Event, Floats

WINDOW_S = 3.0

# Events that begin a condition, with the event that ends it and the warning that stands meanwhile.
_CONDITIONS = {
    "pupil_flat": ("pupil_moving", "The pupil value never changes. Check that the tracker measures it."),
    "light_mismatch": ("light_match", "The pupil does not follow this light. Check that --light is what is seen."),
}


class _Totals(NamedTuple):
    time_s: float
    samples: int
    lost: int
    quality: float
    frames: int


class HealthMeter:
    """The loop appends its output to `published`; all the arithmetic waits for `measure`."""

    def __init__(self, now_s: float, light_frames: int) -> None:
        self.published: list[Floats] = []
        self.newest_s = -math.inf
        self.samples_at_newest = 0  # some senders give a whole chunk one timestamp
        self._totals = deque([_Totals(now_s, 0, 0, 0.0, light_frames)])
        self._conditions: set[str] = set()

    def note(self, event: Event) -> None:
        ended = {name for name, (end, _) in _CONDITIONS.items() if event.name in (end, "new_person")}
        self._conditions = (self._conditions - ended) | ({event.name} & _CONDITIONS.keys())

    def warnings(self) -> list[str]:
        return [_CONDITIONS[name][1] for name in sorted(self._conditions)]

    def measure(self, now_s: float, light_frames: int) -> dict[str, Any]:
        """The fields of `Health` that are rates and counts."""
        rows, self.published = np.concatenate([np.empty((0, len(OUTPUT_COLUMNS))), *self.published]), []
        if len(rows):
            earlier = self.samples_at_newest if rows[-1, TIME] == self.newest_s else 0
            self.newest_s = float(rows[-1, TIME])
            self.samples_at_newest = earlier + int(np.count_nonzero(rows[:, TIME] == self.newest_s))
        last = self._totals[-1]
        lost, quality = int(np.count_nonzero(np.isnan(rows[:, PUPIL]))), float(rows[:, QUALITY].sum())
        now = _Totals(now_s, last.samples + len(rows), last.lost + lost, last.quality + quality, light_frames)
        self._totals.append(now)
        while self._totals[1].time_s < now_s - WINDOW_S:
            self._totals.popleft()
        span = _Totals(*(new - old for new, old in zip(now, self._totals[0], strict=True)))  # type: ignore[arg-type]
        return {
            "eye_rate_hz": round(span.samples / max(span.time_s, 0.1), 1),
            "light_rate_hz": round(span.frames / max(span.time_s, 0.1), 1),
            "age_s": round(now_s - self.newest_s, 4) if now.samples else None,
            "samples": now.samples,
            "lost_share": round(span.lost / max(span.samples, 1), 3),
            "quality": round(span.quality / max(span.samples, 1), 3),
        }
