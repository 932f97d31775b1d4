import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from livepupil.settings.display import DisplaySettings
from livepupil.signals import OPENNESS_LEFT, PUPIL_LEFT, PUPIL_RIGHT, TIME
from livepupil.simulation.behaviour import RandomArousal
from livepupil.simulation.participant import Participant, joined
from livepupil.simulation.reflex import Physiology
from livepupil.simulation.scene import GameScene


def watch(scene, seconds, rate_hz=200, **options):
    return joined(Participant(0, rate_hz, physiology=Physiology(), **options).watch_scene(scene, seconds))


def staring_at(x):
    return lambda time_s: np.tile([x, 0.5], (len(time_s), 1))


@given(st.integers(0, 1000), st.sampled_from([20, 60, 333.3, 2000]), st.floats(0.03, 2))
def test_chunking_changes_nothing(seed, rate_hz, chunk_s):
    whole, pieces = (
        joined(Participant(seed, rate_hz).watch_scene(GameScene(seed), 2.5, length_s)) for length_s in (10, chunk_s)
    )
    assert len(whole.eyes) == np.ceil(2.5 * rate_hz)
    np.testing.assert_allclose(pieces.eyes, whole.eyes, atol=1e-6)
    np.testing.assert_allclose(pieces.light.cd_m2, whole.light.cd_m2, rtol=1e-5)


@pytest.mark.parametrize(("cd_m2", "published_mm"), [(0.1, 6.6), (1, 5.5), (10, 4.2), (100, 3.1)])
def test_steady_sizes_are_near_watson_and_yellotts(cd_m2, published_mm):
    assert watch(lambda time_s: np.full(len(time_s), cd_m2), 2).light_mm == pytest.approx(published_mm, abs=0.25)


def test_a_light_step_gets_a_late_quick_constriction_then_escape_then_slow_dilation():
    run = watch(lambda time_s: np.where((time_s >= 1) & (time_s < 21), 100, 1), 30)
    time_s, size_mm = run.eyes[:, TIME], run.light_mm
    speed_mm_s = np.gradient(size_mm, time_s)
    assert 0.2 < time_s[np.argmax(size_mm < size_mm[0] - 0.02)] - 1 < 0.32
    assert 4 < -speed_mm_s.min() < 7
    assert 0.8 < speed_mm_s.max() < 2
    assert 0.1 < size_mm[time_s < 21][-1] - size_mm.min() < 0.5


def test_gaze_and_room_light_matter():
    def left_half_white(time_s):
        return np.tile(np.repeat([200, 0.2], 32), (len(time_s), 36, 1))

    on_white, on_black = (watch(left_half_white, 1, gaze=staring_at(x)).light_mm[-1] for x in (0.1, 0.9))
    lit_room = watch(left_half_white, 1, gaze=staring_at(0.9), display=DisplaySettings(ambient=100)).light_mm[-1]
    assert on_white < on_black - 0.7
    assert lit_room < on_black - 0.3


def test_the_measured_pupil_is_the_truth_but_for_noise_and_blinks():
    run = watch(GameScene(), 120)
    error_mm = run.eyes[:, PUPIL_LEFT : PUPIL_RIGHT + 1].mean(axis=1) - run.light_mm - run.arousal_mm
    assert 0.01 < error_mm[run.eyes[:, OPENNESS_LEFT] == 1].std() < 0.05
    assert 0.02 < np.isnan(error_mm).mean() < 0.1
    assert np.nanmin(error_mm) < -1
    assert run.light_mm.std() > 2 * run.arousal_mm.std() > 0.2


def test_arousal_events_happen_when_the_schedule_says():
    arousal = RandomArousal(3, mean_gap_s=40, drift_mm=0)
    onsets_s = arousal.events.between(0, 400)
    assert len(onsets_s) == 10
    assert arousal(onsets_s) == pytest.approx(0, abs=0.01)
    assert arousal(onsets_s + 1.8) == pytest.approx(0.425, abs=0.18)
