"""Everything that the pipeline carries from one chunk to the next, as one record."""

import numpy as np

from livepupil.arousal.baseline import BASELINE
from livepupil.arousal.dilations import DILATIONS
from livepupil.arousal.feedback import FEEDBACK
from livepupil.models.learning import LEARNER, SIZE
from livepupil.models.mismatch import MISMATCH
from livepupil.models.parameters import MAX_LEARNED
from livepupil.models.predictor import PREDICTOR
from livepupil.pipeline.eye_history import BIN, BINS
from livepupil.pipeline.quality import QUALITY
from livepupil.pipeline.seeing import SEEING
from livepupil.pupil.cleaning import CLEANER
from livepupil.signals import COMMANDS, LIGHT_CHANNELS

EVENTS = (*COMMANDS, "dilation", "light_mismatch", "light_match", "pupil_flat", "pupil_moving", "baseline_ready")
BASELINE_START, BASELINE_STOP, BASELINE_RESET, MODEL_FREEZE, MODEL_LEARN, NEW_PERSON = range(len(COMMANDS))
DILATION, LIGHT_MISMATCH, LIGHT_MATCH, PUPIL_FLAT, PUPIL_MOVING, BASELINE_READY = range(len(COMMANDS), len(EVENTS))
NEW_UNIT = len(EVENTS)  # queued like a command, but not announced

MAX_QUEUED = 64
# A sample that comes later than this many steps finds no prediction.
OUTLOOK_STEPS = 1024
# The pupil of a step is known TRAIL_STEPS later, and is averaged over an update.
PENDING_UPDATES = 2

# What the model expects at one step. Samples read nothing else, so it does not matter how early the step ran.
OUTLOOK = np.dtype([(name, "f8") for name in ("response", "reference", "quality", "centre", "spread")], align=True)
PENDING = np.dtype(
    [
        ("usable", "?"),
        ("response", "f8"),
        ("population_response", "f8"),
        ("slopes", "f8", (MAX_LEARNED,)),
        ("model", "f8", (SIZE + 1,)),
        ("residual_total", "f8"),
        ("corrected_total", "f8"),
        ("count", "i8"),
    ],
    align=True,
)
COMMAND = np.dtype([("time_s", "f8"), ("code", "i8")], align=True)
EVENT = np.dtype([("time_s", "f8"), ("code", "i8"), ("details", "f8", (4,))], align=True)
STEP = np.dtype(
    [("light", "f4", (len(LIGHT_CHANNELS),))]
    + [(name, "f8") for name in ("time_s", "predicted", "sustained", "transient", "tonic", "phasic", "level")],
    align=True,
)

STATE = np.dtype(
    [
        ("origin_s", "f8"),  # the time of step 0; NaN before the first sample
        ("step", "i8"),  # the last that has run
        ("newest_eye_s", "f8"),
        ("already_clean", "?"),
        ("foreshortened", "?"),
        ("camera", "f8", (3,)),
        ("field_of_view", "f8", (4,)),
        ("gaze", "f8", (2,)),
        ("cleaner", CLEANER),
        ("flat", "?"),
        ("bins", BIN, (BINS,)),
        ("seeing", SEEING),
        ("settled", "?"),
        ("predictor", PREDICTOR),
        ("learner", LEARNER),
        ("pending", PENDING, (PENDING_UPDATES + 1,)),
        ("mismatch", MISMATCH),
        ("faded", "?"),  # the correction has been turned down, because the light does not fit
        ("frozen", "?"),
        ("model", "f8", (SIZE + 1,)),  # the parameters and log size in use
        ("size_prior", "f8", (2,)),  # log mean and standard deviation, or NaN
        ("expected_log_size", "f8"),  # stands in until a pupil has been seen
        ("size_updates", "i8"),
        ("learned_s", "f8"),
        ("light_learned", "f8"),  # the squared changes of log diameter that have been learned from
        ("pupil_s", "f8"),
        ("quality", QUALITY),
        ("baseline", BASELINE),
        ("feedback", FEEDBACK),
        ("dilations", DILATIONS),
        ("outlook", OUTLOOK, (OUTLOOK_STEPS,)),
        ("commands", COMMAND, (MAX_QUEUED,)),
        ("commands_queued", "i8"),
        ("commands_done", "i8"),
        ("events", EVENT, (2 * MAX_QUEUED,)),
        ("event_count", "i8"),
        ("logged_steps", "i8"),
    ],
    align=True,
)
