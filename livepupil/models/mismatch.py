"""Notice light that varies plenty and explains nothing, such as that of the wrong monitor.

It regresses the pupil's half-second changes on the population model's, which no learning can have flattened.
"""

import math

import numpy as np

from livepupil.compiled import Record, kernel

SPAN_UPDATES = 5
# The evidence fades as the light moves, so that a still picture neither raises nor clears the alarm.
MEMORY = 0.5  # in squared log diameter
MAX_CHANGE = 0.1  # no single flash outweighs the rest
ENOUGH_LIGHT, ENOUGH_UPDATES = 0.15, 250
# To raise the alarm the slope must be both clearly weak and not clearly positive; margins are in standard errors.
WEAK_SLOPE, WEAK_MARGIN, POSITIVE_MARGIN = 0.35, 2.0, 1.5
CLEARING_SLOPE, CLEARING_MARGIN = 0.1, 3.5

MISMATCH = np.dtype(
    [
        ("updates", "i8"),
        ("recent", "f8", (SPAN_UPDATES, 2)),
        ("light", "f8"),
        ("shared", "f8"),
        ("scatter", "f8"),
        ("raised", "?"),
    ],
    align=True,
)


@kernel
def check(state: Record, expected: float, observed: float) -> bool:
    """Take one update's log diameters (NaN if lost), and return whether the verdict changed."""
    state.updates += 1
    before = state.recent[state.updates % SPAN_UPDATES]
    light, pupil = expected - before[0], observed - before[1]
    before[0], before[1] = expected, observed
    if state.updates <= SPAN_UPDATES or math.isnan(light + pupil):
        return False
    shrink = MAX_CHANGE / max(abs(light), MAX_CHANGE)
    light, pupil = light * shrink, pupil * shrink
    kept = 1 - light**2 / MEMORY
    state.light = kept * state.light + light**2
    state.shared = kept * state.shared + light * pupil
    if state.light < 1e-9:
        return False
    slope = state.shared / state.light
    state.scatter = kept**2 * state.scatter + SPAN_UPDATES * (light * (pupil - slope * light)) ** 2
    error = math.sqrt(state.scatter) / state.light
    if state.raised:
        changed = slope > max(CLEARING_SLOPE, CLEARING_MARGIN * error)
    else:
        changed = slope < min(WEAK_SLOPE - WEAK_MARGIN * error, POSITIVE_MARGIN * error)
    if changed and state.light > ENOUGH_LIGHT and state.updates > ENOUGH_UPDATES:
        state.raised = not state.raised
        return True
    return False
