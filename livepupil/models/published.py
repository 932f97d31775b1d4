"""The published models on their own, for comparison. Only their latency and size are fitted to the person."""

import math

import numpy as np

from livepupil.compiled import Record, kernel
from livepupil.models import convolution, pamplona, steady
from livepupil.models.delay import delayed
from livepupil.models.field import region_weights
from livepupil.models.parameters import LATENCY, LIGHT_LAG_S, REFERENCE_CD_M2, STRENGTH, Parameter, latency, strength
from livepupil.settings import Settings
from livepupil.signals import REGIONS, STEP_RATE_HZ, Floats

PAMPLONA, CONVOLUTION, WATSON_YELLOTT, STANLEY_DAVIES, MOON_SPENCER, EXPONENTIAL = range(6)
KINDS = ("pamplona", "convolution", "watson-yellott", "stanley-davies", "moon-spencer", "exponential")
CONTRAST_WEIGHT = DECAY = 2  # the third parameter, where a model has one

PAMPLONA_LEAD_S = 0.17  # below the shortest latency that the equation has in any light
EXPONENTIAL_MM = (2.2, 4.5)  # floor and span
# Open-DPSM's population response functions, as (n, peak_s), and the interval over which it takes changes.
LUMINANCE_RESPONSE, CONTRAST_RESPONSE, CHANGE_STEPS = (9.67, 0.19), (0.8, 0.52), 8
# Open-DPSM predicts z-scores. This is the constriction, in log diameter, that a change by one `white` starts from.
CONVOLUTION_GAIN = 1.5
CONVOLUTION_REFERENCE_MM = 4.0

PUBLISHED = np.dtype(
    [
        ("kind", "i8"),
        ("white", "f8"),
        ("field_deg2", "f8"),
        ("age_years", "f8"),
        ("variation", "f8"),  # NaN for the plain equation
        ("reference_mm", "f8"),
        ("weights", "f8", (REGIONS,)),
        ("recent", "f8", (CHANGE_STEPS, REGIONS)),
        ("pamplona", pamplona.PAMPLONA),
        ("luminance", convolution.CONVOLUTION),
        ("contrast", convolution.CONVOLUTION),
    ],
    align=True,
)


def prepare(model: Record, settings: Settings) -> list[Parameter]:
    """Set up the model that `settings` name, and return its parameters."""
    model["kind"] = kind = KINDS.index(settings.steady_formula if settings.model == "steady" else settings.model)
    left, right, bottom, top = np.degrees(np.arctan(settings.field_of_view(16 / 9)))
    model["field_deg2"] = (right - left) * (top - bottom)
    model["white"], model["age_years"] = settings.white, settings.age_years
    model["variation"] = np.nan if settings.pamplona_variation is None else settings.pamplona_variation
    model["weights"] = region_weights(12.0, 0.3) if kind == CONVOLUTION else np.arange(REGIONS) == 0
    if kind == CONVOLUTION:
        model["luminance"]["response"] = convolution.erlang_response(*LUMINANCE_RESPONSE)
        model["contrast"]["response"] = convolution.erlang_response(*CONTRAST_RESPONSE)
        model["reference_mm"] = CONVOLUTION_REFERENCE_MM
        return [latency(0.2), strength(0.7), Parameter("contrast_weight", 0.3, 0.3, 0.0, 5.0)]
    if kind == PAMPLONA:
        model["reference_mm"] = _pamplona_mm(model["variation"], pamplona.settled_m(REFERENCE_CD_M2))
        return [latency(PAMPLONA_LEAD_S), strength()]
    decay = Parameter("decay", 2.0, 1.0 if kind == EXPONENTIAL else 0.0, 0.1, 20.0)
    model["reference_mm"] = _steady_mm(model, REFERENCE_CD_M2, decay.value)
    return [latency(0.474), strength(), decay]


@kernel
def _pamplona_mm(variation: float, m: float) -> float:
    diameter = pamplona.diameter_mm(m)
    return diameter if math.isnan(variation) else pamplona.individual_mm(diameter, variation)


@kernel
def _steady_mm(model: Record, cd_m2: float, decay: float) -> float:
    if model.kind == WATSON_YELLOTT:
        return steady.watson_yellott(cd_m2, model.field_deg2, model.age_years)
    if model.kind == STANLEY_DAVIES:
        return steady.stanley_davies(cd_m2, model.field_deg2)
    if model.kind == MOON_SPENCER:
        return steady.moon_spencer(cd_m2)
    return steady.exponential(steady.lightness(cd_m2 / model.white), *EXPONENTIAL_MM, decay)


@kernel
def sense(model: Record, regions: Floats, step: int, settled: bool, signals: Floats) -> None:
    """Fill in the one or two signals that `respond` reads after the person's latency."""
    light = change = 0.0
    for region in range(REGIONS):
        if settled:
            model.recent[:, region] = regions[region]
        light += model.weights[region] * regions[region]
        change += model.weights[region] * abs(regions[region] - model.recent[step % CHANGE_STEPS, region])
        model.recent[step % CHANGE_STEPS, region] = regions[region]
    if model.kind == PAMPLONA:
        if settled:
            pamplona.settle(model.pamplona, light)
        m = pamplona.step(model.pamplona, light, pamplona.latency_s(light), PAMPLONA_LEAD_S, 1 / STEP_RATE_HZ)
        signals[0] = _pamplona_mm(model.variation, m)
    elif model.kind == CONVOLUTION:
        # Summing the response to changes, as the paper does, is the same as convolving the luminance itself.
        level = (light - REFERENCE_CD_M2) / model.white
        if settled:
            model.luminance.inputs[:] = level
        signals[0] = convolution.step(model.luminance, level)
        signals[1] = convolution.step(model.contrast, change / model.white * STEP_RATE_HZ / CHANGE_STEPS)
    else:
        signals[0] = light


@kernel
def respond(model: Record, values: Floats, history: Floats, newest: int) -> tuple[float, float]:
    """The log diameter relative to the reference: in all, and without the transient part."""
    steps_ago = (values[LATENCY] - LIGHT_LAG_S) * STEP_RATE_HZ
    signal = delayed(history[0], newest, steps_ago)
    if model.kind == CONVOLUTION:
        transient = values[CONTRAST_WEIGHT] * delayed(history[1], newest, steps_ago)
        gain = values[STRENGTH] * CONVOLUTION_GAIN
        return max(-gain * (signal + transient), -1.5), max(-gain * signal, -1.5)
    if model.kind == PAMPLONA:
        ratio = signal / model.reference_mm
    else:
        ratio = _steady_mm(model, signal, values[DECAY]) / _steady_mm(model, REFERENCE_CD_M2, values[DECAY])
    return values[STRENGTH] * math.log(ratio), values[STRENGTH] * math.log(ratio)
