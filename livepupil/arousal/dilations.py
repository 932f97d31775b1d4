"""Find quick dilations of the corrected pupil, each from its onset to its peak."""

import math

import numpy as np

from livepupil.compiled import Record, kernel

# Shares of the diameter. A threshold in baseline units would fall with the noise, and so always find some.
MIN_SIZE = 0.06
DOUBT_MARGIN = 3.0
TURN = 0.015
MIN_SPEED_PER_S = 0.02
LONGEST_GAP_S = 0.6

DILATIONS = np.dtype(
    [(name, "f8") for name in ("last_s", "onset_s", "onset", "peak_s", "peak", "doubt")] + [("found", "f8", (3,))],
    align=True,
)


@kernel
def watch(state: Record, time_s: float, corrected: float, size: float, doubt: float) -> bool:
    """Take one good value, which may be wrong by the share `doubt` of `size`. True when `found` is a new dilation."""
    broken = not 0 <= time_s - state.last_s <= LONGEST_GAP_S
    state.last_s = time_s
    state.doubt = max(state.doubt, doubt)
    if not broken and corrected > state.peak + MIN_SPEED_PER_S * size * (time_s - state.peak_s):
        state.peak_s, state.peak = time_s, corrected
    rising = state.peak > state.onset and corrected > state.peak - TURN * size and time_s - state.peak_s < 0.5
    if rising and not broken and corrected > state.onset:
        return False
    rise = state.peak - state.onset
    found = rise > math.hypot(MIN_SIZE, DOUBT_MARGIN * state.doubt) * size
    if found:
        state.found[0], state.found[1], state.found[2] = state.onset_s, state.peak_s, rise
    state.onset_s = state.peak_s = time_s
    state.onset = state.peak = corrected
    state.doubt = doubt
    return found
