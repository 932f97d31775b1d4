"""What flows into and out of the pipeline."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Luminances = NDArray[np.float32]

# Eye samples are the rows of a C-ordered float64 array. NaN means lost or not measured; one-eyed data go in the left
# column. Gaze runs 0 to 1 from the top left of the display, pupils are diameters, and openness is 1 when wide open.
EYE_COLUMNS = ("time_s", "gaze_x", "gaze_y", "pupil_left", "pupil_right", "openness_left", "openness_right")
TIME, GAZE_X, GAZE_Y, PUPIL_LEFT, PUPIL_RIGHT, OPENNESS_LEFT, OPENNESS_RIGHT = range(len(EYE_COLUMNS))

# One output row for every eye sample.
OUTPUT_COLUMNS = ("time_s", "pupil", "predicted", "corrected", "quality", "arousal")
PUPIL, PREDICTED, CORRECTED, QUALITY, AROUSAL = range(1, len(OUTPUT_COLUMNS))

FEEDBACK_CHANNELS = ("arousal", "tonic", "phasic", "level", "quality", "age_s")
COMMANDS = ("baseline_start", "baseline_stop", "baseline_reset", "model_freeze", "model_learn", "new_person")

# A picture is reduced to this many rows and columns, whatever its shape.
GRID_SHAPE = (36, 64)

# Regions around the gaze: an 8-degree fovea, then rings of wedges. Wedge 0 starts at the right of the gaze and
# the numbers run anticlockwise, so wedges 0 to 3 are the upper field.
RING_EDGES_DEG = (4.0, 9.0, 18.0, 28.0, 42.0, 65.0)
WEDGES = 8
REGION_NAMES = ("fovea", *(f"ring{r}_wedge{w}" for r in range(1, len(RING_EDGES_DEG)) for w in range(WEDGES)))
REGIONS = len(REGION_NAMES)

# One row for every model step. `stale_s` is how long the light has been unknown; `eye_late` is 1 where the step ran
# before the eye samples for it had come. LIGHT_CHANNELS are exact in float32 and are all that replay needs.
STEP_RATE_HZ = 100
LIGHT_CHANNELS = (*REGION_NAMES, "stale_s", "eye_late", "gaze_x", "gaze_y")


@dataclass(frozen=True)
class EyeFormat:
    """What the pupil values of one tracker or file mean."""

    unit: Literal["mm", "au"]
    device: str = "unknown"
    foreshortened: bool = False  # measured in the image of a fixed camera, so it shrinks as the eye turns away


@dataclass(frozen=True)
class Light:
    """Luminance at n rising times. Each value holds until the next, but goes stale after `hold_s`.

    `cd_m2` has the shape (n,) for the whole visual field, or (n, rows, columns) for the whole display, whose width
    over height is `aspect`. NaN says that the light is unknown from that time on.
    """

    time_s: Floats
    cd_m2: Luminances
    hold_s: float = float("inf")
    aspect: float = 16 / 9


class Event(NamedTuple):
    """Something that happened at one time; `details` can be written as JSON."""

    time_s: float
    name: str
    details: dict[str, float | str]
