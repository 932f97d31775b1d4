"""Drive the live engine over trials: what it removes, and what it predicts for data that it has not seen."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from livepupil.analysis.folds import held_out_predictions
from livepupil.analysis.predict import closed_eyes
from livepupil.analysis.study.trial import Trial
from livepupil.errors import LivepupilError
from livepupil.models.parameters import LIGHT_LAG_S
from livepupil.models.person import Person
from livepupil.pipeline.hindsight import correct_with_hindsight, fit_observations
from livepupil.pipeline.observation import Observation
from livepupil.pipeline.pipeline import Pipeline
from livepupil.settings import Settings
from livepupil.signals import CORRECTED, PUPIL, PUPIL_LEFT, TIME, Floats, Light


class Correction(NamedTuple):
    removed: Floats  # what was subtracted from the pupil, at the trial's times
    light_mismatch: bool


def correct(settings: Settings, person: Person | None, trial: Trial, eye_rows: Floats, hindsight: bool) -> Correction:
    """As `livepupil correct` does it, but with the light that has been extracted already."""
    observation, events = trial.observation, []
    if hindsight:
        known = np.where(observation.stale_s[:, None] > 0, np.float32("nan"), observation.regions)
        lights = [Light(observation.time_s, known)]
        rows = np.concatenate([*correct_with_hindsight(settings, trial.format, [eye_rows], lights, person)])
    else:
        pipeline = _replaying(settings, person, observation)
        rows, events = pipeline.process(eye_rows), pipeline.take_events()
    rows = rows[np.isfinite(rows[:, CORRECTED])]
    if not len(rows):
        raise LivepupilError("The engine could correct none of its samples. Run `livepupil correct` on it to see why.")
    removed = np.interp(trial.time_s, rows[:, TIME], rows[:, PUPIL] - rows[:, CORRECTED])
    return Correction(removed, any(event.name == "light_mismatch" for event in events))


def held_out(settings: Settings, trials: Sequence[Trial]) -> list[Floats]:
    def learn(pupils: list[Floats], wanted: list[int]) -> list[Floats]:
        shown = [
            _showing(trial, pupil) for trial, pupil in zip(trials, pupils, strict=True) if np.isfinite(pupil).any()
        ]
        person = fit_observations(settings, shown).person
        return [_from_light_alone(settings, person, trials[index]) for index in wanted]

    return held_out_predictions([trial.pupil for trial in trials], learn)


def _showing(trial: Trial, pupil: Floats) -> Observation:
    """The trial's observation, with the eye hidden wherever `pupil` is NaN."""
    rows = trial.observation.eye_rows.copy()
    rows[np.isnan(np.interp(rows[:, TIME], trial.time_s, pupil)), PUPIL_LEFT] = np.nan
    return replace(trial.observation, eye_rows=rows)


def _from_light_alone(settings: Settings, person: Person, trial: Trial) -> Floats:
    pipeline = _replaying(settings, person, trial.observation, keep_steps=True)
    pipeline.process(closed_eyes(trial.observation.time_s + LIGHT_LAG_S))
    steps = pipeline.take_steps()
    predicted = np.interp(trial.time_s, steps.time_s + LIGHT_LAG_S, steps.predicted)
    return predicted * np.nanmedian(trial.pupil / predicted)  # the recording's overall size, like the others' offset


def _replaying(
    settings: Settings, person: Person | None, observation: Observation, keep_steps: bool = False
) -> Pipeline:
    pipeline = Pipeline(settings, observation.eye_format, person, keep_steps)
    pipeline.add_recorded_light(observation.time_s, observation.light)
    return pipeline
