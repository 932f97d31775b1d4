"""Look at whole recordings: clean without lag, fit on all of the data, then correct with that one fit."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from livepupil.errors import LivepupilError
from livepupil.models.learning import SIZE
from livepupil.models.parameters import MAX_LEARNED
from livepupil.models.person import Person
from livepupil.models.predictor import use_values
from livepupil.pipeline.adapting import SIZING_UPDATES
from livepupil.pipeline.offline import correct_chunks, process_with_commands
from livepupil.pipeline.pipeline import Pipeline
from livepupil.pipeline.seeing import GAZE_X, STALE_S
from livepupil.pipeline.state import OUTLOOK_STEPS
from livepupil.pupil.hindsight import clean_with_hindsight
from livepupil.settings import Settings
from livepupil.signals import (
    AROUSAL,
    CORRECTED,
    EYE_COLUMNS,
    PREDICTED,
    PUPIL,
    PUPIL_LEFT,
    PUPIL_RIGHT,
    QUALITY,
    REGIONS,
    STEP_RATE_HZ,
    TIME,
    Event,
    EyeFormat,
    Floats,
    Light,
    Luminances,
)

Recording = tuple[EyeFormat, Iterable[Floats], Iterable[Light]]

PASSES = 3
LONGEST_BRIDGE_S = 0.1
MIN_FIT_S = 5.0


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


@dataclass(frozen=True)
class Fit:
    person: Person
    variance_explained: float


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


def _replay(pipeline: Pipeline, observation: Observation, commands: Sequence[Event] = ()) -> Floats:
    pipeline.state["already_clean"] = True
    pipeline.add_recorded_light(observation.time_s, observation.light)
    return process_with_commands(pipeline, observation.eye_rows, commands)


def _fit(settings: Settings, observations: Sequence[Observation], known: Person | None) -> Person:
    """Filter through all recordings several times, each time from the last estimate and the first doubt."""
    start = person = Pipeline(settings, observations[0].eye_format, known).person()
    for _ in range(PASSES):
        person = start.model_copy(update={"parameters": person.parameters})
        for observation in observations:
            pipeline = Pipeline(settings, observation.eye_format, person)
            pipeline.state["learner"]["noise"]["memory_s"] = math.inf
            _replay(pipeline, observation)
            person = pipeline.person()
    return person


def _frozen(settings: Settings, observation: Observation, person: Person, log_size: float) -> Pipeline:
    pipeline = Pipeline(settings, observation.eye_format, person)
    state = pipeline.state
    state["frozen"], state["size_updates"], state["model"][SIZE] = True, SIZING_UPDATES, log_size
    state["quality"]["warm_up_s"] = 1.0
    use_values(state["predictor"], state["model"][:MAX_LEARNED])
    return pipeline


def _correct(
    settings: Settings, observation: Observation, person: Person, commands: Sequence[Event] = ()
) -> tuple[Floats, float]:
    """The output rows under `person`, and this recording's diameter under the reference light."""
    rows = _replay(_frozen(settings, observation, person, 0.0), observation)
    ratios = (rows[:, PUPIL] / rows[:, PREDICTED])[np.isfinite(rows[:, CORRECTED])]
    size = float(np.median(ratios)) if len(ratios) else math.nan
    pipeline = _frozen(settings, observation, person, math.log(size))
    rows = _replay(pipeline, observation, commands)
    if not (settings.rolling_baseline or commands):  # the finished baseline serves its own period too
        outlook = pipeline.state["outlook"][pipeline.state["step"] % OUTLOOK_STEPS]
        rows[:, AROUSAL] = (rows[:, CORRECTED] - outlook["centre"]) / outlook["spread"]
    return rows, size


def correct_with_hindsight(
    settings: Settings,
    eye_format: EyeFormat,
    eye_chunks: Iterable[Floats],
    lights: Iterable[Light],
    person: Person | None = None,
    commands: Sequence[Event] = (),
) -> Iterator[Floats]:
    """Of `commands`, only those for the baseline apply: the model is one fit throughout."""
    for_baseline = [command for command in commands if command.name.startswith("baseline_")]
    observation = observe(settings, eye_format, eye_chunks, lights)
    yield _correct(settings, observation, _fit(settings, [observation], person), for_baseline)[0]


def fit_observations(settings: Settings, observations: Sequence[Observation]) -> Fit:
    person = _fit(settings, observations, None)
    left = total = 0.0
    size = math.nan
    for observation in observations:
        rows, size = _correct(settings, observation, person)
        rows = rows[rows[:, QUALITY] > 0]
        if len(rows):
            scale = len(rows) / rows[:, PUPIL].mean() ** 2
            left, total = left + scale * rows[:, CORRECTED].var(), total + scale * rows[:, PUPIL].var()
    explained = float(1 - left / total) if total and person.learned_s else 0.0
    if not any(np.isfinite(each.pupil[each.stale_s == 0]).sum() >= MIN_FIT_S * STEP_RATE_HZ for each in observations):
        raise LivepupilError(
            f"There are not even {MIN_FIT_S:g} s of pupil with known light to fit to. "
            "Check that the eye was tracked, and that the eye and light times overlap."
        )
    changes = {"variance_explained": explained, "reference_size": None if math.isnan(size) else size}
    return Fit(person.model_copy(update=changes), explained)


def fit_person(settings: Settings, recordings: Sequence[Recording]) -> Fit:
    return fit_observations(settings, [observe(settings, *recording) for recording in recordings])
