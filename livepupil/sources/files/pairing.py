"""Find the raw sample behind each sample that a daemon published.

The daemon adds a shift to a tracker's timestamps, which is constant for seconds at a time, and drops some samples.
Another program's recording has the raw timestamps and the published ones, but not the shifts between them.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from livepupil.signals import Floats

UNPAIRED = -1
_ROUNDING_S = 1e-6
_SLEW_S = 0.005  # LSL's estimate of a clock offset changes by less than this
_WINDOW = 4096


class Pairing:
    """Works forward through the raw timestamps, in the order in which they were sent."""

    def __init__(self, stamps: Floats) -> None:
        self._stamps = stamps
        self._next = 0

    def pair(self, time_s: Floats, shifts_s: Sequence[float]) -> NDArray[np.int64]:
        """An index into the stamps for each time, or UNPAIRED. `shifts_s` are shifts that were in use around then."""
        indices = np.full(len(time_s), UNPAIRED)
        if not (len(time_s) and self._seek(time_s, shifts_s)):
            return indices
        done, shift_s = 0, shifts_s[0]
        while done < len(time_s) and self._next < len(self._stamps):
            if (found := self._find(time_s[done], [shift_s, *shifts_s])) is None:
                done += 1
                continue
            shift_s = time_s[done] - self._stamps[found]
            stamps = self._stamps[found : found + min(_WINDOW, len(time_s) - done)]
            in_step = np.abs(time_s[done : done + len(stamps)] - shift_s - stamps) < _ROUNDING_S
            count = len(stamps) if in_step.all() else max(int(in_step.argmin()), 1)
            indices[done : done + count] = np.arange(found, found + count)
            done, self._next = done + count, found + count
        return indices

    def _seek(self, time_s: Floats, shifts_s: Sequence[float]) -> bool:
        """Skip the raw samples from before these times; false if there is none from among them."""
        for start in range(self._next, len(self._stamps), _WINDOW):
            shifted_s = self._stamps[start : start + _WINDOW, None] + shifts_s
            among = ((shifted_s > time_s[0] - _SLEW_S) & (shifted_s < time_s[-1] + _SLEW_S)).any(axis=1)
            if among.any():
                self._next = start + int(among.argmax())
                return True
        return False

    def _find(self, time_s: float, shifts_s: Sequence[float]) -> int | None:
        """An exact match if there is one; else the shift has slewed, and the next sample that is near is the one."""
        window = self._stamps[self._next : self._next + _WINDOW]
        errors_s = np.abs(time_s - np.array(shifts_s)[:, None] - window).min(axis=0)
        for near in (errors_s < _ROUNDING_S, errors_s < _SLEW_S):
            if near.any():
                return self._next + int(near.argmax())
        return None
