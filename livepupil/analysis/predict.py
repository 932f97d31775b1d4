"""`livepupil predict`: the pupil that a stimulus alone would cause."""

import math
from collections.abc import Iterable, Iterator
from itertools import count, takewhile
from pathlib import Path

import numpy as np

from livepupil.errors import LivepupilError
from livepupil.models.parameters import LIGHT_LAG_S
from livepupil.models.person import Person
from livepupil.pipeline.offline import correct_chunks
from livepupil.pipeline.pipeline import Pipeline
from livepupil.pipeline.seeing import STALE_S
from livepupil.settings import Settings
from livepupil.signals import EYE_COLUMNS, GAZE_X, PUPIL_LEFT, STEP_RATE_HZ, TIME, EyeFormat, Floats, Light
from livepupil.sources.files.alignment import check_clock
from livepupil.sources.files.eye import MAX_DURATION_S
from livepupil.sources.files.light import LightFile
from livepupil.sources.files.table import read_table

COLUMNS = ("time_s", "predicted", "luminance_part", "contrast_part")
CHUNK_STEPS = 2000
TAIL_S = 5.0  # after a table's last row, so that the response to it is seen


def predict_planned(
    settings: Settings, person: Person | None, light: LightFile, fixations: Path | None
) -> Iterator[Floats]:
    """Rows of COLUMNS, in mm, for someone who follows a table of fixations, or else looks straight ahead."""
    plan = _read_fixations(fixations, light) if fixations else np.full((1, PUPIL_LEFT), np.nan)
    if light.last_value_holds and light.end_s - light.start_s > MAX_DURATION_S:
        raise LivepupilError(
            f"{light.name} is over the limit of {MAX_DURATION_S // 3600} hours. Give time_s in seconds."
        )
    # A video's stated length may be wrong, so it is followed until its light runs out.
    end_s = light.end_s + TAIL_S if light.last_value_holds else math.inf
    ticks = (light.start_s + np.arange(first, first + CHUNK_STEPS) / STEP_RATE_HZ for first in count(0, CHUNK_STEPS))
    eyes = (_following(plan, time_s[time_s <= end_s]) for time_s in takewhile(lambda time_s: time_s[0] <= end_s, ticks))
    chunks = predict_with_gaze(settings, person, eyes, light.chunks())
    return chunks if light.last_value_holds else takewhile(len, chunks)


def _read_fixations(path: Path, light: LightFile) -> Floats:
    plan = read_table(path, EYE_COLUMNS[:PUPIL_LEFT]).sort("time_s").select(EYE_COLUMNS[:PUPIL_LEFT]).to_numpy()
    from_centre = abs(plan[:, GAZE_X:] - 0.5).max(axis=1)
    if from_centre.max() > 1 or np.mean(from_centre > 0.5) > 0.5:
        raise LivepupilError(f"{path} has fixations off the display. gaze_x and gaze_y run 0 to 1 from the top left.")
    if len(plan) > 1:  # one row holds throughout
        check_clock(path, plan[:, TIME], light.start_s, light.end_s)
    return plan


def _following(plan: Floats, time_s: Floats) -> Floats:
    rows = closed_eyes(time_s)
    rows[:, GAZE_X:PUPIL_LEFT] = plan[(np.searchsorted(plan[:, TIME], time_s, "right") - 1).clip(0), GAZE_X:]
    return rows


def closed_eyes(time_s: Floats) -> Floats:
    rows = np.full((len(time_s), len(EYE_COLUMNS)), np.nan)
    rows[:, TIME] = time_s
    return rows


def predict_with_gaze(
    settings: Settings, person: Person | None, eye_chunks: Iterable[Floats], lights: Iterable[Light]
) -> Iterator[Floats]:
    """Rows of COLUMNS wherever the light is known. Any pupil in the eye rows is hidden from the engine."""
    pipeline = Pipeline(settings, EyeFormat("mm"), person, keep_steps=True)
    gaze_only = (np.where(np.arange(rows.shape[1]) < PUPIL_LEFT, rows, np.nan) for rows in eye_chunks)
    for _ in correct_chunks(pipeline, gaze_only, lights):
        steps = pipeline.take_steps()
        rows = np.column_stack(
            [(steps.time_s + LIGHT_LAG_S).round(6), steps.predicted, steps.sustained, steps.transient]
        )
        yield rows[steps.light[:, STALE_S] == 0]
