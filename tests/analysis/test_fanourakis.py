import numpy as np
import pytest

from livepupil.analysis.evaluate import fanourakis
from livepupil.analysis.study.annotations import Mark, detrended, indicator, parse_weights
from livepupil.errors import LivepupilError
from livepupil.models import pamplona
from tests.analysis.simulated import trial

LIGHTNESS = np.random.default_rng(0).uniform(0, 100, 30).repeat(400)


def test_the_latency_is_where_the_pupil_moves_fastest():
    pupil = pamplona.simulate(1 + LIGHTNESS, latency_s=0.4)
    pupil[1000:1020] = np.nan
    assert fanourakis.latency_samples(LIGHTNESS, pupil) == pytest.approx(40, abs=2)


def test_the_matched_range_is_the_one_that_gives_the_pupils_extremes():
    matched = fanourakis.matched_luminance(np.array([10.0, 50, 90]), np.array([3.009, np.nan, 4.822]))
    assert matched == pytest.approx([1, 50.5, 100], rel=0.01)
    assert np.isfinite(fanourakis.matched_luminance(LIGHTNESS, np.array([1.5, 9]))).all()


def test_the_exponential_is_fitted():
    pupil = 2.5 + 3 * np.exp(-0.04 * LIGHTNESS)
    assert fanourakis.fitted_exponential(LIGHTNESS, pupil) == pytest.approx(pupil)


def test_the_steady_residual_has_the_abrupt_artefacts_that_the_paper_describes():
    residuals = fanourakis.published_residuals(trial(0, whole_field=True))
    assert np.nanvar(np.diff(residuals.dynamic)) < 0.5 * np.nanvar(np.diff(residuals.steady))
    assert np.nanvar(residuals.dynamic) < 0.5


def test_the_indicator_adds_the_weights_of_overlapping_markers():
    marks = [Mark(1, "combat", 4), Mark(3, "a=b"), Mark(3, "unweighted"), Mark(6.2, "combat", 0.1), Mark(99, "combat")]
    weights = parse_weights(["combat=1", "a=b=0.5"])
    assert indicator(marks, weights, np.arange(9.0)).tolist() == [0, 1, 1, 1.5, 1.5, 0, 0, 1, 0]


@pytest.mark.parametrize("text", ["combat", "=1", "combat=1,5", "combat=nan"])
def test_a_bad_weight_is_refused(text):
    with pytest.raises(LivepupilError, match="LABEL=NUMBER"):
        parse_weights([text])


def test_detrending_adds_the_rises_and_the_falls_of_3_s():
    rating = np.random.default_rng(0).normal(size=500).cumsum()
    slope = np.diff(rating, prepend=rating[0])
    rises, falls = (np.convolve(part, np.ones(75))[:500] for part in (slope.clip(min=0), slope.clip(max=0)))
    assert detrended(rating) == pytest.approx(rises + falls)
