"""Simulated recordings, and ways to put them through the pipeline."""

from functools import cache

import numpy as np

from livepupil.pipeline.offline import correct_chunks
from livepupil.pipeline.pipeline import Pipeline
from livepupil.settings import Settings
from livepupil.signals import CORRECTED, EYE_COLUMNS, PUPIL, PUPIL_LEFT, TIME, Light
from livepupil.simulation.participant import EYE_FORMAT, Participant, joined
from livepupil.simulation.scene import GameScene


@cache
def game(seconds, seed=0, person=None, pictures=False, calm=False):
    scene = GameScene(seed)
    participant = Participant(seed if person is None else person, 60, arousal=np.zeros_like if calm else None)
    return joined(participant.watch_scene(scene if pictures else scene.whole_field, seconds))


def eye_rows(time_s, pupil):
    rows = np.full((len(time_s), len(EYE_COLUMNS)), np.nan)
    rows[:, TIME], rows[:, PUPIL_LEFT] = time_s, pupil
    return rows


def steady_light(cd_m2=20.0):
    return Light(np.zeros(1), np.full(1, cd_m2, np.float32))


def new_pipeline(person=None, eye_format=EYE_FORMAT, **settings):
    return Pipeline(Settings(**settings), eye_format, person, keep_steps=True)


def corrected(pipeline, eyes, light):
    return np.concatenate(list(correct_chunks(pipeline, [eyes], [light])))


def between(rows, start_s, end_s):
    return rows[(rows[:, TIME] >= start_s) & (rows[:, TIME] < end_s)]


def light_left(run, rows, start_s, end_s):
    error = run.light_mm - rows[:, PUPIL] + rows[:, CORRECTED]
    used = (rows[:, TIME] >= start_s) & (rows[:, TIME] < end_s)
    return np.nanvar(error[used]) / np.var(run.light_mm[used])


def event_names(pipeline):
    return [event.name for event in pipeline.take_events()]
