"""Run the chosen model, beside copies that show how the prediction depends on each learned parameter."""

import numpy as np

from livepupil.compiled import Record, kernel
from livepupil.models import combined, convolution, pamplona, published
from livepupil.models.parameters import MAX_LEARNED, MAX_PARAMETERS, Parameter
from livepupil.settings import Settings
from livepupil.signals import REGIONS, Floats

HISTORY_STEPS = 64
NUDGE = 1e-4
# Rows of `values`: one with each learned parameter nudged, the person as learned so far, and the population.
PERSON, POPULATION = MAX_LEARNED, MAX_LEARNED + 1

RETINA = np.dtype(
    [
        ("weights", "f8", (2, REGIONS)),
        ("adapted", "f8", (REGIONS,)),
        ("reference_m", "f8"),
        ("pamplona", pamplona.PAMPLONA),
        ("convolutions", convolution.CONVOLUTION, (3,)),
    ],
    align=True,
)
PREDICTOR = np.dtype(
    [
        ("is_combined", "?"),
        ("step", "i8"),
        ("retina", RETINA),
        ("published", published.PUBLISHED),
        ("history", "f8", (combined.SIGNALS, HISTORY_STEPS)),
        ("values", "f8", (POPULATION + 1, MAX_PARAMETERS)),
        ("features", "f8", (POPULATION + 1, combined.FEATURES)),
    ],
    align=True,
)


def prepare_predictor(predictor: Record, settings: Settings) -> tuple[list[Parameter], float]:
    """Return the model's parameters, and its diameter in mm under the reference light."""
    predictor["is_combined"] = settings.model == "combined"
    if predictor["is_combined"]:
        combined.prepare(predictor["retina"])
        parameters = combined.parameters()
        reference_mm = combined.reference_mm(np.array([parameter.value for parameter in parameters]))
    else:
        parameters = published.prepare(predictor["published"], settings)
        reference_mm = float(predictor["published"]["reference_mm"])
    predictor["values"][:, : len(parameters)] = [parameter.value for parameter in parameters]
    return parameters, reference_mm


@kernel
def use_values(predictor: Record, learned: Floats) -> None:
    for copy in range(PERSON + 1):
        for parameter in range(MAX_LEARNED):
            predictor.values[copy, parameter] = learned[parameter] + NUDGE * (parameter == copy)


@kernel
def see(predictor: Record, regions: Floats, settled: bool) -> None:
    """Advance one step. `settled` starts afresh, as if this light had always been there."""
    predictor.step += 1
    history, signals = predictor.history, predictor.history[:, predictor.step % HISTORY_STEPS]
    if predictor.is_combined:
        combined.sense(predictor.retina, regions, settled, signals)
    else:
        published.sense(predictor.published, regions, predictor.step, settled, signals)
    if settled:
        for signal in range(len(signals)):
            history[signal, :] = signals[signal]
    if predictor.is_combined:
        for copy in range(POPULATION + 1):
            if not combined.DYNAMIC_PARAMETERS <= copy < PERSON:
                combined.move(predictor.values[copy], history, predictor.step, settled, predictor.features[copy])


@kernel
def response(predictor: Record, copy: int) -> tuple[float, float]:
    """The log diameter relative to the reference: in all, and without the transient part."""
    if not predictor.is_combined:
        return published.respond(predictor.published, predictor.values[copy], predictor.history, predictor.step)
    moved = PERSON if combined.DYNAMIC_PARAMETERS <= copy < PERSON else copy
    return combined.respond(predictor.values[copy], predictor.features[moved])


@kernel
def sensitivities(predictor: Record, person_response: float, slopes: Floats) -> None:
    for parameter in range(MAX_LEARNED):
        slopes[parameter] = (response(predictor, parameter)[0] - person_response) / NUDGE
