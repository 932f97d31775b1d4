"""An extended Kalman filter that learns the person's parameters from the log diameter.

Arousal has states of its own, which take up whatever lacks the time course of a light response. They are never
subtracted from the pupil: they only keep the parameters from learning arousal away.
"""

import math

import numpy as np

from livepupil.compiled import Record, kernel
from livepupil.models import population
from livepupil.models.parameters import MAX_LEARNED, Parameter
from livepupil.signals import STEP_RATE_HZ, Floats

UPDATE_S = 0.1
UPDATE_STEPS = round(UPDATE_S * STEP_RATE_HZ)
# After the parameters: the log diameter under the reference light, then arousal at three time scales.
SIZE, DRIFT, TONIC, PHASIC = range(MAX_LEARNED, MAX_LEARNED + 4)
STATES = PHASIC + 1
UNKNOWN_SIZE_SD = 1.0
WIDEST_SPREADS = 3.0
HOMING_LIGHT = 30.0  # in squared changes of log diameter: an hour or two of play

NOISE = np.dtype([(name, "f8") for name in population.NOISE], align=True)
LEARNER = np.dtype(
    [
        ("noise", NOISE),
        ("spread", "f8", (MAX_LEARNED,)),
        ("bounds", "f8", (2, MAX_LEARNED)),
        ("population", "f8", (MAX_LEARNED,)),
        ("first_mean", "f8", (MAX_LEARNED,)),  # what was known of this person at the start
        ("first_covariance", "f8", (MAX_LEARNED, MAX_LEARNED)),
        ("trend", "f8", (2, MAX_LEARNED)),  # of each parameter's recent corrections: their sum, and its variance
        ("constricting", "f8"),  # by how much, as predicted for the present update
        ("mean", "f8", (STATES,)),
        ("covariance", "f8", (STATES, STATES)),
    ],
    align=True,
)


def prepare_learner(learner: Record, parameters: list[Parameter]) -> None:
    learned = parameters[:MAX_LEARNED]
    learner["noise"] = tuple(population.NOISE.values())
    learner["population"][: len(learned)] = [parameter.value for parameter in learned]
    learner["spread"][: len(learned)] = [parameter.spread for parameter in learned]
    learner["bounds"][:, : len(learned)] = np.transpose([(each.lowest, each.highest) for each in learned])
    forget(learner)


@kernel
def _isolate(learner: Record, state: int, mean: float, sd: float) -> None:
    learner.mean[state] = mean
    learner.covariance[state, :] = 0.0
    learner.covariance[:, state] = 0.0
    learner.covariance[state, state] = sd**2


@kernel
def unlearn(learner: Record) -> None:
    """Go back to what was known of this person at the start."""
    learner.trend[:] = 0.0
    for parameter in range(MAX_LEARNED):
        _isolate(learner, parameter, learner.first_mean[parameter], 0.0)
    for parameter in range(MAX_LEARNED):
        for other in range(MAX_LEARNED):
            learner.covariance[parameter, other] = learner.first_covariance[parameter, other]


@kernel
def forget(learner: Record) -> None:
    """Go back to the population's parameters."""
    learner.first_covariance[:] = 0.0
    for parameter in range(MAX_LEARNED):
        learner.first_mean[parameter] = learner.population[parameter]
        learner.first_covariance[parameter, parameter] = learner.spread[parameter] ** 2
    unlearn(learner)


@kernel
def start(learner: Record, log_size: float, log_size_sd: float) -> None:
    """Begin with a pupil whose light before now is unknown."""
    _isolate(learner, SIZE, log_size, log_size_sd)
    _isolate(learner, DRIFT, 0.0, 0.0)
    _isolate(learner, TONIC, 0.0, learner.noise.tonic_sd)
    _isolate(learner, PHASIC, 0.0, learner.noise.start_sd)


@kernel
def _relax(learner: Record, state: int, time_constant_s: float, sd: float) -> None:
    kept = math.exp(-UPDATE_S / time_constant_s)
    learner.mean[state] *= kept
    for other in range(STATES):
        learner.covariance[state, other] *= kept
        learner.covariance[other, state] *= kept
    learner.covariance[state, state] += sd**2 * (1 - kept**2)


