"""Run the chosen model, beside copies that show how the prediction depends on each learned parameter."""

import math

import numpy as np

from livepupil.compiled import Record, kernel
from livepupil.models import combined, published
from livepupil.models.parameters import MAX_LEARNED, MAX_PARAMETERS, Parameter
from livepupil.settings import Settings
from livepupil.signals import Floats

HISTORY_STEPS = 64
NUDGE = 1e-4
# Rows of `values`: one with each learned parameter nudged, the person as learned so far, and the population.
PERSON, POPULATION = MAX_LEARNED, MAX_LEARNED + 1

PREDICTOR = np.dtype(
    [
        ("is_combined", "?"),
        ("step", "i8"),
        ("retina", combined.RETINA),
        ("published", published.PUBLISHED),
        ("history", "f8", (combined.SIGNALS, HISTORY_STEPS)),
        ("values", "f8", (POPULATION + 1, MAX_PARAMETERS)),
        ("logarithmic", "u1", (MAX_PARAMETERS,)),
        ("memories", "f8", (POPULATION + 1, combined.MEMORIES)),
    ],
    align=True,
)


def prepare_predictor(predictor: Record, settings: Settings) -> tuple[list[Parameter], float]:
    """Return the model's parameters, and its diameter in mm under the reference light."""
    predictor["is_combined"] = settings.model == "combined"
    if predictor["is_combined"]:
        parameters = combined.prepare(predictor["retina"])
    else:
        parameters = published.prepare(predictor["published"], settings)
    predictor["logarithmic"][: len(parameters)] = [each.logarithmic for each in parameters]
    values = [math.exp(each.value) if each.logarithmic else each.value for each in parameters]
    predictor["values"][:, : len(parameters)] = values
    if predictor["is_combined"]:
        return parameters, combined.reference_mm(predictor["values"][POPULATION])
    return parameters, float(predictor["published"]["reference_mm"])


@kernel
def use_values(predictor: Record, learned: Floats) -> None:
    """Change the person's parameters, and move their memories to where these parameters would have led."""
    values, memories = predictor.values, predictor.memories
    shift = np.zeros(combined.MEMORIES)
    for parameter in range(MAX_LEARNED):
        logarithmic, before = predictor.logarithmic[parameter], values[PERSON, parameter]
        value = math.exp(learned[parameter]) if logarithmic else learned[parameter]
        nudges = (value - before) / (values[parameter, parameter] - before) if predictor.step else 0.0
        for memory in range(combined.MEMORIES):
            shift[memory] += nudges * (memories[parameter, memory] - memories[PERSON, memory])
        values[: PERSON + 1, parameter] = value
        values[parameter, parameter] += NUDGE * (value if logarithmic else 1.0)
    for copy in range(PERSON + 1):
        for memory in range(combined.MEMORIES):
            memories[copy, memory] += shift[memory]


@kernel
def see(predictor: Record, regions: Floats, gaze_moved: bool, settled: bool) -> None:
    """Advance one step. `settled` starts afresh, as if this light had always been there."""
    predictor.step += 1
    history, signals = predictor.history, predictor.history[:, predictor.step % HISTORY_STEPS]
    if predictor.is_combined:
        combined.sense(predictor.retina, regions, gaze_moved, settled, signals)
    else:
        published.sense(predictor.published, regions, predictor.step, settled, signals)
    if settled:
        for signal in range(len(signals)):
            history[signal, :] = signals[signal]
    if predictor.is_combined:
        for copy in range(POPULATION + 1):
            values, memory = predictor.values[copy], predictor.memories[copy]
            combined.move(predictor.retina, values, history, predictor.step, settled, memory)


@kernel
def response(predictor: Record, copy: int) -> tuple[float, float]:
    """The log diameter relative to the reference: in all, and without the transient part."""
    if not predictor.is_combined:
        return published.respond(predictor.published, predictor.values[copy], predictor.history, predictor.step)
    values, memory = predictor.values[copy], predictor.memories[copy]
    sustained = combined.respond(values, memory[combined.IRIS_WITHOUT_CONTRAST])
    return combined.respond(values, memory[combined.IRIS]), sustained


@kernel
def sensitivities(predictor: Record, person_response: float, slopes: Floats) -> None:
    for parameter in range(MAX_LEARNED):
        slopes[parameter] = (response(predictor, parameter)[0] - person_response) / NUDGE
