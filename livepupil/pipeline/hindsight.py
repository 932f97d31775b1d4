"""Fit a person to whole recordings, and correct a recording from its start with that fit."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from livepupil.errors import LivepupilError
from livepupil.models.fitting import Trace, fit_parameters
from livepupil.models.learning import SIZE, UPDATE_S, UPDATE_STEPS
from livepupil.models.person import Person
from livepupil.pipeline.adapting import SETTLING_UPDATES, SIZING_UPDATES
from livepupil.pipeline.observation import Observation, observe
from livepupil.pipeline.offline import process_with_commands
from livepupil.pipeline.pipeline import Pipeline
from livepupil.pipeline.state import OUTLOOK_STEPS
from livepupil.pipeline.stepping import LIGHT_LAG_STEPS
from livepupil.settings import Settings
from livepupil.signals import (
    AROUSAL,
    CORRECTED,
    PREDICTED,
    PUPIL,
    QUALITY,
    Event,
    EyeFormat,
    Floats,
    Light,
)

Recording = tuple[EyeFormat, Iterable[Floats], Iterable[Light]]

MIN_FIT_S = 5.0
WARM_UP_S = 1.0
SIZE_SD = 0.02


@dataclass(frozen=True)
class Fit:
    person: Person
    variance_explained: float


def _replay(pipeline: Pipeline, observation: Observation, commands: Sequence[Event] = ()) -> Floats:
    pipeline.state["already_clean"] = True
    pipeline.add_recorded_light(observation.time_s, observation.light)
    return process_with_commands(pipeline, observation.eye_rows, commands)


def _trace(observation: Observation) -> Trace:
    first = int(np.argmax(observation.stale_s == 0)) if len(observation.stale_s) else 0
    # A step's response belongs to the pupil LIGHT_LAG_STEPS after its light.
    pupil = np.r_[observation.pupil, np.full(LIGHT_LAG_STEPS, np.nan)][first + LIGHT_LAG_STEPS :: UPDATE_STEPS]
    gaze, stale = observation.gaze[first:], observation.stale_s[first::UPDATE_STEPS] > 0
    updates = np.arange(len(pupil))
    known_for = updates - np.maximum.accumulate(np.where(stale, updates, 0))
    usable = np.where(known_for >= SETTLING_UPDATES, pupil, np.nan)
    return Trace(observation.light[first:], abs(np.diff(gaze, axis=0, prepend=gaze[:1])).sum(axis=1) > 0, usable)


def _fit(settings: Settings, observations: Sequence[Observation], known: Person | None) -> Person:
    eye_format, traces = observations[-1].eye_format, [_trace(observation) for observation in observations]
    fresh = Pipeline(settings, eye_format, known)
    values, covariance = fit_parameters(fresh.state["predictor"], fresh.state["learner"], traces)
    before = fresh.person()
    changes = {
        "unit": eye_format.unit,
        "device": eye_format.device,
        "learned_s": round(before.learned_s + UPDATE_S * sum(int(np.isfinite(t.pupil).sum()) for t in traces), 1),
        "parameters": dict(zip(fresh.parameter_names, values.tolist(), strict=True)),
        "covariance": ((covariance + covariance.T) / 2).tolist(),
    }
    return before.model_copy(update=changes)


def _frozen(settings: Settings, observation: Observation, person: Person, size: float) -> Pipeline:
    pipeline = Pipeline(settings, observation.eye_format, person)
    state = pipeline.state
    state["frozen"], state["size_updates"], state["model"][SIZE] = True, SIZING_UPDATES, math.log(size)
    return pipeline


def _sized(settings: Settings, observation: Observation, person: Person) -> tuple[Floats, float]:
    """The rows under `person` at a size of 1, and this recording's true size: its diameter in the reference light."""
    rows = _replay(_frozen(settings, observation, person, 1.0), observation)
    ratios = (rows[:, PUPIL] / rows[:, PREDICTED])[np.isfinite(rows[:, CORRECTED])]
    return rows, float(np.median(ratios)) if len(ratios) else math.nan


def _correct(pipeline: Pipeline, observation: Observation, commands: Sequence[Event]) -> Floats:
    pipeline.state["quality"]["warm_up_s"] = WARM_UP_S
    rows = _replay(pipeline, observation, commands)
    if not (pipeline.settings.rolling_baseline or commands):  # the finished baseline serves its own period too
        outlook = pipeline.state["outlook"][pipeline.state["step"] % OUTLOOK_STEPS]
        rows[:, AROUSAL] = (rows[:, CORRECTED] - outlook["centre"]) / outlook["spread"]
    return rows


def correct_observation(
    settings: Settings, observation: Observation, known: Person | None = None, commands: Sequence[Event] = ()
) -> Floats:
    """The mean of two corrections: by the fit to the whole recording, and by learning on from that fit.

    The first cannot follow a person who changes, and the second follows some noise. Of `commands`, only those for the
    baseline apply.
    """
    person = _fit(settings, [observation], known)
    size = _sized(settings, observation, person)[1]
    open_minded = person.model_copy(
        update={"covariance": Pipeline(settings, observation.eye_format).person().covariance}
    )
    learning = Pipeline(settings, observation.eye_format, open_minded)
    learning.state["size_prior"] = math.log(size), SIZE_SD
    for_baseline = [command for command in commands if command.name.startswith("baseline_")]
    fixed, followed = (
        _correct(pipeline, observation, for_baseline)
        for pipeline in (_frozen(settings, observation, person, size), learning)
    )
    rows = (fixed + followed) / 2
    rows[:, QUALITY] = np.minimum(fixed[:, QUALITY], followed[:, QUALITY])
    return rows


def correct_with_hindsight(
    settings: Settings,
    eye_format: EyeFormat,
    eye_chunks: Iterable[Floats],
    lights: Iterable[Light],
    person: Person | None = None,
    commands: Sequence[Event] = (),
) -> Iterator[Floats]:
    yield correct_observation(settings, observe(settings, eye_format, eye_chunks, lights), person, commands)


def fit_observations(settings: Settings, observations: Sequence[Observation]) -> Fit:
    person = _fit(settings, observations, None)
    if person.learned_s < MIN_FIT_S:
        raise LivepupilError(
            f"There are not even {MIN_FIT_S:g} s of pupil with known light to fit to. "
            "Check that the eye was tracked, and that the eye and light times overlap."
        )
    left = total = 0.0
    size = math.nan
    for observation in observations:
        rows, size = _sized(settings, observation, person)
        pupil, predicted = rows[rows[:, QUALITY] > 0][:, [PUPIL, PREDICTED]].T
        if len(pupil):
            scale = len(pupil) / pupil.mean() ** 2
            left, total = left + scale * np.var(pupil - size * predicted), total + scale * pupil.var()
    explained = float(1 - left / total) if total else 0.0
    changes = {"variance_explained": explained, "reference_size": None if math.isnan(size) else size}
    return Fit(person.model_copy(update=changes), explained)


def fit_person(settings: Settings, recordings: Sequence[Recording]) -> Fit:
    return fit_observations(settings, [observe(settings, *recording) for recording in recordings])
