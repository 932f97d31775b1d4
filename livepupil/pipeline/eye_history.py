"""The last moments of pupil and gaze, binned by model step, for the steps that trail the samples."""

import math

import numpy as np

from livepupil.compiled import Record, kernel

BINS = 32
# A step reads no bin younger than this, so it can run a little before its time with the same result.
SETTLED_STEPS = 5
# It learns from the pupil this long before that again, to stay clear of the start of a blink.
LOOK_AHEAD_STEPS = 6
TRAIL_STEPS = SETTLED_STEPS + LOOK_AHEAD_STEPS
GAZE_RANGE = (-1.0, 2.0)  # further off the display than this, it is a tracker's code for "lost"

BIN = np.dtype([("step", "i8"), ("total", "f8"), ("count", "i8"), ("rejected", "?"), ("gaze", "f8", (2,))], align=True)


@kernel
def is_gaze(x: float, y: float) -> bool:
    return GAZE_RANGE[0] <= x <= GAZE_RANGE[1] and GAZE_RANGE[0] <= y <= GAZE_RANGE[1]


@kernel
def remember(bins: Record, step: int, diameter: float, rejected: bool, gaze_x: float, gaze_y: float) -> None:
    entry = bins[step % BINS]
    if entry.step != step:
        entry.step, entry.total, entry.count, entry.rejected = step, 0.0, 0, False
        entry.gaze[0] = entry.gaze[1] = math.nan
    entry.rejected |= rejected
    if not math.isnan(diameter):
        entry.total += diameter
        entry.count += 1
    if is_gaze(gaze_x, gaze_y) and not rejected:
        entry.gaze[0], entry.gaze[1] = gaze_x, gaze_y


@kernel
def gaze_at(bins: Record, step: int) -> tuple[float, float]:
    entry = bins[step % BINS]
    return (entry.gaze[0], entry.gaze[1]) if entry.step == step else (math.nan, math.nan)


@kernel
def pupil_at(bins: Record, step: int) -> float:
    """The mean diameter in a bin; NaN if there is none, or if the eye is lost just after it."""
    entry = bins[step % BINS]
    if entry.step != step or entry.count == 0:
        return math.nan
    stays_open = False
    for later_step in range(step + 1, step + LOOK_AHEAD_STEPS + 1):
        later = bins[later_step % BINS]
        if later.step == later_step:
            if later.rejected and later.count == 0:
                return math.nan
            stays_open |= later.count > 0 and later_step > step + 1
    return entry.total / entry.count if stays_open else math.nan
