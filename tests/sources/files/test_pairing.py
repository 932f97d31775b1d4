import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from livepupil.sources.files.pairing import UNPAIRED, Pairing


@given(st.integers(0, 1000), st.sampled_from([60, 2000]), st.sampled_from([0.0, -1.7e9, 350.0]), st.booleans())
def test_samples_are_found_through_drops_and_slewing_clocks(seed, rate_hz, shift_s, jitters):
    random = np.random.default_rng(seed)
    stamps = 1000 - shift_s + (np.arange(12_000) + jitters * random.uniform(-0.3, 0.3, 12_000)) / rate_hz
    dropped = 5000 + 100 * random.integers(0, 60, 10) + 50
    taken = np.setdiff1d(np.arange(5000, 11_000), dropped)
    shifts_s = shift_s + np.cumsum(random.normal(0, 1e-4, 12))[taken // 1000]
    pairing = Pairing(stamps)
    for stretch in np.array_split(np.arange(len(taken)), 4):
        found = pairing.pair(stamps[taken[stretch]] + shifts_s[stretch], shifts_s[stretch[[0, -1]]].tolist())
        np.testing.assert_array_equal(found, taken[stretch])


def test_a_clock_that_steps_back():
    stamps = np.concatenate([100 + np.arange(200) / 100, 99 + np.arange(200) / 100])
    time_s = stamps + np.repeat([0.0, 3.00037], 200)
    np.testing.assert_array_equal(Pairing(stamps).pair(time_s, [0.0, 3.00037]), np.arange(400))


def test_samples_that_share_a_timestamp():
    stamps = np.repeat([1.0, 1.1, 1.2], 4)
    pairing = Pairing(stamps)
    found = [*pairing.pair(stamps[:6], [0.0]), *pairing.pair(stamps[6:], [0.0])]
    assert found == list(range(12))


def test_times_outside_the_raw_recording_stay_unpaired():
    time_s = np.arange(100) / 10
    found = Pairing(time_s[20:50]).pair(time_s, [0.0])
    assert found.tolist() == [UNPAIRED] * 20 + list(range(30)) + [UNPAIRED] * 50
