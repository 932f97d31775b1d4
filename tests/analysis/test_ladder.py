import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from livepupil.analysis.evaluate import ladder
from livepupil.analysis.fit.dpsm import MAPS, fit_trials
from livepupil.analysis.folds import UnsupportedError, held_out_predictions
from livepupil.analysis.score import score_predictions
from livepupil.analysis.study.trial import extract_trial
from livepupil.signals import PUPIL_LEFT, PUPIL_RIGHT, TIME
from livepupil.simulation.participant import EYE_FORMAT
from tests.analysis.simulated import SETTINGS, trial, watched


@given(st.lists(st.integers(500, 900), min_size=1, max_size=8))
def test_no_sample_is_predicted_by_a_model_that_saw_it_or_its_neighbours(lengths):
    def tell_what_was_seen(pupils, wanted):
        return [np.convolve(np.isfinite(pupils[index]), np.ones(99), "same").clip(0, 1) for index in wanted]

    seen = held_out_predictions([np.ones(length) for length in lengths], tell_what_was_seen)
    assert [len(each) for each in seen] == lengths
    assert not np.concatenate(seen).any()


def test_richer_models_remove_more_of_a_simulated_pupil():
    trials = [trial(film) for film in range(3)]
    removed = {
        name: score_predictions([each.pupil for each in trials], rung(trials)).variance_removed
        for name, rung in ladder.rungs(SETTINGS).items()
    }
    assert removed["Polynomial"] < 0.05 < 0.3 < removed["Contrast response"] < removed["Polar map"]
    assert removed["Steady state"] < removed["Pamplona"] < removed["Combined"]


def test_the_engine_is_not_shown_the_pupil_that_it_is_scored_on():
    run = watched(0)
    eyes = run.eyes.copy()
    eyes[:, [PUPIL_LEFT, PUPIL_RIGHT]] += np.sin(eyes[:, [TIME]])
    disturbed = extract_trial("film0", SETTINGS, EYE_FORMAT, eyes, [run.light])
    combined = ladder.rungs(SETTINGS)["Combined"]
    before, after = combined([trial(0), trial(1)]), combined([disturbed, trial(1)])
    assert np.ptp(before[0] / after[0]) < 1e-9 < np.ptp(before[1] / after[1])


def test_the_grid_has_the_papers_six_weights():
    zones = np.reshape(MAPS["grid"].weight_of_region, (6, 8))
    assert len(MAPS["grid"].weight_names) == 6
    assert [zones[2, 3], zones[4, 2], zones[2, 1]] == ["top_central", "bottom_middle", "top_peripheral"]


def test_light_without_a_picture_takes_one_weight_or_is_refused():
    trials = [trial(0, whole_field=True)]
    assert fit_trials(trials).map_name == "uniform"
    for name in ("polar", "grid", "screen"):
        with pytest.raises(UnsupportedError, match="need a video"):
            fit_trials(trials, name)


def test_scores_ignore_each_recordings_size_but_not_the_predictions_scale():
    wave = np.sin(np.arange(1000) / 10)
    score = score_predictions([wave + 3, wave + 7], [wave / 2, wave / 2 - 1])
    assert score == pytest.approx((0.75, 0.75, 1, 0.5, 2000))
