"""Ten times a second: learn from the pupil, check that the light fits it, and extend the baseline."""

import math

import numpy as np

from livepupil.arousal import baseline
from livepupil.compiled import Record, kernel
from livepupil.models import learning, mismatch, predictor
from livepupil.models.learning import SIZE, UPDATE_S, UPDATE_STEPS
from livepupil.models.parameters import MAX_LEARNED, STRENGTH
from livepupil.pipeline.control import announce, use_first_values
from livepupil.pipeline.state import BASELINE_READY, LIGHT_MATCH, LIGHT_MISMATCH, PENDING_UPDATES

# Even a frozen model has to find out how large this pupil is.
SIZING_UPDATES = 100
# At first the pupil is still answering light that came before the start.
SETTLING_UPDATES = 40
DOUBT_UPDATES = 3  # an error in how fast the pupil moves adds up for about this long


@kernel
def pending_for(state: Record, step: int) -> Record:
    """The update that the pupil at `step` counts towards: the nearest one."""
    return state.pending[(step + UPDATE_STEPS // 2) // UPDATE_STEPS % (PENDING_UPDATES + 1)]


@kernel
def expect(state: Record, response: float) -> None:
    """Note what the model expects now and why, for when this step's pupil is known."""
    pending, before = pending_for(state, state.step), pending_for(state, state.step - UPDATE_STEPS)
    pending.usable, pending.response = state.quality.light == 1, response
    pending.residual_total = pending.corrected_total = 0.0
    pending.count = 0
    pending.population_response = predictor.response(state.predictor, predictor.POPULATION)[0]
    predictor.sensitivities(state.predictor, response, pending.slopes)
    for index in range(SIZE + 1):
        pending.model[index] = state.model[index]
    state.quality.recent_slopes_doubt = learning.doubt(state.learner, pending.slopes - before.slopes) * DOUBT_UPDATES


@kernel
def _learn(state: Record, pending: Record, residual: float, predicted_change: float) -> None:
    learner = state.learner
    if state.size_updates == 0:
        known = not math.isnan(state.size_prior[0])
        log_size, sd = (state.size_prior[0], state.size_prior[1]) if known else (residual, learning.UNKNOWN_SIZE_SD)
        learning.start(learner, log_size, sd)
        state.model[SIZE] = log_size
    if state.frozen and state.size_updates >= SIZING_UPDATES:
        return
    state.size_updates += 1
    slopes = pending.slopes * (0.0 if state.frozen or state.size_updates <= SETTLING_UPDATES else 1.0)
    for parameter in range(MAX_LEARNED):  # linearised about the parameters that made the prediction
        residual += slopes[parameter] * pending.model[parameter]
    learning.learn(learner, slopes, residual)
    for index in range(SIZE if state.frozen else 0, SIZE + 1):
        state.model[index] += learner.noise.easing * (learner.mean[index] - state.model[index])
    predictor.use_values(state.predictor, state.model)
    if not state.frozen:
        state.learned_s += UPDATE_S
        state.light_learned += predicted_change**2


@kernel
def _extend_baseline(state: Record, pending: Record, time_s: float) -> None:
    if math.isnan(pending.model[SIZE]):
        return
    reference, slopes = math.exp(pending.model[SIZE]), np.empty(SIZE + 1)
    predicted = reference * math.exp(pending.response)
    for parameter in range(MAX_LEARNED):
        slopes[parameter] = predicted * pending.slopes[parameter]
    slopes[SIZE] = predicted - reference
    if baseline.collect(state.baseline, pending.corrected_total / pending.count, slopes, pending.model):
        announce(state, time_s, BASELINE_READY)


@kernel
def _start_over(state: Record) -> None:
    """The light fits again, and what the wrong light taught is wrong."""
    learning.unlearn(state.learner)
    use_first_values(state)


@kernel
def adapt(state: Record, step: int, time_s: float) -> None:
    """Use the update at `step`, all of whose pupil is now known."""
    pending, before = pending_for(state, step), pending_for(state, step - UPDATE_STEPS)
    learning.wait(state.learner, pending.response - before.response)
    usable = pending.usable and pending.count > 0
    residual = pending.residual_total / pending.count if usable else math.nan
    if mismatch.check(state.mismatch, pending.population_response, pending.response + residual):
        announce(state, time_s, LIGHT_MISMATCH if state.mismatch.raised else LIGHT_MATCH)
        if state.faded:
            _start_over(state)
    if state.mismatch.raised and not state.frozen:  # subtracting a response to unseen light would only add noise
        state.faded = True
        state.model[STRENGTH] *= 1 - state.learner.noise.easing
        predictor.use_values(state.predictor, state.model)
    elif usable:
        _learn(state, pending, residual, pending.response - before.response)
    if usable:
        _extend_baseline(state, pending, time_s)
