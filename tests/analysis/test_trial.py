from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from livepupil.analysis.study import cells
from livepupil.analysis.study.trial import extract_trial
from livepupil.errors import LivepupilError
from livepupil.signals import GRID_SHAPE, PUPIL_LEFT, PUPIL_RIGHT, Light
from livepupil.simulation.participant import EYE_FORMAT
from tests.analysis.simulated import SETTINGS, watched


def still(grid):
    return Light(np.zeros(1), grid[None].astype(np.float32))


def test_screen_cells_are_plain_block_means():
    grid = np.random.default_rng(0).uniform(0, 200, GRID_SHAPE)
    assert cells.screen_cells(still(grid))[0] == pytest.approx(grid.reshape(6, 6, 8, 8).mean((1, 3)).ravel(), 1e-5)


@given(st.integers(-40, 100), st.integers(-20, 60))
def test_gaze_cells_are_those_of_the_screen_pasted_into_a_larger_field(column, row):
    grid = np.random.default_rng(0).uniform(0, 200, GRID_SHAPE)
    room = np.pad(grid, 100, constant_values=SETTINGS.ambient)
    field = room[100 + row - 27 : 100 + row + 27, 100 + column - 48 : 100 + column + 48]
    measured = cells.gaze_cells(still(grid), np.array([[column / 64, row / 36]]), SETTINGS)
    assert measured[0] == pytest.approx(field.reshape(6, 9, 8, 12).mean((1, 3)).ravel(), 1e-4)


@pytest.mark.parametrize(("gaze_x", "expected"), [(0.2, 100), (-1, 100), (0.5, 50), (0.5 + 0.04, 24.7), (0.8, 0)])
def test_foveal_lightness_averages_l_star_over_8_degrees(gaze_x, expected):
    left_white = still(np.broadcast_to(np.where(np.arange(64) < 32, SETTINGS.white, 0), GRID_SHAPE))
    assert cells.foveal_lightness(left_white, np.array([[gaze_x, 0.5]]), SETTINGS) == pytest.approx([expected], abs=0.1)


def test_light_is_read_once_and_the_pupil_is_not_used_while_it_answers_unknown_light():
    run = watched(0)
    shown = (run.light.time_s >= 5) & (run.light.time_s < 40)
    time_s, cd_m2 = run.light.time_s[shown], run.light.cd_m2[shown]
    cd_m2[(time_s >= 20) & (time_s < 22)] = np.nan
    once = (Light(time_s[at : at + 30], cd_m2[at : at + 30], 0.04) for at in range(0, len(time_s), 30))
    trial = extract_trial("film", SETTINGS, EYE_FORMAT, run.eyes, once)

    assert trial.time_s[[0, -1]] == pytest.approx([5, 40], abs=0.25)
    used_s = trial.time_s[np.isfinite(trial.pupil)]
    assert not ((used_s < 8) | ((used_s > 20.3) & (used_s < 25))).any()
    assert len(used_s) > 20 * 25
    assert np.interp(30, trial.time_s, trial.mean_cd_m2) == pytest.approx(cd_m2[time_s == 30].mean(), rel=0.05)


def test_light_at_other_times_and_a_flat_pupil_are_refused():
    run = watched(0, whole_field=True)
    with pytest.raises(LivepupilError, match="overlap"):
        extract_trial("film", SETTINGS, EYE_FORMAT, run.eyes, [replace(run.light, time_s=run.light.time_s + 1000)])
    flat = run.eyes.copy()
    flat[:, [PUPIL_LEFT, PUPIL_RIGHT]] = 4.0
    with pytest.raises(LivepupilError, match="track"):
        extract_trial("film", SETTINGS, EYE_FORMAT, flat, [run.light])
