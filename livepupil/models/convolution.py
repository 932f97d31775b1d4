"""The convolutions of Open-DPSM (Cai et al. 2023), one step at a time."""

import math

import numpy as np

from livepupil.compiled import Record, kernel, kernel_with
from livepupil.signals import STEP_RATE_HZ, Floats

RESPONSE_S = 3.2
TAPS = round(RESPONSE_S * STEP_RATE_HZ)

CONVOLUTION = np.dtype([("response", "f8", (TAPS,)), ("inputs", "f8", (TAPS,)), ("newest", "i8")], align=True)


def gamma_response(shape: float, scale_s: float, delay_s: float = 0.0, rate_hz: float = STEP_RATE_HZ) -> Floats:
    """The gamma density of Korn & Bach over RESPONSE_S, at the middle of each sample, scaled to sum to 1."""
    time_s = (np.arange(round(RESPONSE_S * rate_hz)) + 0.5) / rate_hz - delay_s
    after = np.maximum(time_s, 1e-9)
    logarithm = np.where(time_s > 0, (shape - 1) * np.log(after) - after / scale_s, -math.inf)
    response = np.exp(logarithm - logarithm.max())
    response[response < 1e-12] = 0  # denormal numbers are slow
    return response / response.sum()


def erlang_response(n: float, peak_s: float, delay_s: float = 0.0, rate_hz: float = STEP_RATE_HZ) -> Floats:
    """Hoeks & Levelt's tⁿ·exp(-n·t / peak), which is a gamma density under other names."""
    return gamma_response(n + 1, peak_s / n, delay_s, rate_hz)


@kernel_with(fastmath={"reassoc", "contract"})
def _convolve_next(response: Floats, inputs: Floats, newest: int, value: float) -> float:
    """`inputs` is a ring that grows downwards, so that both halves line up with the response in memory."""
    inputs[newest] = value
    recent, older, late_response = inputs[newest:], inputs[:newest], response[len(inputs) - newest :]
    total = 0.0
    for lag in range(len(recent)):
        total += response[lag] * recent[lag]
    for lag in range(len(older)):
        total += late_response[lag] * older[lag]
    return total


@kernel
def step(state: Record, value: float) -> float:
    state.newest = (state.newest + TAPS - 1) % TAPS
    return _convolve_next(state.response, state.inputs, state.newest, value)


@kernel
def _respond(response: Floats, events: Floats, responses: Floats) -> None:
    for column in range(events.shape[1]):
        inputs = np.zeros(len(response))
        for row in range(len(events)):
            responses[row, column] = _convolve_next(response, inputs, -row % len(inputs), events[row, column])


def respond(events: Floats, shape: float, scale_s: float, delay_s: float, rate_hz: float) -> Floats:
    """Each column of `events` (n, k), convolved with a gamma response function."""
    responses = np.empty(events.shape)
    _respond(gamma_response(shape, scale_s, delay_s, rate_hz), np.ascontiguousarray(events, dtype=float), responses)
    return responses
