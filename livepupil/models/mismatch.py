"""Notice light that varies plenty and explains nothing, such as that of the wrong monitor.

It regresses the pupil's changes on the population model's, which no learning can have flattened.
"""

import math

import numpy as np

from livepupil.compiled import Record, kernel

QUICK_UPDATES, SLOW_UPDATES = 5, 25  # the spans over which changes are taken
# The evidence fades as the light moves, so that a still picture neither raises nor clears the alarm.
MEMORY_PER_SPAN_UPDATE = 0.1  # in squared log diameter
MAX_CHANGE = 0.1  # no single flash outweighs the rest
ENOUGH_LIGHT, ENOUGH_UPDATES = 0.15, 250
# To raise the alarm the slope must be both clearly weak and not clearly positive; margins are in standard errors.
WEAK_SLOPE, WEAK_MARGIN, POSITIVE_MARGIN = 0.35, 2.0, 1.5
CLEARING_SLOPE, CLEARING_MARGIN = 0.1, 4.0

REGRESSION = np.dtype([("light", "f8"), ("shared", "f8"), ("scatter", "f8")], align=True)
MISMATCH = np.dtype(
    [
        ("updates", "i8"),
        ("recent", "f8", (SLOW_UPDATES + 1, 2)),
        ("quick", REGRESSION),
        ("slow", REGRESSION),
        ("raised", "?"),
    ],
    align=True,
)


@kernel
def reset(state: Record) -> None:
    state.updates, state.raised = 0, False
    for sums in (state.quick, state.slow):
        sums.light = sums.shared = sums.scatter = 0.0


@kernel
def _regress(state: Record, sums: Record, span: int) -> tuple[float, float]:
    """Take in the change over the last `span` updates; return the slope and its standard error."""
    now, before = (
        state.recent[state.updates % len(state.recent)],
        state.recent[(state.updates - span) % len(state.recent)],
    )
    light, pupil = now[0] - before[0], now[1] - before[1]
    if state.updates > span and abs(light) > 1e-6 and not math.isnan(pupil):
        shrink = MAX_CHANGE / max(abs(light), MAX_CHANGE)
        light, pupil = light * shrink, pupil * shrink
        kept = 1 - light**2 / (MEMORY_PER_SPAN_UPDATE * span)
        sums.light = kept * sums.light + light**2
        sums.shared = kept * sums.shared + light * pupil
        # Overlapping spans are not independent: one in `span` counts.
        sums.scatter = kept**2 * sums.scatter + span * (light * (pupil - sums.shared / sums.light * light)) ** 2
    return sums.shared / sums.light, math.sqrt(sums.scatter) / sums.light


@kernel
def check(state: Record, expected: float, observed: float) -> bool:
    """Take one update's log diameters (NaN if lost), and return whether the verdict changed."""
    state.updates += 1
    now = state.recent[state.updates % len(state.recent)]
    now[0], now[1] = expected, observed
    slope, error = _regress(state, state.quick, QUICK_UPDATES)
    slow_slope, slow_error = _regress(state, state.slow, SLOW_UPDATES)
    if state.quick.light < ENOUGH_LIGHT or state.updates < ENOUGH_UPDATES:
        return False
    if state.raised:
        changed = slope > max(CLEARING_SLOPE, CLEARING_MARGIN * error)
        changed |= slow_slope > max(WEAK_SLOPE, CLEARING_MARGIN * slow_error)
    else:
        changed = slope < min(WEAK_SLOPE - WEAK_MARGIN * error, POSITIVE_MARGIN * error)
        changed &= slow_slope < max(CLEARING_SLOPE, WEAK_MARGIN * slow_error)
    state.raised ^= changed
    return changed
