import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from livepupil.analysis.evaluate.probe import cut_windows, probe
from livepupil.analysis.folds import UnsupportedError
from livepupil.analysis.statistics import concordance
from tests.analysis.simulated import smooth_noise


def people(leak, count=6, samples=7500):
    random = np.random.default_rng(0)
    lights = [smooth_noise(random, samples, 75) for _ in range(count)]
    return {str(n): cut_windows([smooth_noise(random, samples) + leak(x)], [x]) for n, x in enumerate(lights)}


@pytest.mark.parametrize("count", [1, 6])
def test_noise_holds_no_light(count):
    score = probe(people(lambda light: 0, count))
    assert abs(score.median) < 0.1
    assert score.median < score.chance < 0.15


@pytest.mark.parametrize("count", [1, 6])
def test_planted_light_is_found_in_proportion(count):
    weak, strong = (probe(people(lambda light, size=size: -size * np.roll(light, 8), count)) for size in (0.5, 2))
    assert weak.chance < weak.median < strong.median - 0.2
    assert strong.median > 0.7


def test_leakage_that_correlation_cannot_see_is_found():
    def ripple(light):
        return 1.5 * light.clip(0) * np.sin(np.arange(len(light)) * 0.9)

    light = smooth_noise(np.random.default_rng(1), 7500, 75)
    assert abs(np.corrcoef(light, ripple(light))[0, 1]) < 0.02
    assert probe(people(ripple)).median > 0.5


def test_a_person_is_scored_by_a_probe_that_never_saw_them():
    group = people(lambda light: -2 * light, 2)
    group["1"] = -group["1"][0], group["1"][1]
    assert max(probe(group).by_person.values()) < -0.3


def test_too_little_data_or_a_constant_target_is_refused():
    signal = smooth_noise(np.random.default_rng(0), 5000)
    mostly_lost = np.where(np.arange(5000) % 50 < 20, np.nan, signal)
    for pair in ((signal[:500], signal[:500]), (signal, np.ones(5000)), (mostly_lost, signal)):
        with pytest.raises(UnsupportedError, match="30 s"):
            probe({"one": cut_windows([pair[0]], [pair[1]])})


@given(st.floats(0.1, 10), st.floats(-5, 5))
def test_concordance_counts_scale_and_offset_against_the_estimate(scale, offset):
    truth = np.array([-1.0, 1.0] * 5)
    assert concordance(truth, scale * truth + offset) == pytest.approx(2 * scale / (1 + scale**2 + offset**2))
