"""Cleaning that looks both ways in time, so that both edges of a blink go and nothing lags."""

import numpy as np

from livepupil.compiled import Record, kernel
from livepupil.pupil.cleaning import CLEANER, clean, reset_cleaner
from livepupil.signals import PUPIL_LEFT, PUPIL_RIGHT, TIME, Floats

SMOOTHING_S = 0.05


@kernel
def _clean_all(cleaners: Record, eye_rows: Floats, diameters: Floats) -> None:
    for row in range(len(eye_rows)):
        diameter = clean(cleaners[0], eye_rows[row])
        diameters[row] = np.nan if cleaners[0].flat else diameter


def _clean_one_way(eye_rows: Floats, unit: str) -> Floats:
    cleaners, diameters = np.zeros(1, CLEANER), np.empty(len(eye_rows))
    reset_cleaner(cleaners[0], unit)
    _clean_all(cleaners, eye_rows, diameters)
    return diameters


def clean_with_hindsight(eye_rows: Floats, unit: str) -> Floats:
    """One diameter for each eye row, NaN where it is lost or flat."""
    # Played backwards, a constriction is a dilation that is too fast for an iris, so sizes are mirrored as well.
    backwards = np.ascontiguousarray(eye_rows[::-1])
    backwards[:, TIME] *= -1
    pupils = backwards[:, PUPIL_LEFT : PUPIL_RIGHT + 1]
    with np.errstate(divide="ignore"):
        np.reciprocal(pupils, out=pupils)
    diameters = _clean_one_way(eye_rows, unit)
    diameters[np.isnan(_clean_one_way(backwards, "au"))[::-1]] = np.nan

    good = np.flatnonzero(np.isfinite(diameters))
    good = good[np.argsort(eye_rows[good, TIME], kind="stable")]
    time_s, totals = eye_rows[good, TIME], np.r_[0, np.cumsum(diameters[good])]
    first, last = np.searchsorted(time_s, [time_s - SMOOTHING_S / 2, time_s + SMOOTHING_S / 2])
    diameters[good] = (totals[last] - totals[first]) / (last - first)
    return diameters
