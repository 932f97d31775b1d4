"""Drive the pipeline through a recording."""

from collections.abc import Iterable, Iterator

import numpy as np

from livepupil.models.parameters import REFERENCE_CD_M2
from livepupil.pipeline.pipeline import Pipeline
from livepupil.settings import Settings
from livepupil.signals import TIME, Floats, Light


def no_light(settings: Settings) -> Light:
    """The reference light for all time, under which nothing is corrected."""
    return Light(np.array([-np.finfo(float).max]), np.array([REFERENCE_CD_M2], np.float32))


def correct_chunks(pipeline: Pipeline, eye_chunks: Iterable[Floats], lights: Iterable[Light]) -> Iterator[Floats]:
    """Output rows for every eye row, reading no more light than they need."""
    lights, light_until_s = iter(lights), -np.inf
    for eye_rows in eye_chunks:
        newest_s, first = np.fmax.accumulate(np.nan_to_num(eye_rows[:, TIME], nan=-np.inf)), 0
        outputs = []
        while first < len(eye_rows):
            end = int(np.searchsorted(newest_s, light_until_s, "right"))
            if end > first:
                outputs.append(pipeline.process(eye_rows[first:end]))
                first = end
            elif (light := next(lights, None)) is None:
                light_until_s = np.inf
            elif len(light.time_s):
                if newest_s[first] - light_until_s > 1:  # through a gap in the eye data, light must not pile up
                    pipeline.advance(light_until_s, next_eye_s=newest_s[first])
                pipeline.add_light(light)
                light_until_s = light.time_s[-1]
            if len(outputs) >= 64 or (outputs and first == len(eye_rows)):
                yield np.concatenate(outputs)
                outputs = []
