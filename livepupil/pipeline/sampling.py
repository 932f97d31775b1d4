"""What happens to each eye sample, and the compiled entry point that interleaves samples with steps."""

import math

from livepupil.compiled import Record, kernel
from livepupil.light.regions import gaze_tangents
from livepupil.pipeline import eye_history
from livepupil.pipeline.control import announce
from livepupil.pipeline.light_queue import TIME as LIGHT_TIME
from livepupil.pipeline.seeing import RECORDED, ROUNDING_S
from livepupil.pipeline.state import MAX_QUEUED, OUTLOOK_STEPS, PUPIL_FLAT, PUPIL_MOVING
from livepupil.pipeline.stepping import LIGHT_LAG_STEPS, run_step
from livepupil.pupil.cleaning import clean
from livepupil.pupil.foreshortening import unforeshortened
from livepupil.signals import (
    AROUSAL,
    CORRECTED,
    GAZE_X,
    GAZE_Y,
    PREDICTED,
    PUPIL,
    PUPIL_LEFT,
    PUPIL_RIGHT,
    QUALITY,
    STEP_RATE_HZ,
    TIME,
    Floats,
    Luminances,
)

# Of a longer gap only the end is stepped through, so that a jump in time costs no more than this.
LONGEST_GAP_STEPS, CATCH_UP_STEPS = 60 * STEP_RATE_HZ, 30 * STEP_RATE_HZ
MAX_TIME_S = 1e11
MAX_DISORDER_S = 0.009
FINISHED = -1


@kernel
def step_at(state: Record, time_s: float) -> int:
    """The first step at or after `time_s`."""
    return math.ceil((time_s - state.origin_s - ROUNDING_S) * STEP_RATE_HZ)


@kernel
def _catch_up(state: Record, time_s: float, info: Floats, values: Luminances, cursor: Record, log: Record) -> bool:
    """Run the steps up to `time_s`; false if the events or the log have to be emptied first."""
    target = step_at(state, time_s)
    resume = max(target, step_at(state, state.newest_eye_s))
    while state.step < target:
        if state.event_count >= MAX_QUEUED // 2 or 0 < len(log) == state.logged_steps:
            return False
        end = resume
        if values.shape[1] == RECORDED and cursor[0] < cursor[1]:  # replay skips just what the recording skipped
            following = cursor[0] + (info[cursor[0], LIGHT_TIME] <= state.seeing.seen_row_s)
            if following < cursor[1]:
                first = step_at(state, info[following, LIGHT_TIME] - 0.5 / STEP_RATE_HZ) + LIGHT_LAG_STEPS
                end = min(end, first - 1 + CATCH_UP_STEPS)
        if end - state.step > LONGEST_GAP_STEPS:
            state.step = end - CATCH_UP_STEPS
            for outlook in state.outlook:
                outlook.response, outlook.quality = math.nan, 0.0
        else:
            run_step(state, info, values, cursor, log)
    return True


@kernel
def _diameter(state: Record, sample: Floats) -> float:
    if state.already_clean:
        return sample[PUPIL_LEFT]
    diameter = clean(state.cleaner, sample)
    if state.cleaner.flat != state.flat:
        state.flat = state.cleaner.flat
        announce(state, sample[TIME], PUPIL_FLAT if state.flat else PUPIL_MOVING)
    return diameter


@kernel
def _answer(state: Record, sample: Floats, output: Floats) -> None:
    time_s, diameter = sample[TIME], _diameter(state, sample)
    rejected = math.isnan(diameter) and (sample[PUPIL_LEFT] > 0 or sample[PUPIL_RIGHT] > 0)
    if state.foreshortened:
        if eye_history.is_gaze(sample[GAZE_X], sample[GAZE_Y]):
            state.gaze[0], state.gaze[1] = gaze_tangents(state.field_of_view, sample[GAZE_X], sample[GAZE_Y])
        diameter = unforeshortened(diameter, state.camera, state.gaze[0], state.gaze[1])
    output[PUPIL] = diameter

    step = step_at(state, time_s)
    if step < 0 or not state.step - OUTLOOK_STEPS + 1 < step <= state.step:
        return
    if time_s >= state.newest_eye_s - MAX_DISORDER_S:
        usable = math.nan if state.flat else diameter
        eye_history.remember(state.bins, step, usable, rejected, sample[GAZE_X], sample[GAZE_Y])

    outlook, before = state.outlook[step % OUTLOOK_STEPS], state.outlook[max(step - 1, 0) % OUTLOOK_STEPS]
    early = step - (time_s - state.origin_s) * STEP_RATE_HZ
    growth = math.exp(outlook.response + early * (before.response - outlook.response))
    reference = diameter / growth if math.isnan(outlook.reference) else outlook.reference
    output[PREDICTED] = reference * growth
    output[CORRECTED] = diameter - reference * (growth - 1)
    output[AROUSAL] = (output[CORRECTED] - outlook.centre) / outlook.spread
    output[QUALITY] = 0.0 if state.flat or math.isnan(output[CORRECTED]) else outlook.quality


@kernel
def run(
    states: Record,
    eye_rows: Floats,
    outputs: Floats,
    first_row: int,
    until_s: float,
    info: Floats,
    values: Luminances,
    cursor: Record,
    log: Record,
) -> int:
    """Answer the samples from `first_row` on, then step to `until_s` (if it is a number).

    Returns FINISHED, or the row to go on from once the events and the log have been emptied.
    """
    state = states[0]
    for row in range(first_row, len(eye_rows)):
        sample, output = eye_rows[row], outputs[row]
        output[:] = math.nan
        output[TIME], output[QUALITY] = sample[TIME], 0.0
        if not abs(sample[TIME]) < MAX_TIME_S:
            continue
        if math.isnan(state.origin_s):
            state.origin_s = state.pupil_s = sample[TIME]
        state.newest_eye_s = max(state.newest_eye_s, sample[TIME])
        if state.event_count >= MAX_QUEUED // 2 or not _catch_up(state, sample[TIME], info, values, cursor, log):
            return row
        _answer(state, sample, output)
    if abs(until_s) < MAX_TIME_S and not _catch_up(state, until_s, info, values, cursor, log):
        return len(eye_rows)
    return FINISHED
