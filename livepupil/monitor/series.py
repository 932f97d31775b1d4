"""Rows that start with their time, thinned to what a plot can show."""

import numpy as np

from livepupil.signals import LIGHT_CHANNELS, REGIONS, TIME, Floats

PLOT_RATE_HZ = 30
STALE_S, EYE_LATE, _GAZE_X = map(LIGHT_CHANNELS.index, ("stale_s", "eye_late", "gaze_x"))
GAZE = slice(_GAZE_X, _GAZE_X + 2)


def thinned(rows: Floats, rate_hz: float = PLOT_RATE_HZ) -> Floats:
    """The first row in each tick of a fixed clock, so that a scrolling trace does not shimmer."""
    return rows[np.diff(np.floor(rows[:, TIME] * rate_hz), prepend=np.nan) != 0]


def between(rows: Floats, start_s: float, end_s: float) -> Floats:
    first, last = np.searchsorted(rows[:, TIME], [start_s, end_s], side="right")
    return rows[first:last]


def without_held_values(rows: Floats) -> Floats:
    """Rows of a time and LIGHT_CHANNELS. The model holds light and gaze that it no longer knows; a picture must not."""
    rows = rows.copy()
    channels = rows[:, 1:]
    channels[channels[:, STALE_S] > 0, :REGIONS] = np.nan
    channels[channels[:, EYE_LATE] > 0, GAZE] = np.nan
    return rows


def row_at(rows: Floats, time_s: float, max_age_s: float) -> Floats:
    """The newest row at `time_s`, or NaN if that is too old to pass for the present."""
    recent = between(rows, time_s - max_age_s, time_s)
    return recent[-1] if len(recent) else np.full(rows.shape[1], np.nan)
