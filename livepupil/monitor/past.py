"""A recording, corrected and thinned for the review window."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from livepupil.models.person import Person
from livepupil.monitor.series import thinned, without_held_values
from livepupil.pipeline.offline import correct_chunks
from livepupil.pipeline.pipeline import Pipeline
from livepupil.signals import TIME, Event, Floats, Light
from livepupil.sources.files.recording import Recording
from livepupil.sources.files.replay import Replay


@dataclass(frozen=True)
class Past:
    outputs: Floats
    light: Floats  # rows of a time and LIGHT_CHANNELS
    events: list[Event]
    unit: str
    aspect: float  # of the display


def look_back(source: Recording | Replay, report: Callable[[int], None]) -> Past:
    """The same values as `correct` writes. `report` is told how many more samples are done."""
    person = Person.load(source.settings.person) if source.settings.person else None
    pipeline = Pipeline(source.settings, source.format, person, keep_steps=True)
    aspects: set[float] = set()

    def noting_aspect(lights: Iterable[Light]) -> Iterator[Light]:
        for each in lights:
            aspects.add(each.aspect)
            yield each

    outputs, light = [], []
    for rows in correct_chunks(pipeline, source.eye_chunks(), noting_aspect(source.lights())):
        steps = pipeline.take_steps()
        outputs.append(thinned(rows))
        light.append(without_held_values(thinned(np.column_stack([steps.time_s, steps.light]))))
        report(len(rows))
    if isinstance(source, Replay):  # only it knows the live model's state and the commands
        outputs, events = [thinned(rows) for rows in source.rows()], source.events
    else:
        events = pipeline.take_events() + [Event(time_s, "marker", {"text": text}) for time_s, text in source.markers]
    return Past(_in_order(outputs), np.concatenate(light), events, source.format.unit, max(aspects, default=1.0))


def _in_order(chunks: list[Floats]) -> Floats:
    rows = np.concatenate(chunks)
    rows = rows[np.isfinite(rows[:, TIME])]
    return rows[np.argsort(rows[:, TIME], kind="stable")]
