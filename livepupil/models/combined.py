"""The default model."""

import json
import math
from pathlib import Path

from livepupil.compiled import Record, kernel
from livepupil.models import convolution, pamplona
from livepupil.models.delay import delayed
from livepupil.models.field import SUSTAINED_WEIGHTS, region_weights
from livepupil.models.parameters import LATENCY, LIGHT_LAG_S, REFERENCE_CD_M2, STRENGTH, Parameter, latency, strength
from livepupil.signals import REGIONS, STEP_RATE_HZ, Floats

POPULATION = json.loads(Path(__file__).with_name("population.json").read_text())
STEP_S = 1 / STEP_RATE_HZ
SIGNALS = 5
LEVEL, DELAY_EQUATION, SUSTAINED, ONSET, OFFSET = range(SIGNALS)
FAST, SLOW = SIGNALS, SIGNALS + 1
FEATURES = SIGNALS + 2
DYNAMIC_PARAMETERS = 5
(
    CONSTRICTION,
    DILATION,
    ROOM,
    MIDPOINT,
    PAMPLONA_GAIN,
    SUSTAINED_GAIN,
    FAST_GAIN,
    SLOW_GAIN,
    ONSET_GAIN,
    OFFSET_GAIN,
    SLOW_CONSTRICTION,
    SLOW_DILATION,
) = range(2, 14)


def parameters(population: dict[str, float] = POPULATION) -> list[Parameter]:
    spreads = [0.3, 0.3, 0.7, 0.3, 0.03, 0.03, 0.05, 0.05, 0.05, 0.03, 0, 0]
    names = list(population)[2:]
    return [
        latency(population["latency_s"]),
        strength(),
        *(
            Parameter(n, population[n], s, 0 if n.endswith("gain") else -4, 4)
            for n, s in zip(names, spreads, strict=True)
        ),
    ]


def prepare(retina: Record, population: dict[str, float] = POPULATION) -> None:
    retina["weights"] = SUSTAINED_WEIGHTS, region_weights(25.0, 0.0)
    retina["convolutions"]["response"] = [
        convolution.erlang_response(4, 0.19),
        *[convolution.erlang_response(1.5, 0.4)] * 2,
    ]
    retina["reference_m"] = pamplona.settled_m(REFERENCE_CD_M2)


def reference_mm(values: Floats) -> float:
    return 2 + 6 / (1 + math.exp(values[MIDPOINT]))


@kernel
def sense(retina: Record, regions: Floats, settled: bool, signals: Floats) -> None:
    light = onset = offset = 0.0
    for region in range(REGIONS):
        light += retina.weights[0, region] * regions[region]
        level = math.log(regions[region] + 1.0)
        change = 0.0 if settled else 0.3 * (level - retina.adapted[region])
        retina.adapted[region] = level if settled else retina.adapted[region] + change
        onset += retina.weights[1, region] * max(change, 0.0)
        offset += retina.weights[1, region] * max(-change, 0.0)
    light += 0.1
    signals[LEVEL] = light
    level = math.log(light / (REFERENCE_CD_M2 + 0.1))
    if settled:
        pamplona.settle(retina.pamplona, light - 0.1)
        retina.convolutions[0].inputs[:] = level
    m = pamplona.step(retina.pamplona, light - 0.1, 0.25, 0.25, STEP_S)
    signals[DELAY_EQUATION] = 5 * (retina.reference_m - m)
    signals[SUSTAINED] = convolution.step(retina.convolutions[0], level)
    signals[ONSET] = convolution.step(retina.convolutions[1], onset) * STEP_RATE_HZ
    signals[OFFSET] = convolution.step(retina.convolutions[2], offset) * STEP_RATE_HZ


@kernel
def move(values: Floats, history: Floats, newest: int, settled: bool, features: Floats) -> None:
    for signal in range(SIGNALS):
        features[signal] = delayed(history[signal], newest, (values[LATENCY] - LIGHT_LAG_S) * STEP_RATE_HZ)
    room = math.exp(values[ROOM])
    drive = math.log((features[LEVEL] + room) / (REFERENCE_CD_M2 + 0.1 + room))
    if settled:
        features[FAST] = features[SLOW] = drive
    features[FAST] += (
        (drive - features[FAST]) * STEP_S * math.exp(-values[CONSTRICTION if drive > features[FAST] else DILATION])
    )
    features[SLOW] += (
        (drive - features[SLOW])
        * STEP_S
        * math.exp(-values[SLOW_CONSTRICTION if drive > features[SLOW] else SLOW_DILATION])
    )


@kernel
def respond(values: Floats, features: Floats) -> tuple[float, float]:
    sustained = (
        values[PAMPLONA_GAIN] * features[DELAY_EQUATION]
        + values[SUSTAINED_GAIN] * features[SUSTAINED]
        + values[FAST_GAIN] * features[FAST]
        + values[SLOW_GAIN] * features[SLOW]
    )
    total = sustained + values[ONSET_GAIN] * features[ONSET] + values[OFFSET_GAIN] * features[OFFSET]
    reference = 2 + 6 / (1 + math.exp(values[MIDPOINT]))
    return (
        values[STRENGTH] * math.log((2 + 6 / (1 + math.exp(values[MIDPOINT] + total))) / reference),
        values[STRENGTH] * math.log((2 + 6 / (1 + math.exp(values[MIDPOINT] + sustained))) / reference),
    )
