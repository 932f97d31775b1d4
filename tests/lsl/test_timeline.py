from itertools import pairwise

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from livepupil.lsl.timeline import MAX_AHEAD_S, MAX_DELAY_S, PATIENCE_S, Timeline

TRUE_S = 1000 + np.arange(1000) / 100
DELAY_S = 0.005


def admitted(stamps, arrivals_s, numbers=None, chunk=1):
    """The timeline, and the times and the numbers of the samples that it let through."""
    timeline = Timeline()
    values = np.array(range(len(stamps)) if numbers is None else numbers)[:, None]
    parts = [
        timeline.admit(stamps[n : n + chunk], values[n : n + chunk], 0.0, arrivals_s[n : n + chunk][-1])
        for n in range(0, len(stamps), chunk)
    ]
    time_s, kept = (np.concatenate(column) for column in zip(*parts, strict=True))
    return timeline, time_s, kept[:, 0]


@pytest.mark.parametrize("chunk", [1, 7, 500])
def test_good_timestamps_are_untouched(chunk):
    timeline, time_s, _ = admitted(TRUE_S, TRUE_S + DELAY_S, chunk=chunk)
    np.testing.assert_array_equal(time_s, TRUE_S)
    assert timeline.steps == timeline.dropped == 0


@pytest.mark.parametrize("step_s", [0.5, -0.5, 30, -30, -74_000, 1.7e9])
@pytest.mark.parametrize("chunk", [1, 7])
def test_a_clock_step_is_taken_out_and_so_is_its_return(step_s, chunk):
    stamps = TRUE_S + step_s * ((TRUE_S > 1003) & (TRUE_S < 1006))
    timeline, time_s, numbers = admitted(stamps, TRUE_S + DELAY_S, chunk=chunk)
    np.testing.assert_allclose(time_s, TRUE_S[numbers], atol=2 * DELAY_S, rtol=0)
    assert (timeline.steps, timeline.shift_s, time_s[-1]) == (2, 0, TRUE_S[-1])
    assert len(time_s) == len(TRUE_S) - timeline.dropped >= len(TRUE_S) - 2


@pytest.mark.parametrize("epoch_s", [1.7e9, -995])
def test_a_drifting_foreign_clock_is_followed(epoch_s):
    true_s = 1000 + np.arange(0, 1800, 0.05)
    arrivals_s = true_s + DELAY_S + np.random.default_rng(0).uniform(0, 0.01, len(true_s))
    timeline, time_s, numbers = admitted(epoch_s + true_s * (1 + 1e-4), arrivals_s)
    np.testing.assert_allclose(time_s, true_s[numbers], atol=0.015, rtol=0)
    assert (timeline.steps, timeline.dropped) == (1, 0)


def test_a_backlog_keeps_its_own_timestamps():
    paused = (TRUE_S > 1001) & (TRUE_S < 1009)
    timeline, time_s, _ = admitted(TRUE_S, np.where(paused, 1009, TRUE_S + DELAY_S))
    np.testing.assert_array_equal(time_s, TRUE_S)
    assert timeline.steps == 0


def test_a_backlog_that_comes_first_and_slowly_is_not_a_foreign_clock():
    timeline, time_s, _ = admitted(TRUE_S, np.linspace(1007.5, 1010, len(TRUE_S)))
    np.testing.assert_array_equal(time_s, TRUE_S)
    assert timeline.steps == 0


def test_duplicates_stragglers_and_strays_are_dropped_and_counted():
    order = [*range(100), 99, 101, 100, *range(102, 200), *range(150, 200), *range(200, 300)]
    stamps = TRUE_S[order]
    stamps[[0, 20, 30, 40]] = 5.0, np.nan, 1e12, -np.inf
    timeline, time_s, numbers = admitted(stamps, np.maximum.accumulate(TRUE_S[order]), order)
    assert list(numbers) == [n for n in range(300) if n not in (0, 20, 30, 40, 100)]
    np.testing.assert_array_equal(time_s, TRUE_S[numbers])
    assert (timeline.steps, timeline.dropped) == (0, 56)


def test_different_samples_with_one_timestamp_are_not_duplicates():
    stamps = np.repeat(TRUE_S[3::4], 4)
    assert len(admitted(stamps, stamps, chunk=3)[1]) == len(stamps)


@pytest.mark.parametrize("stamps", [TRUE_S * 1000, np.full(len(TRUE_S), 7.0)], ids=["milliseconds", "stuck"])
def test_useless_timestamps_never_give_a_wrong_time(stamps):
    timeline, time_s, numbers = admitted(stamps, TRUE_S + DELAY_S)
    assert timeline.steps
    assert len(time_s) > 0.8 * len(TRUE_S)
    np.testing.assert_allclose(time_s, TRUE_S[numbers], atol=0.35, rtol=0)


@settings(max_examples=100)
@example([(2.0**58, 17)], 1)
@given(
    st.lists(st.tuples(st.floats() | st.floats(-3, 3), st.integers(1, 40)), min_size=1, max_size=8), st.integers(1, 9)
)
def test_times_never_go_back_or_run_ahead_and_every_sample_is_accounted_for(errors, chunk):
    errors_s = np.concatenate([*(np.full(count, error_s) for error_s, count in errors), np.zeros(400)])
    true_s = TRUE_S[: len(errors_s)]
    timeline, time_s, numbers = admitted(true_s + errors_s, true_s + DELAY_S, chunk=chunk)
    assert all(earlier <= later for earlier, later in pairwise(time_s))
    waiting = len(true_s) - 1 - numbers[-1]  # a clock at the very limit of "ahead" makes the newest wait
    assert waiting <= 100 * PATIENCE_S + 2 * chunk
    assert 0 <= len(true_s) - len(time_s) - timeline.dropped <= waiting
    # A clock that steps back while no timestamp is usable looks just like samples that come late.
    assert -MAX_DELAY_S - MAX_AHEAD_S < time_s[-1] - true_s[numbers[-1]] < MAX_AHEAD_S + 0.1


def test_a_stray_timestamp_does_not_hide_a_clock_s_return():
    errors_s = np.r_[np.ones(17), -2, np.zeros(len(TRUE_S) - 18)]
    _, time_s, numbers = admitted(TRUE_S + errors_s, TRUE_S + DELAY_S)
    assert time_s[-1] == pytest.approx(TRUE_S[numbers[-1]], abs=2 * DELAY_S)
