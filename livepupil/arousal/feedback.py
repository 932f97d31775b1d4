"""Smooth arousal for feedback: its tonic and phasic parts, and a level from 0 to 1."""

import math

import numpy as np

from livepupil.compiled import Record, kernel
from livepupil.signals import STEP_RATE_HZ

SMOOTH_S, TONIC_S, LEVEL_S = 0.06, 8.0, 0.25
BRIDGE_S = 0.06  # the longest interval between the samples of a slow tracker
HOLD_S = 1.0
LEVEL_SCALE_SD = 1.5

FEEDBACK = np.dtype(
    [
        ("good_s", "f8"),  # when the newest good value was measured
        ("corrected", "f8"),
        ("smooth", "f8"),
        ("tonic", "f8"),
        ("level", "f8", (2,)),  # two lags in series, so that its slope never jumps either
    ],
    align=True,
)


@kernel
def restart(feedback: Record) -> None:
    feedback.good_s = -math.inf
    feedback.level[:] = 0.5


@kernel
def _lag(state: float, target: float, time_constant_s: float) -> float:
    return state + (target - state) / (time_constant_s * STEP_RATE_HZ)


@kernel
def follow(feedback: Record, time_s: float, corrected: float, centre: float, spread: float) -> None:
    """Advance one step; `corrected` is NaN where there is no good value."""
    if not math.isnan(corrected):
        if math.isinf(feedback.good_s):
            feedback.smooth = feedback.tonic = corrected
        feedback.good_s, feedback.corrected = time_s, corrected
    if time_s - feedback.good_s <= BRIDGE_S:
        feedback.smooth = _lag(feedback.smooth, feedback.corrected, SMOOTH_S)
        feedback.tonic = _lag(feedback.tonic, feedback.corrected, TONIC_S)
        if not math.isnan(centre):
            target = 0.5 + 0.5 * math.tanh((feedback.corrected - centre) / spread / (2 * LEVEL_SCALE_SD))
            feedback.level[0] = _lag(feedback.level[0], target, LEVEL_S)
    feedback.level[1] = _lag(feedback.level[1], feedback.level[0], LEVEL_S)
