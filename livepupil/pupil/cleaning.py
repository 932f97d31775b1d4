"""Causal cleaning: validate each eye, then combine the two."""

import math

import numpy as np

from livepupil.compiled import Record, kernel
from livepupil.signals import OPENNESS_LEFT, PUPIL_LEFT, TIME, Floats

RANGE_MM = (1.0, 10.0)
RANGE_AU = (1e-9, 1e9)
MIN_OPENNESS = 0.5
CLOSING_SHARE, OPENNESS_S = 0.85, 0.3  # a lid this far below its recent height is on its way down
# Shares of the diameter per second. Irises stay below these; eyelids are several times faster.
MAX_CONSTRICTION_PER_S = 2.2
MAX_DILATION_PER_S = 1.0
NOISE_MARGIN = 5.0
TREND_S = 0.015
NOISE_S = 1.0
SHORTEST_BLINK_S = 0.0501  # no whole number of samples, or the rounding of timestamps would decide
SLOWEST_INTERVAL_S = 0.06
CALM_AFTER_BLINK_S = 0.06
FLAT_AFTER_S = 1.5
BALANCE_S = 0.3
BOTH_EYES_WITHIN_S = 0.06
JOIN_S = 5.0

EYE = np.dtype(
    [
        ("seen_s", "f8"),  # the last sample with a pupil, plausible or not
        ("seen", "f8"),
        ("changed_s", "f8"),
        ("interval_s", "f8"),
        ("good_s", "f8"),
        ("trend", "f8"),  # smoothed log diameter
        ("trend_s", "f8"),
        ("noise", "f8"),
        ("calm_from_s", "f8"),
        ("openness", "f8"),
        ("openness_s", "f8"),
    ],
    align=True,
)
CLEANER = np.dtype(
    [
        ("eyes", EYE, (2,)),
        ("range", "f8", (2,)),
        ("left_over_right", "f8"),  # 0 until both eyes have been seen together
        ("balanced_s", "f8"),
        ("first_s", "f8"),
        ("join_step", "f8"),
        ("joined_s", "f8"),
        ("flat", "?"),
    ],
    align=True,
)


def reset_cleaner(cleaner: Record, unit: str) -> None:
    cleaner["range"] = RANGE_MM if unit == "mm" else RANGE_AU
    cleaner["eyes"] = np.zeros((), EYE)
    cleaner["eyes"]["interval_s"] = SLOWEST_INTERVAL_S
    cleaner["eyes"]["noise"] = 0.005
    cleaner["eyes"]["good_s"] = cleaner["first_s"] = cleaner["joined_s"] = -np.inf
    cleaner["left_over_right"] = cleaner["join_step"] = 0.0
    cleaner["flat"] = False


@kernel
def _is_good(eye: Record, time_s: float, diameter: float) -> bool:
    """Whether an iris, rather than an eyelid or a glitch, can have made this sample."""
    size = math.log(diameter)
    if eye.seen == 0:
        eye.seen_s = eye.good_s = eye.trend_s = time_s
        eye.trend = size
    interval_s = max(time_s - eye.seen_s, 0.0)
    longest_dropout_s = max(SHORTEST_BLINK_S, 2.5 * eye.interval_s)
    eye.interval_s += 0.1 * (min(interval_s, SLOWEST_INTERVAL_S, 3 * eye.interval_s + 1e-3) - eye.interval_s)
    if diameter != eye.seen:
        eye.changed_s = time_s
    eye.seen_s, eye.seen = time_s, diameter

    elapsed_s = max(time_s - eye.trend_s, 0.0)
    change = size - eye.trend
    speed = MAX_DILATION_PER_S if change > 0 else MAX_CONSTRICTION_PER_S
    allowed = speed * (elapsed_s + TREND_S) + NOISE_MARGIN * eye.noise
    sudden = abs(change) > allowed
    eye.noise += min(interval_s / NOISE_S, 0.1) * (min(abs(change), 3 * eye.noise + 1e-3) - eye.noise)

    blinking = time_s - eye.good_s > longest_dropout_s
    if blinking and (sudden or elapsed_s > longest_dropout_s):
        eye.calm_from_s = time_s + CALM_AFTER_BLINK_S
    if blinking or not sudden:  # a spike must not move the trend, but the trend has to follow a lid that reopens
        eye.trend += change * elapsed_s / (elapsed_s + TREND_S)
        eye.trend_s = time_s
    good = not sudden and time_s >= eye.calm_from_s if blinking else not sudden
    if good:
        eye.good_s = time_s
    return good


