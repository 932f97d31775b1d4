import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.signal import lfilter

from livepupil.analysis.fit.dpsm import MAPS
from livepupil.analysis.fit.responses import HIGHEST, LOWEST, START, Events, Objective, fit_responses
from livepupil.analysis.statistics import RATE_HZ
from tests.analysis.simulated import smooth_noise, trial

WEIGHTS = np.array([0.4, 0.9, 2.0, 1.4, 0.6, 0.2]) / 100


def erlang(n, peak_s):
    """From the paper's equation 2, not from the package."""
    time_s = ((np.arange(3 * RATE_HZ) + 0.5) / RATE_HZ - 0.2).clip(0)
    curve = time_s**n * np.exp(-n * time_s / peak_s)
    return curve / curve.sum()


def recording(seed, weights=WEIGHTS, noise=0.05, count=3000):
    random = np.random.default_rng(seed)
    luminance = random.uniform(0, 100, (count // 20, len(weights))).repeat(20, axis=0)
    events = Events(luminance, abs(np.diff(luminance, axis=0, prepend=luminance[:1])) * RATE_HZ)
    constriction = lfilter(erlang(6, 0.35), 1, luminance @ weights)
    constriction += 0.25 * lfilter(erlang(2, 0.6), 1, events.contrast @ weights)
    pupil = 5 + seed - constriction + noise * smooth_noise(random, count)
    pupil[:80] = pupil[500:520] = np.nan
    return events, pupil


def test_known_responses_and_weights_are_recovered_across_recordings_with_different_sizes():
    fitted = fit_responses(Objective(*zip(*map(recording, range(3)), strict=True)))
    luminance, contrast, contrast_weight_s = fitted.dynamics
    found = [luminance.n, luminance.peak_s, contrast.n, contrast.peak_s, contrast_weight_s]
    assert found == pytest.approx([6, 0.35, 2, 0.6, 0.25], rel=0.05)
    assert fitted.weights == pytest.approx(WEIGHTS, rel=0.05)


def test_it_ends_no_higher_than_nelder_mead_on_a_pupil_that_is_not_its_own_model():
    trials = [trial(0), trial(1)]
    objective = Objective([MAPS["grid"].events(each) for each in trials], [each.pupil for each in trials])
    fitted = fit_responses(objective)

    def cost(values):
        return np.sum(objective.residuals_at(values[:5], values[5:] * fitted.weights.mean()) ** 2)

    bounds = [*zip(LOWEST, HIGHEST, strict=True), *[(0, None)] * 6]
    simplex = minimize(cost, [*START, *[1] * 6], method="Nelder-Mead", bounds=bounds)
    assert fitted.cost <= simplex.fun * (1 + 1e-6) < cost(np.array([*START, *[1] * 6]))


def test_regularisation_brings_many_weights_from_little_data_closer_to_the_truth():
    weights = np.random.default_rng(0).uniform(0.7, 1.3, 41) / 1000
    events, pupil = recording(0, weights, noise=0.2, count=1500)
    free, pulled = (fit_responses(Objective([events], [pupil], strength_s)).weights for strength_s in (0, 5))
    assert np.std(pulled / pulled.mean() - 1000 * weights) < 0.5 * np.std(free / free.mean() - 1000 * weights)


def test_light_is_never_found_to_dilate():
    events, pupil = recording(0)
    assert fit_responses(Objective([events], [-pupil])).weights.min() == 0


def test_regions_that_are_dark_or_identical_do_not_break_it():
    events, pupil = recording(0, WEIGHTS[:1])
    repeated = Events(*(np.hstack([kind, kind, 0 * kind]) for kind in events))
    weights = fit_responses(Objective([repeated], [pupil])).weights
    assert [weights[:2].sum(), weights[2]] == pytest.approx([WEIGHTS[0], 0], rel=0.1, abs=1e-9)