@kernel
def wait(learner: Record, predicted_change: float) -> None:
    """Let UPDATE_S pass, in which the model expects the log diameter to move by `predicted_change`."""
    noise, covariance = learner.noise, learner.covariance
    _relax(learner, PHASIC, noise.phasic_s, noise.phasic_sd)
    _relax(learner, TONIC, noise.tonic_s, noise.tonic_sd)
    covariance[PHASIC, PHASIC] += (noise.misfit * predicted_change) ** 2  # no two responses to a light are alike
    learner.constricting = max(-predicted_change, 0.0)
    covariance[DRIFT, DRIFT] += noise.drift_sd_per_minute**2 * UPDATE_S / 60
    for parameter in range(MAX_LEARNED):
        # People change, but doubt never outgrows the population's spread, however long the light stays still.
        room = learner.spread[parameter] ** 2 - covariance[parameter, parameter]
        covariance[parameter, parameter] += max(room, 0.0) * UPDATE_S / noise.memory_s
        # Over a day, parameters that the light hardly tells apart would wander off together.
        away = learner.mean[parameter] - learner.first_mean[parameter]
        learner.mean[parameter] -= away * predicted_change**2 / HOMING_LIGHT


@kernel
def _allow_for_trend(learner: Record, parameter: int, correction: float, variance: float) -> None:
    """Most people are near the population and a few are far off: doubt grows while corrections keep one direction."""
    noise, trend = learner.noise, learner.trend
    kept = 1 - UPDATE_S / noise.trend_s
    trend[0, parameter] = kept * trend[0, parameter] + correction
    trend[1, parameter] = kept**2 * trend[1, parameter] + variance
    unexplained = trend[0, parameter] ** 2 - noise.trend_limit**2 * trend[1, parameter]
    free = learner.bounds[0, parameter] < learner.mean[parameter] < learner.bounds[1, parameter]
    if free and unexplained > 0:
        room = (WIDEST_SPREADS * learner.spread[parameter]) ** 2 - learner.covariance[parameter, parameter]
        learner.covariance[parameter, parameter] += max(min(unexplained * noise.trend_gain * UPDATE_S, room), 0.0)


@kernel
def learn(learner: Record, slopes: Floats, observed: float) -> None:
    """Take in `observed` = slopes · parameters + size + arousal + noise."""
    mean, covariance, noise = learner.mean, learner.covariance, learner.noise
    gains = np.zeros(STATES)
    surprise, variance = observed, noise.sample_sd**2
    for state in range(STATES):
        for other in range(STATES):
            gains[state] += covariance[state, other] * (slopes[other] if other < MAX_LEARNED else 1.0)
        slope = slopes[state] if state < MAX_LEARNED else 1.0
        surprise -= slope * mean[state]
        variance += slope * gains[state]

    # Surprise past a limit is put down to arousal. The limit for dilations is low: in games flashes excite, and
    # the flashes that did not, whose pupils are the smallest, show the light response best.
    # Arousal is too slow, though, to explain a quick constriction that falls short.
    limit = noise.constriction_limit
    if surprise > 0:
        limit = min(noise.dilation_limit + (learner.constricting / noise.quick_constriction) ** 2, limit)
    excess = max(abs(surprise) * math.sqrt(variance) / limit - variance, 0.0)
    covariance[PHASIC, PHASIC] += excess
    gains[PHASIC] += excess
    variance += excess

    for state in range(STATES):
        mean[state] += gains[state] * surprise / variance
        for other in range(STATES):
            covariance[state, other] -= gains[state] * gains[other] / variance
    for parameter in range(MAX_LEARNED):
        _allow_for_trend(learner, parameter, gains[parameter] * surprise / variance, gains[parameter] ** 2 / variance)
        mean[parameter] = min(max(mean[parameter], learner.bounds[0, parameter]), learner.bounds[1, parameter])


@kernel
def doubt(learner: Record, slopes: Floats) -> float:
    """Standard deviation of slopes · parameters."""
    variance = 0.0
    for parameter in range(MAX_LEARNED):
        for other in range(MAX_LEARNED):
            variance += slopes[parameter] * learner.covariance[parameter, other] * slopes[other]
    return math.sqrt(max(variance, 0.0))
