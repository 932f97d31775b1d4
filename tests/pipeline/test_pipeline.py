import base64
import json
import zlib
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from livepupil.errors import LivepupilError
from livepupil.pipeline.offline import correct_chunks, no_light
from livepupil.pipeline.state import STATE
from livepupil.signals import (
    CORRECTED,
    GAZE_X,
    PREDICTED,
    PUPIL,
    PUPIL_LEFT,
    PUPIL_RIGHT,
    QUALITY,
    TIME,
    EyeFormat,
    Light,
)
from tests.pipeline.runs import between, corrected, event_names, eye_rows, game, light_left, new_pipeline, steady_light

MODELS = ("combined", "pamplona", "convolution", "steady")


@given(st.sampled_from(MODELS), st.lists(st.integers(0, 900), max_size=60), st.floats(0, 0.05), st.booleans())
def test_any_chunking_of_light_that_is_on_time_gives_the_same_output(model, cuts, light_lag_s, runs_ahead):
    run = game(15, pictures=True)
    whole, pipeline, outputs, given_frames = new_pipeline(model=model), new_pipeline(model=model), [], 0
    for rows in np.split(run.eyes, sorted(cuts)):
        if len(rows):
            frames = max(np.searchsorted(run.light.time_s, rows[-1, TIME] - light_lag_s, "right"), 1)
            new = slice(given_frames, given_frames := frames)
            pipeline.add_light(Light(run.light.time_s[new], run.light.cd_m2[new]))
        outputs.append(pipeline.process(rows))
        if runs_ahead:
            pipeline.advance(pipeline.last_eye_time_s + 0.03)
    np.testing.assert_array_equal(np.concatenate(outputs), corrected(whole, run.eyes, run.light))


@pytest.mark.parametrize(
    ("settings", "most"),
    [
        ({}, 0.05),
        ({"model": "pamplona"}, 0.3),
        ({"model": "pamplona", "pamplona_variation": 0.7}, 0.3),
        ({"model": "convolution"}, 0.9),
        *(
            ({"model": "steady", "steady_formula": name}, 0.7)
            for name in ("stanley-davies", "moon-spencer", "exponential")
        ),
        ({"model": "steady"}, 0.7),
    ],
)
def test_every_model_removes_light(settings, most):
    run = game(180)
    assert light_left(run, corrected(new_pipeline(**settings), run.eyes, run.light), 90, 180) < most


@pytest.mark.parametrize(("model", "mm"), [("pamplona", 3.009), ("steady", 3.139)])
def test_with_no_pupil_the_published_models_predict_their_published_sizes(model, mm):
    pipeline = new_pipeline(model=model)
    corrected(pipeline, eye_rows(np.arange(50) / 10, np.nan), steady_light(100))
    assert pipeline.take_steps().predicted[-1] == pytest.approx(mm, abs=0.004)


@pytest.mark.parametrize("model", MODELS)
def test_nothing_is_corrected_under_the_reference_light(model):
    pipeline = new_pipeline(model=model)
    rows = corrected(pipeline, game(15).eyes, no_light())
    assert rows[:, CORRECTED] == pytest.approx(rows[:, PUPIL], nan_ok=True)


def test_the_unit_and_the_clock_s_zero_change_nothing():
    run = game(60)
    eyes = run.eyes.copy()
    eyes[:, TIME] += 98765.4321
    eyes[:, PUPIL_LEFT : PUPIL_RIGHT + 1] *= 500
    moved = corrected(
        new_pipeline(eye_format=EyeFormat("au")), eyes, Light(run.light.time_s + 98765.4321, run.light.cd_m2)
    )
    plain = corrected(new_pipeline(), run.eyes, run.light)
    assert moved[:, CORRECTED] / 500 == pytest.approx(plain[:, CORRECTED], rel=1e-4, nan_ok=True)


@pytest.mark.parametrize("fault", ["missing", np.nan, -5.0, np.inf])
def test_stale_light_is_never_published_as_good(fault):
    run = game(60)
    lost = (run.light.time_s >= 30) & (run.light.time_s < 35)
    if fault == "missing":
        light = Light(run.light.time_s[~lost], run.light.cd_m2[~lost], hold_s=0.1)
    else:
        light = replace(run.light, cd_m2=np.where(lost, fault, run.light.cd_m2))
    rows = corrected(new_pipeline(), run.eyes, light)
    assert between(rows, 30.3, 35)[:, QUALITY].max() == 0
    assert np.isfinite(between(rows, 30.3, 35)[:, PREDICTED]).all()
    assert np.median(between(rows, 37.2, 45)[:, QUALITY]) > 0.3


def test_with_no_light_at_all_quality_is_zero():
    assert new_pipeline().process(game(15).eyes)[:, QUALITY].max() == 0


def test_quality_is_low_while_warming_up_and_after_lost_data():
    time_s = np.arange(60 * 60) / 60
    pupil = np.where(abs(time_s - 40) < 2, np.nan, 4 + np.random.default_rng(0).normal(0, 0.01, len(time_s)))
    quality = corrected(new_pipeline(), eye_rows(time_s, pupil), steady_light())[:, QUALITY]
    assert 0 < quality[60] < 0.4
    assert quality[30 * 60] > 0.95
    assert quality[40 * 60] == 0 < quality[42 * 60 + 20] < 0.5


