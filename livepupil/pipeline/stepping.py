"""The model's fixed clock: what happens at each step."""

import math

from livepupil.arousal import baseline, dilations, feedback
from livepupil.compiled import Record, kernel
from livepupil.models import predictor
from livepupil.models.learning import SIZE, UPDATE_STEPS
from livepupil.models.parameters import LIGHT_LAG_S
from livepupil.pipeline import adapting, eye_history, quality, seeing
from livepupil.pipeline.control import announce, obey
from livepupil.pipeline.eye_history import SETTLED_STEPS, TRAIL_STEPS
from livepupil.pipeline.state import DILATION, OUTLOOK_STEPS
from livepupil.signals import REGIONS, STEP_RATE_HZ, Floats, Luminances

LIGHT_LAG_STEPS = round(LIGHT_LAG_S * STEP_RATE_HZ)


@kernel
def time_of(state: Record, step: int) -> float:
    return state.origin_s + step / STEP_RATE_HZ


@kernel
def _look(state: Record, info: Floats, values: Luminances, cursor: Record) -> bool:
    """Find the light for this step, and return whether a move of the gaze may have changed it."""
    channels = state.seeing.channels
    gaze_before = channels[seeing.GAZE_X], channels[seeing.GAZE_Y]
    late = state.newest_eye_s < time_of(state, state.step - SETTLED_STEPS) + seeing.ROUNDING_S
    channels[seeing.EYE_LATE] = late
    gaze_x, gaze_y = eye_history.gaze_at(state.bins, state.step - LIGHT_LAG_STEPS)
    seeing.aim(state.seeing, gaze_x, gaze_y)
    seeing.look(state.seeing, time_of(state, state.step - LIGHT_LAG_STEPS), state.origin_s, info, values, cursor)
    has_gaze = not (math.isnan(gaze_x) or channels[seeing.EYE_LATE])
    gaze_matters = not seeing.is_uniform(channels)
    quality.follow_gaze(state.quality, has_gaze, gaze_matters)
    return gaze_matters and gaze_before != (channels[seeing.GAZE_X], channels[seeing.GAZE_Y])


@kernel
def _observe(state: Record) -> None:
    """Use the pupil of TRAIL_STEPS ago, now that it is known not to be the start of a blink."""
    step = state.step - TRAIL_STEPS
    if step < 0:
        return
    time_s, outlook = time_of(state, step), state.outlook[step % OUTLOOK_STEPS]
    diameter = math.nan if state.seeing.channels[seeing.EYE_LATE] else eye_history.pupil_at(state.bins, step)
    corrected = diameter - outlook.reference * math.expm1(outlook.response)
    if not math.isnan(diameter):
        state.pupil_s = time_s
        pending = adapting.pending_for(state, step)
        pending.residual_total += math.log(diameter) - outlook.response
        pending.corrected_total += diameter if math.isnan(corrected) else corrected
        pending.count += 1
    if step % UPDATE_STEPS == UPDATE_STEPS // 2 - 1:
        adapting.adapt(state, step, time_s)

    centre, spread = baseline.centre(state.baseline, state.model), state.baseline.spread
    feedback.follow(state.feedback, time_s, corrected if state.quality.light > 0 else math.nan, centre, spread)
    trusted = state.feedback.good_s == time_s and outlook.quality > 0
    if trusted and dilations.watch(
        state.dilations, time_s, state.feedback.smooth, outlook.reference, state.quality.doubt
    ):
        onset_s, peak_s, size = state.dilations.found
        details = announce(state, time_s, DILATION).details
        details[0], details[1], details[2], details[3] = onset_s, peak_s, size, size / spread if spread else 0.0


@kernel
def _log(state: Record, entry: Record, sustained: float) -> None:
    outlook = state.outlook[state.step % OUTLOOK_STEPS]
    for channel in range(len(entry.light)):
        entry.light[channel] = state.seeing.channels[channel]
    reference = math.exp(state.expected_log_size) if math.isnan(outlook.reference) else outlook.reference
    entry.time_s = time_of(state, state.step - LIGHT_LAG_STEPS)
    entry.predicted = reference * math.exp(outlook.response)
    entry.sustained = reference * math.exp(sustained)
    entry.transient = entry.predicted - entry.sustained
    held = time_of(state, state.step) - state.feedback.good_s <= feedback.HOLD_S and not math.isnan(outlook.centre)
    entry.tonic = (state.feedback.tonic - outlook.centre) / outlook.spread if held else math.nan
    entry.phasic = (state.feedback.smooth - state.feedback.tonic) / outlook.spread if held else math.nan
    entry.level = state.feedback.level[1] if held else math.nan


@kernel
def run_step(state: Record, info: Floats, values: Luminances, cursor: Record, log: Record) -> None:
    state.step += 1
    time_s = time_of(state, state.step)
    obey(state, time_s)
    gaze_moved = _look(state, info, values, cursor)
    _observe(state)

    predictor.see(state.predictor, state.seeing.channels[:REGIONS], gaze_moved, not state.settled)
    response, sustained = predictor.response(state.predictor, predictor.PERSON)
    if not state.settled:
        state.quality.recent_response = response
    state.settled = state.seeing.ever_known

    pupil_age_s = time_of(state, state.step - TRAIL_STEPS) - state.pupil_s
    rating = quality.rate(
        state.quality, pupil_age_s, state.seeing.channels[seeing.STALE_S], response, state.light_learned
    )
    outlook = state.outlook[state.step % OUTLOOK_STEPS]
    outlook.response, outlook.reference = response, math.exp(state.model[SIZE])
    outlook.quality = 0.0 if state.mismatch.raised else rating
    outlook.centre, outlook.spread = baseline.centre(state.baseline, state.model), state.baseline.spread
    if state.step % UPDATE_STEPS == 0:
        adapting.expect(state, response)
    if len(log):
        _log(state, log[state.logged_steps], sustained)
        state.logged_steps += 1
