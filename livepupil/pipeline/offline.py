"""Drive the pipeline through a recording."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from livepupil.models.parameters import REFERENCE_CD_M2
from livepupil.pipeline.pipeline import Pipeline
from livepupil.signals import STEP_RATE_HZ, TIME, Event, Floats, Light


def no_light() -> Light:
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


def process_with_commands(pipeline: Pipeline, eye_rows: Floats, commands: Sequence[Event]) -> Floats:
    """Output rows, with each command acting at the time at which an earlier run acknowledged it."""
    due_s = [command.time_s - 2 / STEP_RATE_HZ for command in commands]
    *before, rest = np.split(eye_rows, np.searchsorted(eye_rows[:, TIME], due_s, "right"))
    outputs = []
    for rows, time_s, command in zip(before, due_s, commands, strict=True):
        outputs.append(pipeline.process(rows))
        pipeline.advance(time_s)  # so that commands do not pile up while the tracker is away
        pipeline.command(command.name, command.time_s)
    return np.concatenate([*outputs, pipeline.process(rest)])
