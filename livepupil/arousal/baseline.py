"""The median and robust spread of the corrected pupil over a baseline period of any length, in constant memory."""

import math

import numpy as np

from livepupil.compiled import Record, kernel
from livepupil.models.learning import SIZE, UPDATE_S
from livepupil.signals import Floats

CAPACITY = 256
MAD_TO_SD = 1.4826
# Shares of the diameter. The typical spread stands in while the first seconds say little.
MIN_SPREAD, TYPICAL_SPREAD, TYPICAL_WEIGHT_S = 0.005, 0.05, 10.0
FILLING, MARKED, HELD = range(3)

SAMPLES = np.dtype(
    [
        ("updates", "i8"),
        ("stride", "i8"),
        ("count", "i8"),
        ("values", "f8", (CAPACITY,)),
        # Learning moves `corrected` wherever the light differs from the reference. These means let the centre follow.
        ("slopes", "f8", (SIZE + 1,)),
        ("slopes_times_model", "f8"),
    ],
    align=True,
)
BASELINE = np.dtype(
    [
        ("length_updates", "i8"),
        ("rolling", "?"),
        ("phase", "i8"),
        ("samples", SAMPLES),
        ("ready", "?"),
        ("centre", "f8"),  # before `slopes` · model is taken off
        ("slopes", "f8", (SIZE + 1,)),
        ("spread", "f8"),  # 0 while there is no baseline
    ],
    align=True,
)


def prepare_baseline(baseline: Record, length_s: float, rolling: bool) -> None:
    baseline["length_updates"], baseline["rolling"] = round(length_s / UPDATE_S), rolling
    begin(baseline, FILLING)


@kernel
def begin(baseline: Record, phase: int) -> None:
    """Start collecting. A marked period leaves the present baseline in force until it ends."""
    baseline.phase = phase
    samples = baseline.samples
    samples.updates = samples.count = 0
    samples.stride = -(-baseline.length_updates // CAPACITY) if baseline.rolling and phase == FILLING else 1
    if phase == FILLING:
        baseline.ready, baseline.spread = False, 0.0


@kernel
def _median(values: Floats) -> float:
    for end in range(1, len(values)):  # numba's own sort takes seconds to compile
        value, place = values[end], end
        while place and values[place - 1] > value:
            values[place] = values[place - 1]
            place -= 1
        values[place] = value
    return (values[(len(values) - 1) // 2] + values[len(values) // 2]) / 2


@kernel
def _summarise(baseline: Record, final: bool) -> None:
    samples = baseline.samples
    values = samples.values[: samples.count].copy()
    median = _median(values)
    for index in range(len(values)):
        values[index] = abs(values[index] - median)
    typical_share = 0.0 if final else max(1 - samples.updates * UPDATE_S / TYPICAL_WEIGHT_S, 0.0)
    spread = (1 - typical_share) * MAD_TO_SD * _median(values) + typical_share * TYPICAL_SPREAD * abs(median)
    baseline.spread = max(spread, MIN_SPREAD * abs(median))
    baseline.centre = median + samples.slopes_times_model
    for index in range(SIZE + 1):
        baseline.slopes[index] = samples.slopes[index]


@kernel
def finish(baseline: Record) -> bool:
    """Hold what has been collected; false if that is nothing."""
    if baseline.phase == HELD or baseline.samples.count == 0:
        return False
    _summarise(baseline, True)
    baseline.phase, baseline.ready = HELD, True
    return True


@kernel
def collect(baseline: Record, corrected: float, slopes: Floats, model: Floats) -> bool:
    """Take one good value, and how the correction in it depends on `model`. True when the baseline becomes ready."""
    if baseline.phase == HELD:
        return False
    samples, rolling = baseline.samples, baseline.rolling and baseline.phase == FILLING
    weight = 1 / (min(samples.updates + 1, baseline.length_updates) if rolling else samples.updates + 1)
    product = 0.0
    for index in range(SIZE + 1):
        samples.slopes[index] += weight * (slopes[index] - samples.slopes[index])
        product += slopes[index] * model[index]
    samples.slopes_times_model += weight * (product - samples.slopes_times_model)

    if samples.count == CAPACITY and not rolling:
        samples.count, samples.stride = CAPACITY // 2, 2 * samples.stride
        for index in range(samples.count):
            samples.values[index] = samples.values[2 * index]
    if samples.updates % samples.stride == 0:
        slots = -(-baseline.length_updates // samples.stride) if rolling else CAPACITY
        samples.values[samples.updates // samples.stride % slots] = corrected
        samples.count = min(samples.count + 1, slots)
        if rolling or not baseline.ready:
            _summarise(baseline, False)
    samples.updates += 1

    if baseline.phase != FILLING or samples.updates != baseline.length_updates:
        return False
    baseline.ready = True
    return rolling or finish(baseline)


@kernel
def centre(baseline: Record, model: Floats) -> float:
    """The baseline's median as the present `model` would have corrected it; NaN while there is none."""
    value = baseline.centre if baseline.spread > 0 else math.nan
    for index in range(SIZE + 1):
        value -= baseline.slopes[index] * model[index]
    return value
