"""Commands in, events out."""

import math

from livepupil.arousal import baseline, feedback
from livepupil.compiled import Record, kernel
from livepupil.models import learning, mismatch
from livepupil.models.parameters import MAX_LEARNED
from livepupil.models.predictor import use_values
from livepupil.pipeline import state as codes
from livepupil.pipeline.quality import WARM_UP_S
from livepupil.signals import STEP_RATE_HZ


@kernel
def announce(state: Record, time_s: float, code: int) -> Record:
    """Add an event and return it, for its details."""
    event = state.events[state.event_count]
    state.event_count += 1
    event.time_s, event.code = time_s, code
    return event


@kernel
def _forget_size(state: Record) -> None:
    state.model[learning.SIZE] = math.nan
    state.size_updates = 0
    state.quality.good_s = 0.0
    state.quality.had_gaze = False
    state.dilations.onset = state.dilations.peak = 0.0
    state.dilations.last_s = -math.inf
    for pending in state.pending:
        pending.usable = False
    feedback.restart(state.feedback)
    baseline.begin(state.baseline, baseline.FILLING)


@kernel
def use_first_values(state: Record) -> None:
    for parameter in range(MAX_LEARNED):
        state.model[parameter] = state.learner.first_mean[parameter]
    use_values(state.predictor, state.model)
    state.faded = False


@kernel
def _forget_person(state: Record) -> None:
    learning.forget(state.learner)
    use_first_values(state)
    mismatch.reset(state.mismatch)
    state.frozen = False
    state.size_prior[0] = math.nan
    state.learned_s = state.light_learned = 0.0
    state.quality.warm_up_s = WARM_UP_S


@kernel
def obey(state: Record, time_s: float) -> None:
    """Carry out the commands that are due at this step."""
    while state.commands_done < state.commands_queued:
        command = state.commands[state.commands_done % codes.MAX_QUEUED]
        if command.time_s > time_s + 0.5 / STEP_RATE_HZ:
            return
        state.commands_done += 1
        code = command.code
        if code != codes.NEW_UNIT:
            announce(state, time_s, code)
        if code == codes.BASELINE_START or code == codes.BASELINE_RESET:
            baseline.begin(state.baseline, baseline.MARKED if code == codes.BASELINE_START else baseline.FILLING)
        elif code == codes.BASELINE_STOP:
            if baseline.finish(state.baseline):
                announce(state, time_s, codes.BASELINE_READY)
        elif code == codes.MODEL_FREEZE or code == codes.MODEL_LEARN:
            state.frozen = code == codes.MODEL_FREEZE
        else:
            if code == codes.NEW_PERSON:
                _forget_person(state)
            _forget_size(state)
