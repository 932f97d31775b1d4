"""How far an output can be trusted, from 0 to 1."""

import numpy as np

from livepupil.compiled import Record, kernel
from livepupil.signals import STEP_RATE_HZ

WARM_UP_S, KNOWN_PERSON_WARM_UP_S, COLD_QUALITY = 15.0, 3.0, 0.2
LOST_AFTER_S, COVERAGE_S = 0.1, 2.0
# Light that was missed goes on moving the pupil after the source is back.
STALE_LIMIT_S, LIGHT_RECOVERY_S = 0.1, 2.0
# The expected error, as a share of the diameter, that halves the quality.
HALVING_ERROR = 0.08
# The share of a response by which it may be wrong, and how much more before anything has been learned.
MISFIT, UNLEARNED_MISFIT, MOVEMENT_S = 0.25, 0.5, 1.5
LIGHT_IN_A_MINUTE_OF_PLAY = 0.3  # in squared changes of log diameter
# An eye that is tracked with no gaze may be looking anywhere, or away.
GAZE_PATIENCE_S, GAZE_LOST_S, GAZELESS_QUALITY = 0.5, 1.0, 0.1

QUALITY = np.dtype(
    [
        ("warm_up_s", "f8"),
        ("good_s", "f8"),
        ("coverage", "f8"),
        ("light", "f8"),
        ("had_gaze", "?"),
        ("gazeless_s", "f8"),  # of tracked pupil, since the gaze was lost
        ("recent_response", "f8"),
        ("recent_slopes_doubt", "f8"),
        ("doubt", "f8"),  # the expected error of the prediction, as a share of the diameter
    ],
    align=True,
)


@kernel
def follow_gaze(quality: Record, has_gaze: bool, gaze_matters: bool) -> None:
    quality.had_gaze |= has_gaze
    if has_gaze or not (gaze_matters and quality.had_gaze):
        quality.gazeless_s = 0.0


@kernel
def rate(quality: Record, pupil_age_s: float, stale_s: float, response: float, light_learned: float) -> float:
    """Advance one step, in which the model's log diameter is `response`."""
    step_s = 1 / STEP_RATE_HZ
    has_pupil = pupil_age_s <= LOST_AFTER_S
    quality.coverage += (has_pupil - quality.coverage) * step_s / COVERAGE_S
    quality.light = max(min(quality.light + step_s / LIGHT_RECOVERY_S, 1 - stale_s / STALE_LIMIT_S), 0.0)
    quality.good_s += step_s * (has_pupil and stale_s == 0)
    quality.recent_response += (response - quality.recent_response) * step_s / MOVEMENT_S
    quality.gazeless_s += step_s * has_pupil
    gaze = min(max((GAZE_LOST_S - quality.gazeless_s) / (GAZE_LOST_S - GAZE_PATIENCE_S), GAZELESS_QUALITY), 1.0)
    misfit = MISFIT + UNLEARNED_MISFIT * np.exp(-light_learned / LIGHT_IN_A_MINUTE_OF_PLAY)
    doubt = np.hypot(misfit * (response - quality.recent_response), quality.recent_slopes_doubt)
    quality.doubt = max(doubt, quality.doubt * (1 - step_s / MOVEMENT_S))
    warmth = min(COLD_QUALITY + (1 - COLD_QUALITY) * quality.good_s / quality.warm_up_s, 1.0)
    return warmth * gaze * quality.coverage * quality.light / (1 + (quality.doubt / HALVING_ERROR) ** 2)
