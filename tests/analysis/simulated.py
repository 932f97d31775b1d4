"""Simulated recordings for the tests of the analysis."""

from functools import cache

import numpy as np

from livepupil.analysis.trial import extract_trial
from livepupil.settings import Settings
from livepupil.simulation.behaviour import RandomArousal, RoamingGaze
from livepupil.simulation.participant import EYE_FORMAT, Participant, joined
from livepupil.simulation.scene import GameScene

SETTINGS = Settings()
FRAME_RATE_HZ = 25


@cache
def watched(film, person=0, seconds=45, whole_field=False):
    scene, seed = GameScene(film), 100 * person + film
    participant = Participant(person, 60, gaze=RoamingGaze(seed), arousal=RandomArousal(seed))
    shown = scene.whole_field if whole_field else scene
    return joined(participant.watch_scene(shown, seconds, frame_rate_hz=FRAME_RATE_HZ))


@cache
def trial(film, **options):
    run = watched(film, **options)
    return extract_trial(f"film{film}", SETTINGS, EYE_FORMAT, run.eyes, [run.light])


def smooth_noise(random, count, width=25):
    return np.convolve(random.normal(size=count + width - 1), np.hanning(width), "valid") / np.sqrt(width * 3 / 8)
