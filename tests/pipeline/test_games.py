"""The hard cases of games, in simulation."""

import games
import pytest

pytestmark = pytest.mark.parametrize("seed", [0, 1])


def test_arousal_survives_when_most_flashes_excite(seed):
    assert games.arousal_kept_at_flashes(seed) >= 0.8


def test_a_dilation_of_five_minutes_survives_and_does_not_fade(seed):
    kept, arousal, level = games.long_dilation(seed)
    assert kept == pytest.approx(1, abs=0.1)
    assert min(arousal, level) > 0.9


def test_wrong_settings_still_converge(seed):
    assert max(games.light_left_when_misinformed(seed).values()) < 0.15


def test_gaze_at_least_halves_the_light_left(seed):
    assert games.light_left_with_gaze_over_without(seed) <= 0.5


def test_a_cut_after_an_hour_of_constant_light_does_no_harm(seed):
    worst_error, quality = games.cut_after_an_hour(seed)
    assert worst_error < 1
    assert quality > 0.8


def test_light_alone_triggers_few_dilation_events(seed):
    corrected, raw = games.dilation_events_from_light(seed)
    assert raw > 20
    assert corrected <= raw / 5