def test_the_wrong_monitor_is_reported_and_forgiven():
    run, other = game(420), game(420, seed=7)
    wrong = (run.light.time_s > 60) & (run.light.time_s < 300)
    pipeline = new_pipeline()
    rows = corrected(pipeline, run.eyes, replace(run.light, cd_m2=np.where(wrong, other.light.cd_m2, run.light.cd_m2)))
    raised, cleared = (event for event in pipeline.take_events() if event.name.startswith("light"))
    assert (raised.name, cleared.name) == ("light_mismatch", "light_match")
    assert 60 < raised.time_s < 180 < 300 < cleared.time_s < 345
    during = between(rows, raised.time_s + 0.2, cleared.time_s)
    assert during[:, QUALITY].max() == 0
    assert np.array_equal(np.isfinite(during[:, CORRECTED]), np.isfinite(during[:, PUPIL]))
    assert light_left(run, rows, 380, 420) < 0.1


def test_a_frozen_model_does_not_change():
    run, pipeline = game(180), new_pipeline()
    pipeline.add_light(run.light)
    learned = []
    for command, start_s in (("model_learn", 0), ("model_freeze", 60), ("model_learn", 120)):
        pipeline.command(command)
        pipeline.process(between(run.eyes, start_s, start_s + 60))
        learned.append((pipeline.person().parameters, pipeline.person().reference_size))
    assert learned[0] == learned[1] != learned[2]
    assert [name for name in event_names(pipeline) if "model" in name] == ["model_learn", "model_freeze", "model_learn"]


def test_a_snapshot_and_the_recorded_light_replay_exactly():
    run, live = game(15, pictures=True), new_pipeline()
    live.add_light(run.light)
    live.process(run.eyes[:400])
    live.command("baseline_reset")
    stored = json.loads(json.dumps(live.snapshot(), allow_nan=False))
    live.take_steps()
    live.advance(9.0)  # the tracker's samples come late
    expected, steps = live.process(run.eyes[400:]), live.take_steps()
    replay = new_pipeline()
    replay.restore(stored)
    replay.add_recorded_light(steps.time_s, steps.light)
    np.testing.assert_array_equal(replay.process(run.eyes[400:]), expected)


def test_a_damaged_snapshot_is_refused():
    pipeline = new_pipeline()
    stored = pipeline.snapshot()
    states = np.frombuffer(bytearray(zlib.decompress(base64.b64decode(stored["state"]))), STATE)
    states["baseline"]["samples"]["count"] = 10**6
    for damage in (stored["state"][:-99], base64.b64encode(zlib.compress(states.tobytes())).decode()):
        with pytest.raises(LivepupilError, match="damaged"):
            pipeline.restore(stored | {"state": damage})
    with pytest.raises(LivepupilError, match="engine"):
        pipeline.restore(stored | {"engine": "0.0"})


def test_a_jump_of_years_is_not_stepped_through():
    run = game(15)
    eyes = run.eyes.copy()
    eyes[450:, TIME] += 1e8
    pipeline = new_pipeline()
    rows = np.concatenate(list(correct_chunks(pipeline, np.split(eyes, 3), [run.light])))
    assert len(pipeline.take_steps()) < 10_000
    assert rows[-100:, QUALITY].max() > 0


@given(arrays(float, (40, 7), elements=st.floats() | st.floats(0, 9)), st.sampled_from(["mm", "au"]))
def test_nonsense_is_answered_row_for_row_and_leaves_no_scar(nonsense, unit):
    run, pipeline = game(60), new_pipeline(eye_format=EyeFormat(unit))
    nonsense[:, TIME] = np.where(np.isfinite(nonsense[:, TIME]), np.linspace(20, 19, 40), nonsense[:, TIME])
    rows = corrected(pipeline, np.concatenate([run.eyes[:1200], nonsense, run.eyes[1200:]]), run.light)
    assert ((rows[:, QUALITY] >= 0) & (rows[:, QUALITY] <= 1)).all()
    assert np.isfinite(rows[rows[:, QUALITY] > 0, CORRECTED]).all()
    assert light_left(run, np.delete(rows, np.s_[1200:1240], axis=0), 30, 60) < 0.3


def test_a_model_frozen_under_the_wrong_light_corrects_again_under_the_right_one():
    run, other = game(420), game(420, seed=7)
    pipeline = new_pipeline()
    pipeline.command("model_freeze", 170)
    light = replace(run.light, cd_m2=np.where(run.light.time_s < 180, other.light.cd_m2, run.light.cd_m2))
    rows = between(corrected(pipeline, run.eyes, light), 300, 420)
    assert np.median(rows[:, QUALITY]) > 0
    assert np.nanstd(rows[:, PREDICTED]) > np.nanstd(rows[:, PUPIL]) / 2


@pytest.mark.parametrize("pictures", [True, False])
def test_a_lost_gaze_lowers_quality_where_gaze_matters(pictures):
    run = game(15, pictures=pictures)
    eyes = run.eyes.copy()
    eyes[360:600, GAZE_X] = 50
    lost, seen = (corrected(new_pipeline(), each, run.light) for each in (eyes, run.eyes))
    if pictures:
        assert between(lost, 7.5, 10)[:, QUALITY].max() <= 0.1 < between(lost, 11, 15)[:, QUALITY].max()
    else:
        np.testing.assert_array_equal(lost, seen)
