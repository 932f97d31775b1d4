import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import gamma

from livepupil.models import convolution

MIDDLES_S = (np.arange(convolution.TAPS) + 0.5) / 100


@given(st.floats(0.5, 14), st.floats(0.1, 0.9), st.integers(0, 99))
def test_steps_agree_with_a_batch_convolution_by_the_erlang_function(n, peak_s, seed):
    events = np.random.default_rng(seed).normal(size=800)
    state = np.zeros(1, convolution.CONVOLUTION)[0]
    state["response"] = convolution.erlang_response(n, peak_s)
    erlang = MIDDLES_S**n * np.exp(-n * MIDDLES_S / peak_s)
    batch = np.convolve(events, erlang / erlang.sum())[:800]
    assert [convolution.step(state, event) for event in events] == pytest.approx(batch, abs=1e-9)


def test_columns_agree_with_a_batch_convolution_by_the_delayed_gamma_density():
    events = np.random.default_rng(0).normal(size=(700, 2))
    density = gamma.pdf(MIDDLES_S - 0.2, 4.7, scale=0.14)
    batch = np.transpose([np.convolve(column, density / density.sum())[:700] for column in events.T])
    assert convolution.respond(events, 4.7, 0.14, 0.2, 100) == pytest.approx(batch, abs=1e-9)
