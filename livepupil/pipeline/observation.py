"""Read a whole recording once: its light around the gaze, and its pupil cleaned without lag."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from livepupil.pipeline.offline import correct_chunks
from livepupil.pipeline.pipeline import Pipeline
from livepupil.pipeline.seeing import GAZE_X, STALE_S
from livepupil.pupil.hindsight import clean_with_hindsight
from livepupil.settings import Settings
from livepupil.signals import (
    EYE_COLUMNS,
    PUPIL,
    PUPIL_LEFT,
    PUPIL_RIGHT,
    REGIONS,
    TIME,
    EyeFormat,
    Floats,
    Light,
    Luminances,
)

LONGEST_BRIDGE_S = 0.1


@dataclass(frozen=True)
class Observation:
    """A recording with its light extracted and its pupil cleaned, so that neither is done twice."""

    eye_format: EyeFormat
    eye_rows: Floats  # the clean diameter stands in the left column
    time_s: Floats  # of the steps
    light: Luminances  # LIGHT_CHANNELS at each step
    pupil: Floats  # at each step; NaN where lost

    @property
    def regions(self) -> Luminances:
        return self.light[:, :REGIONS]

    @property
    def gaze(self) -> Luminances:
        return self.light[:, GAZE_X:]

    @property
    def stale_s(self) -> Luminances:
        return self.light[:, STALE_S]


def observe(
    settings: Settings, eye_format: EyeFormat, eye_chunks: Iterable[Floats], lights: Iterable[Light]
) -> Observation:
    eye_rows = np.concatenate([np.empty((0, len(EYE_COLUMNS))), *eye_chunks])
    eye_rows[:, PUPIL_LEFT] = clean_with_hindsight(eye_rows, eye_format.unit)
    eye_rows[:, PUPIL_RIGHT] = np.nan
    pipeline = Pipeline(settings, eye_format, keep_steps=True)
    pipeline.state["already_clean"] = True
    pupil = np.concatenate([[], *(rows[:, PUPIL] for rows in correct_chunks(pipeline, [eye_rows], lights))])
    steps = pipeline.take_steps()
    time_s = steps.time_s.copy()
    return Observation(eye_format, eye_rows, time_s, steps.light.copy(), _at_steps(time_s, eye_rows[:, TIME], pupil))


def _at_steps(step_s: Floats, sample_s: Floats, values: Floats) -> Floats:
    good = np.flatnonzero(np.isfinite(values))
    good = good[np.argsort(sample_s[good], kind="stable")]
    if len(good) < 2:
        return np.full(len(step_s), np.nan)
    good_s = sample_s[good]
    after = np.searchsorted(good_s, step_s).clip(1, len(good) - 1)
    resampled = np.interp(step_s, good_s, values[good], left=np.nan, right=np.nan)
    return np.where(good_s[after] - good_s[after - 1] <= LONGEST_BRIDGE_S, resampled, np.nan)
