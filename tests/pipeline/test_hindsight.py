import numpy as np
import pytest

from livepupil.errors import LivepupilError
from livepupil.pipeline.hindsight import correct_with_hindsight, fit_person
from livepupil.settings import Settings
from livepupil.signals import AROUSAL, TIME, Event
from livepupil.simulation.participant import EYE_FORMAT
from tests.pipeline.runs import between, corrected, game, light_left, new_pipeline


def with_hindsight(run, commands=()):
    return np.concatenate(list(correct_with_hindsight(Settings(), EYE_FORMAT, [run.eyes], [run.light], None, commands)))


def test_hindsight_is_accurate_from_the_start():
    run = game(180)
    rows = with_hindsight(run)
    assert np.array_equal(rows[:, TIME], run.eyes[:, TIME])
    assert light_left(run, rows, 0, 40) < light_left(run, corrected(new_pipeline(), run.eyes, run.light), 0, 40) / 2
    assert abs(np.nanmedian(between(rows, 0, 63)[:, AROUSAL])) < 0.15


def test_hindsight_follows_baseline_commands():
    rows = with_hindsight(game(180), [Event(100, "baseline_start", {}), Event(120, "baseline_stop", {})])
    assert not np.allclose(
        *(between(each, 121, 180)[:, AROUSAL] for each in (rows, with_hindsight(game(180)))), equal_nan=True
    )


def test_a_fit_needs_some_pupil():
    run = game(15)
    with pytest.raises(LivepupilError, match="overlap"):
        fit_person(Settings(), [(EYE_FORMAT, [run.eyes], [])])
