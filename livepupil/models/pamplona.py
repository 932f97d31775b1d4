"""The delay equation of Pamplona, Oliveira & Baranoski (2009).

    k·S·dM/dt + 2.3026·M = 5.2 - 0.45·ln(flux(t - latency) / threshold),    diameter = 4.9 + 3·tanh(M)

The state is M, so no light can push the diameter out of the equation's range.
"""

import math

import numpy as np

from livepupil.compiled import Record, kernel
from livepupil.models.delay import delayed
from livepupil.models.steady import DARKEST_CD_M2
from livepupil.signals import STEP_RATE_HZ, Floats

TIME_SCALE_S = 0.6
DILATION_SLOWDOWN = 3.0
LN_10 = 2.3026
THRESHOLD_LUMEN = 4.8118e-10
FOOT_LAMBERTS_PER_CD_M2 = 0.29186
LIGHT_FREQUENCY_HZ = 0.4
HISTORY_STEPS = 128
# The envelope of individual variation, from D⁵ down to D⁰. Rounding these ruins it.
_TOP = (-0.0126725931, 0.3221924544, -3.0962731561, 13.6546122787, -25.3475379179, 18.1791129455)
_BOTTOM = (-0.0054415813, 0.1386974873, -1.3434359479, 6.2195106386, -13.1667597502, 12.1911721275)

PAMPLONA = np.dtype(
    [
        ("step", "i8"),
        ("m", "f8"),
        ("log_cd_m2", "f8", (HISTORY_STEPS,)),
        ("log_area_mm2", "f8", (HISTORY_STEPS,)),
    ],
    align=True,
)


@kernel
def diameter_mm(m: float) -> float:
    return 4.9 + 3 * math.tanh(m)


@kernel
def latency_s(cd_m2: float) -> float:
    """Link & Stark's latency, with the base-10 logarithm of the authors' own program."""
    light = math.log10(min(max(cd_m2, 1e-3), 1e4) * FOOT_LAMBERTS_PER_CD_M2)
    return (253 - 14 * light + LIGHT_FREQUENCY_HZ * (70 - 29 * light)) / 1000


@kernel
def individual_mm(diameter: float, variation: float) -> float:
    """The diameter of a person at `variation` (0 to 1) between the smallest and the largest pupils."""
    top = bottom = 0.0
    for power in range(len(_TOP)):
        top, bottom = top * diameter + _TOP[power], bottom * diameter + _BOTTOM[power]
    return bottom + variation * (top - bottom)


@kernel
def _log_area_mm2(m: float) -> float:
    return math.log(math.pi / 4 * diameter_mm(m) ** 2)


@kernel
def _target(log_cd_m2: float, log_area_mm2: float) -> float:
    return (5.2 - 0.45 * (log_cd_m2 + log_area_mm2 + math.log(math.pi * 1e-6 / THRESHOLD_LUMEN))) / LN_10


@kernel
def settled_m(cd_m2: float) -> float:
    m = 0.0
    for _ in range(24):  # a contraction: the loop's gain is below 0.3
        m = _target(math.log(max(cd_m2, DARKEST_CD_M2)), _log_area_mm2(m))
    return m


@kernel
def settle(state: Record, cd_m2: float) -> None:
    state.m = settled_m(cd_m2)
    state.log_cd_m2[:] = math.log(max(cd_m2, DARKEST_CD_M2))
    state.log_area_mm2[:] = _log_area_mm2(state.m)


@kernel
def step(state: Record, cd_m2: float, delay_s: float, lead_s: float, step_s: float) -> float:
    """Take the light of the step that ends now, and return M as it will be `lead_s` (at most `delay_s`) from now."""
    state.step += 1
    state.log_cd_m2[state.step % HISTORY_STEPS] = math.log(max(cd_m2, DARKEST_CD_M2))
    light = delayed(state.log_cd_m2, state.step, (delay_s - lead_s) / step_s)
    area = delayed(state.log_area_mm2, state.step - 1, delay_s / step_s - 0.5)  # at the middle of the step
    target = _target(light, area)
    time_scale_s = TIME_SCALE_S * (DILATION_SLOWDOWN if target > state.m else 1.0)
    state.m = target + (state.m - target) * math.exp(-LN_10 * step_s / time_scale_s)
    state.log_area_mm2[state.step % HISTORY_STEPS] = _log_area_mm2(state.m)
    return state.m


@kernel
def _simulate(states: Record, cd_m2: Floats, step_s: float, fixed_latency_s: float, diameters: Floats) -> None:
    settle(states[0], cd_m2[0])
    for index in range(len(cd_m2)):
        diameters[index] = diameter_mm(states[0].m)
        delay_s = latency_s(cd_m2[index]) if math.isnan(fixed_latency_s) else fixed_latency_s
        step(states[0], cd_m2[index], delay_s, 0.0, step_s)


def simulate(cd_m2: Floats, rate_hz: float = STEP_RATE_HZ, latency_s: float | None = None) -> Floats:
    """Diameters in mm under luminances that each hold for one sample. By default the latency follows the light.

    The latency may span at most 126 samples.
    """
    diameters = np.empty(len(cd_m2))
    if len(cd_m2):
        fixed_s = math.nan if latency_s is None else float(latency_s)
        _simulate(np.zeros(1, PAMPLONA), np.array(cd_m2, dtype=float), 1 / rate_hz, fixed_s, diameters)
    return diameters
