import numpy as np
import pytest

from livepupil.pupil.hindsight import clean_with_hindsight
from livepupil.signals import GAZE_X, GAZE_Y, OPENNESS_LEFT, PUPIL, PUPIL_LEFT, PUPIL_RIGHT, QUALITY, TIME, EyeFormat
from tests.pipeline.runs import between, corrected, event_names, eye_rows, new_pipeline, steady_light

RATES_HZ = (20, 60, 120, 500, 2000)


def reflex(rate_hz, seconds=6):
    """Irregular times, and a true pupil that constricts as fast as people's do."""
    random = np.random.default_rng(rate_hz)
    time_s = (np.arange(seconds * rate_hz) + random.uniform(0, 0.3, seconds * rate_hz)) / rate_hz
    true_mm = 5 - 1.5 * np.exp(-(((time_s - 2) / 0.25) ** 2) * np.where(time_s < 2, 1, 0.05))
    return eye_rows(time_s, true_mm + random.normal(0, 0.01, len(time_s))), true_mm


def with_blink(rows, start_s=4.0):
    lid = np.interp(rows[:, TIME] - start_s, [0, 0.04, 0.2, 0.3], [1, 0.3, 0.3, 1])
    rows[:, PUPIL_LEFT] *= np.where(lid > 0.3, lid, np.nan)
    return rows


def cleaned(rows, unit="mm"):
    return corrected(new_pipeline(eye_format=EyeFormat(unit)), rows, steady_light())[:, PUPIL]


@pytest.mark.parametrize("rate_hz", RATES_HZ)
def test_a_real_constriction_passes_untouched(rate_hz):
    rows, _ = reflex(rate_hz)
    assert cleaned(rows) == pytest.approx(rows[:, PUPIL_LEFT])


@pytest.mark.parametrize("rate_hz", RATES_HZ)
@pytest.mark.parametrize(
    ("clean", "worst_mm"), [(cleaned, 0.45), (lambda rows: clean_with_hindsight(rows, "mm"), 0.15)]
)
def test_a_blink_and_its_edges_go(rate_hz, clean, worst_mm):
    rows, true_mm = reflex(rate_hz)
    pupil = clean(with_blink(rows))
    assert np.nanmax(abs(pupil - true_mm)) < worst_mm
    assert np.isfinite(pupil[abs(rows[:, TIME] - 4.2) > 0.35]).all()


def test_openness_catches_a_blink_before_speed_can():
    rows, _ = reflex(120)
    rows[:, OPENNESS_LEFT] = np.where(abs(rows[:, TIME] - 4) < 0.05, 0.7, 1.0)
    assert np.array_equal(np.isnan(cleaned(rows)[:486]), rows[:486, OPENNESS_LEFT] < 1)


@pytest.mark.parametrize("wrong", [8.0, 2.0, 0.0, -1.0, np.inf, 1e30])
def test_a_spike_costs_only_itself(wrong):
    rows, _ = reflex(120)
    rows[600, PUPIL_LEFT] = wrong
    assert np.flatnonzero(np.isnan(cleaned(rows))).tolist() == [600]


@pytest.mark.parametrize("lost", [np.nan, 0.0, -1.0])
def test_no_step_when_one_eye_drops_out(lost):
    rows, true_mm = reflex(120)
    rows[:, PUPIL_RIGHT] = rows[:, PUPIL_LEFT] * 1.2
    rows[200:400, PUPIL_RIGHT] = rows[500:600, PUPIL_LEFT] = lost
    assert abs(cleaned(rows) - 1.1 * true_mm).max() < 0.06


def test_no_step_when_the_second_eye_comes_late():
    rows, _ = reflex(120)
    rows[500:, PUPIL_RIGHT] = rows[500:, PUPIL_LEFT] * 1.2
    assert abs(np.diff(cleaned(rows))[480:]).max() < 0.06


def test_eyes_that_take_turns_make_one_smooth_trace():
    rows, true_mm = reflex(240)
    rows[1::2, PUPIL_RIGHT], rows[1::2, PUPIL_LEFT] = rows[1::2, PUPIL_LEFT] * 1.2, np.nan
    assert abs(cleaned(rows) - 1.1 * true_mm)[1:].max() < 0.08


def test_arbitrary_units_are_cleaned_like_millimetres():
    rows = with_blink(reflex(120)[0])
    scaled = rows * np.where(np.arange(7) == PUPIL_LEFT, 700, 1)
    assert cleaned(scaled, "au") == pytest.approx(700 * cleaned(rows), nan_ok=True)


def test_a_flat_pupil_is_reported_and_has_no_quality():
    rows, _ = reflex(60, 12)
    rows[240:480, PUPIL_LEFT] = rows[239, PUPIL_LEFT]
    pipeline = new_pipeline()
    output = corrected(pipeline, rows, steady_light())
    assert between(output, 5.6, 8)[:, QUALITY].max() == 0 < between(output, 8.1, 12)[:, QUALITY].min()
    assert [name for name in event_names(pipeline) if name.startswith("pupil")] == ["pupil_flat", "pupil_moving"]


def test_foreshortening_is_undone_where_the_tracker_needs_it():
    rows, _ = reflex(60)
    rows[:, GAZE_X], rows[:, GAZE_Y] = 0.5 + 0.5 * np.sin(rows[:, TIME]), 0.5
    true_mm = rows[:, PUPIL_LEFT].copy()
    angle = np.arctan((rows[:, GAZE_X] - 0.5) * 53 / 60)
    rows[:, PUPIL_LEFT] *= np.sqrt(np.cos(angle) * np.cos(np.radians(20)))
    pipeline = new_pipeline(eye_format=EyeFormat("au", foreshortened=True))
    assert corrected(pipeline, rows, steady_light())[:, PUPIL] == pytest.approx(true_mm)
    assert cleaned(rows) == pytest.approx(rows[:, PUPIL_LEFT])


def test_hindsight_takes_a_flat_pupil_for_lost():
    rows, _ = reflex(60, 12)
    rows[240:480, PUPIL_LEFT] = rows[239, PUPIL_LEFT]
    pupil = clean_with_hindsight(rows, "mm")
    assert np.isnan(pupil[240:479]).all()
    assert np.isfinite(pupil[500:]).all()
