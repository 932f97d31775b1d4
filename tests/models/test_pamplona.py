import numpy as np
import pytest

from livepupil.models import pamplona


def step_response(before, after):
    """Times from the step, and diameters."""
    time_s = np.arange(-100, 800) / 100
    return time_s, pamplona.simulate(np.where(time_s < 0, before, after), latency_s=0.25)


def fine_solution(light_at, seconds, latency_s, step_s=2e-4):
    """Euler's method on the diameter itself, from the paper's equation."""
    diameters, lag = [pamplona.diameter_mm(pamplona.settled_m(light_at(0.0)))], round(latency_s / step_s)
    for index in range(round(seconds / step_s)):
        then = max(index - lag, 0)
        flux = np.pi * 1e-6 * light_at(then * step_s) * np.pi * diameters[then] ** 2 / 4
        scaled = (diameters[-1] - 4.9) / 3
        push = 5.2 - 0.45 * np.log(flux / 4.8118e-10) - 2.3026 * np.arctanh(scaled)
        diameters.append(diameters[-1] + step_s * 3 * (1 - scaled**2) * push / (0.6 * (3 if push > 0 else 1)))
    return np.array(diameters)[: -1 : round(0.01 / step_s)]


@pytest.mark.parametrize(
    ("cd_m2", "mm"), [(0.01, 6.788), (0.1, 5.897), (1, 4.822), (10, 3.803), (100, 3.009), (1000, 2.481)]
)
def test_settles_at_the_published_diameter(cd_m2, mm):
    assert step_response(5.0, cd_m2)[1][-1] == pytest.approx(mm, abs=0.002)


@pytest.mark.parametrize(
    ("before", "after", "times_s", "mm_per_s"), [(1, 100, (0.41, 0.56), 10.4), (100, 1, (0.9, 1.64), 2.1)]
)
def test_step_response_has_the_published_timing(before, after, times_s, mm_per_s):
    time_s, mm = step_response(before, after)
    progress = (mm - mm[0]) / (mm[-1] - mm[0])
    assert [time_s[np.argmax(progress >= share)] for share in (0.63, 0.9)] == pytest.approx(times_s, abs=0.021)
    assert abs(np.diff(mm)).max() * 100 == pytest.approx(mm_per_s, rel=0.04)
    assert np.ptp(mm[time_s <= 0.25]) < 1e-9


def test_agrees_with_an_independent_fine_solution():
    levels = 10 ** np.random.default_rng(0).uniform(-1, 2.5, 13)
    fine = fine_solution(lambda time_s: levels[int(time_s * 2 + 1e-9)], 6, 0.25)
    assert abs(pamplona.simulate(np.repeat(levels, 50)[:600], latency_s=0.25) - fine).max() < 0.005


@pytest.mark.parametrize(("cd_m2", "ms"), [(0.1, 320), (1, 295), (10, 269), (100, 243)])
def test_latency_falls_with_light(cd_m2, ms):
    assert pamplona.latency_s(cd_m2) * 1000 == pytest.approx(ms, abs=1)


@pytest.mark.parametrize(("mm", "envelope"), [(3.0, (2.31, 4.45)), (5.0, (3.60, 7.54)), (7.0, (5.54, 8.40))])
def test_individual_variation(mm, envelope):
    assert [pamplona.individual_mm(mm, variation) for variation in (0.0, 1.0)] == pytest.approx(envelope, abs=0.006)


def test_darkness_and_glare_stay_in_range():
    mm = pamplona.simulate(np.repeat([0, 1e9, 0], 500))
    assert 1.9 < mm.min() < 2.0
    assert 7.7 < mm.max() < 7.9
