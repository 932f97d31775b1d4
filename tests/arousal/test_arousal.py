import numpy as np
import pytest

from livepupil.signals import AROUSAL, FEEDBACK_CHANNELS, TIME
from livepupil.simulation.behaviour import dilation_shape
from tests.pipeline.runs import between, corrected, event_names, eye_rows, game, new_pipeline, steady_light

TIME_S = np.arange(300 * 60) / 60
RESTING_MM = 4 + 0.05 * np.sin(TIME_S * 2.1) + np.random.default_rng(0).normal(0, 0.005, len(TIME_S))
SPREAD_MM = 1.4826 * 0.05 * np.sqrt(0.5)
RAISED = eye_rows(TIME_S, RESTING_MM + np.interp(TIME_S, [100, 102], [0, 0.3]))


def median_arousal(rows, start_s, end_s):
    return np.nanmedian(between(rows, start_s, end_s)[:, AROUSAL])


def commanded(commands, **settings):
    pipeline = new_pipeline(**settings)
    for time_s, name in commands:
        pipeline.command(name, time_s)
    return corrected(pipeline, RAISED, steady_light()), pipeline


def test_the_baseline_is_the_first_good_minute_and_is_then_held():
    rows, pipeline = commanded([])
    assert median_arousal(rows, 61, 100) == pytest.approx(0, abs=0.2)
    assert median_arousal(rows, 240, 300) == pytest.approx(0.3 / SPREAD_MM, rel=0.1)
    assert [round(event.time_s) for event in pipeline.take_events() if event.name == "baseline_ready"] == [60]


def test_a_rolling_baseline_follows():
    rows, _ = commanded([], rolling_baseline=True)
    assert median_arousal(rows, 103, 110) > 3
    assert median_arousal(rows, 240, 300) == pytest.approx(0, abs=0.2)


def test_a_marked_baseline_takes_over_when_it_ends():
    rows, pipeline = commanded([(120, "baseline_start"), (230, "baseline_stop")])
    assert median_arousal(rows, 120, 230) > 5
    assert median_arousal(rows, 231, 300) == pytest.approx(0, abs=0.2)
    acknowledged = [(event.name, event.time_s) for event in pipeline.take_events() if event.name != "dilation"]
    assert acknowledged[1:] == [("baseline_start", 120), ("baseline_stop", 230), ("baseline_ready", 230)]


def test_a_reset_starts_the_baseline_again():
    rows, pipeline = commanded([(150, "baseline_reset")])
    assert median_arousal(rows, 160, 300) == pytest.approx(0, abs=0.2)
    assert event_names(pipeline).count("baseline_ready") == 2


def test_a_lasting_change_is_tonic_and_its_start_is_phasic():
    steps = commanded([])[1].take_steps()
    start, later = abs(steps.time_s - 103) < 1.5, steps.time_s > 240
    assert steps.phasic[start].mean() > 2 * steps.tonic[start].mean()
    assert steps.tonic[later].mean() == pytest.approx(0.3 / SPREAD_MM, rel=0.1)
    assert abs(steps.phasic[later].mean()) < 0.1
    assert steps.level[later].min() > 0.9


def test_dilations_are_found_with_their_onset_and_size():
    onsets_s, sizes_mm = np.array([70, 90, 130]), np.array([0.5, 0.1, 0.35])
    pupil = 4 + 0.1 * (RESTING_MM - 4) + dilation_shape(TIME_S[:, None] - onsets_s) @ sizes_mm
    pipeline = new_pipeline()
    corrected(pipeline, eye_rows(TIME_S, pupil), steady_light())
    found = [event.details for event in pipeline.take_events() if event.name == "dilation"]
    assert [each["onset_s"] for each in found] == pytest.approx([70.4, 130.4], abs=0.25)
    assert [each["size"] for each in found] == pytest.approx([0.5, 0.35], rel=0.12)


def test_the_level_does_not_jump_at_blinks():
    run, pipeline = game(180), new_pipeline()
    corrected(pipeline, run.eyes, run.light)
    level = pipeline.take_steps().level[200:]
    assert np.isnan(run.eyes[:, 3]).any()
    assert abs(np.diff(level)).max() < 0.01
    assert 0 <= level.min() < 0.45 < 0.8 < level.max() <= 1


def test_feedback_is_held_for_a_second_and_no_longer():
    pipeline = new_pipeline()
    assert dict(zip(FEEDBACK_CHANNELS, pipeline.feedback(0.0), strict=True))["quality"] == 0
    end_s = corrected(pipeline, RAISED, steady_light())[-1, TIME]
    fresh, held, gone = (dict(zip(FEEDBACK_CHANNELS, pipeline.feedback(end_s + s), strict=True)) for s in (0, 0.7, 1))
    assert fresh["arousal"] == pytest.approx(fresh["tonic"] + fresh["phasic"])
    assert fresh["age_s"] < 0.15
    assert held["level"] == fresh["level"]
    assert fresh["quality"] > held["quality"] > gone["quality"] == 0
    assert np.isnan(gone["level"])
    assert gone["age_s"] == pytest.approx(fresh["age_s"] + 1)