@kernel
def _is_closing(eye: Record, time_s: float, openness: float) -> bool:
    if not math.isfinite(openness):
        return False
    if openness >= MIN_OPENNESS:
        elapsed_s = min(max(time_s - eye.openness_s, 0.0), SLOWEST_INTERVAL_S)
        eye.openness += (min(openness, 1.0) - eye.openness) * elapsed_s / OPENNESS_S
    eye.openness_s = time_s
    return openness < max(MIN_OPENNESS, CLOSING_SHARE * eye.openness)


@kernel
def _validated(cleaner: Record, sample: Floats, side: int) -> float:
    eye, time_s, diameter = cleaner.eyes[side], sample[TIME], sample[PUPIL_LEFT + side]
    if _is_closing(eye, time_s, sample[OPENNESS_LEFT + side]) or not cleaner.range[0] <= diameter <= cleaner.range[1]:
        return math.nan
    return diameter if _is_good(eye, time_s, diameter) else math.nan


@kernel
def _balance(cleaner: Record, time_s: float, left_is_older: bool) -> None:
    """Follow the ratio of the eyes while both are seen, so that either can stand in for their mean."""
    ratio = math.exp(cleaner.eyes[0].trend - cleaner.eyes[1].trend)
    if cleaner.left_over_right == 0:
        cleaner.left_over_right = ratio
        if time_s - cleaner.first_s > 1:  # one eye has long stood alone: ease over to the mean
            cleaner.join_step = 2 * (ratio if left_is_older else 1.0) / (1 + ratio) - 1
            cleaner.joined_s = time_s
    elapsed_s = min(max(time_s - cleaner.balanced_s, 0.0), SLOWEST_INTERVAL_S)
    cleaner.left_over_right += (ratio - cleaner.left_over_right) * elapsed_s / BALANCE_S
    cleaner.balanced_s = time_s


@kernel
def clean(cleaner: Record, sample: Floats) -> float:
    """The diameter for one eye row, or NaN."""
    time_s, eyes = sample[TIME], cleaner.eyes
    left_is_older = eyes[0].good_s > eyes[1].good_s
    left, right = _validated(cleaner, sample, 0), _validated(cleaner, sample, 1)
    if math.isnan(left) and math.isnan(right):
        return math.nan
    if math.isinf(cleaner.first_s):
        cleaner.first_s = time_s

    left_moves, right_moves = time_s - eyes[0].changed_s < FLAT_AFTER_S, time_s - eyes[1].changed_s < FLAT_AFTER_S
    cleaner.flat = not ((left_moves and not math.isnan(left)) or (right_moves and not math.isnan(right)))
    if not cleaner.flat:  # an eye that is stuck would halve the other's response
        left, right = left if left_moves else math.nan, right if right_moves else math.nan
    if left_moves and right_moves and time_s - min(eyes[0].good_s, eyes[1].good_s) < BOTH_EYES_WITHIN_S:
        _balance(cleaner, time_s, left_is_older)

    ratio = cleaner.left_over_right if cleaner.left_over_right else 1.0
    left, right = right * ratio if math.isnan(left) else left, left / ratio if math.isnan(right) else right
    return (left + right) / 2 * (1 + cleaner.join_step * max(1 - (time_s - cleaner.joined_s) / JOIN_S, 0.0))
