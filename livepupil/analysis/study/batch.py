"""Work through a study: people in parallel, carrying on past a bad file."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from multiprocessing.pool import ThreadPool
from typing import Generic, NamedTuple, TypeVar

import numpy as np
from rich.console import Console
from rich.progress import Progress
from threadpoolctl import threadpool_limits

from livepupil.analysis.study.layout import Source
from livepupil.analysis.study.trial import Trial, extract_trial
from livepupil.errors import LivepupilError
from livepupil.settings import Settings
from livepupil.signals import Floats
from livepupil.sources.files.eye import Marker
from livepupil.sources.files.recording import open_recording
from livepupil.sources.files.replay import Replay

MAX_PERSON_HOURS = 12
MAX_DEFAULT_JOBS = 4  # each holds one person's recordings in memory, and decoding a video takes several cores

Part = TypeVar("Part")
Result = TypeVar("Result")


class Opened(NamedTuple):
    source: Source
    settings: Settings  # the user's, and what the file adds to them
    markers: Sequence[Marker]
    eye_rows: Floats
    trial: Trial


@dataclass
class Outcome(Generic[Result]):
    results: dict[str, Result] = field(default_factory=dict)  # by person
    notes: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)

    def raise_failures(self) -> None:
        if self.failures:
            heading = "the rest is done, but this was skipped:\n" if self.results else ""
            raise LivepupilError(heading + "\n".join(self.failures))


def work_through(
    people: dict[str, list[Source]],
    settings: Settings,
    each_recording: Callable[[Opened], Part],
    each_person: Callable[[str, Settings, Sequence[Part]], Result],
    jobs: int | None = None,
) -> Outcome[Result]:
    """`each_person` gets the person's name, the settings as their files complete them, and their readable parts."""
    console = Console(stderr=True)
    progress = Progress(console=console, transient=True, disable=not console.is_terminal)
    task = progress.add_task(
        "Working (the first run also compiles)", total=sum(map(len, people.values())) + len(people)
    )

    def work(person: str) -> Outcome[Result]:
        reader = _Reader(settings)
        outcome, parts = Outcome[Result](notes=reader.notes), []
        for source in people[person]:
            try:
                parts.append(each_recording(reader.open(source)))
            except LivepupilError as error:
                outcome.failures.append(str(error) if str(source.eye) in str(error) else f"{source.eye}: {error}")
            progress.advance(task)
        try:
            if parts:
                outcome.results[person] = each_person(person, reader.completed, parts)
        except LivepupilError as error:
            outcome.failures.append(f"{person}: {error}" if len(people) > 1 else str(error))
        progress.advance(task)
        return outcome

    # Threads suffice, since the engine, numpy and the decoder release the GIL. This pool's do not delay an exit.
    total = Outcome[Result]()
    with progress, threadpool_limits(1), ThreadPool(jobs or min(os.cpu_count() or 1, MAX_DEFAULT_JOBS)) as pool:
        outcomes = pool.map_async(work, people, chunksize=1)
        while not outcomes.ready():
            outcomes.wait(0.2)  # an endless wait is deaf to Ctrl-C on Windows, and anywhere once polars is loaded
        for outcome in outcomes.get():
            total.results |= outcome.results
            total.notes += outcome.notes
            total.failures += outcome.failures
    return total


class _Reader:
    """Opens one person's recordings, which must share a unit and fit in memory together."""

    def __init__(self, settings: Settings) -> None:
        self._settings = self.completed = settings
        self._unit: str | None = None
        self._seconds = 0.0
        self.notes: list[str] = []

    def open(self, source: Source) -> Opened:
        recording = open_recording(
            source.eye, self._settings, source.video, source.light, source.video_start, source.eye_stream, source.daemon
        )
        seconds, unit = self._seconds + recording.end_s - recording.start_s, recording.format.unit
        if seconds > MAX_PERSON_HOURS * 3600:
            raise LivepupilError(f"This takes one person past the limit of {MAX_PERSON_HOURS} hours. Give fewer files.")
        if self._unit not in (None, unit):
            raise LivepupilError(f"Its pupil is in {unit}, and this person's others in {self._unit}. Give it apart.")
        settings = recording.settings.model_copy(update={"model": self._settings.model})
        eye_rows = np.concatenate(list(recording.eye_chunks()))
        trial = extract_trial(source.name, settings, recording.format, eye_rows, recording.lights())
        self.completed, self._unit, self._seconds = settings, unit, seconds
        self.notes += [f"{source.eye}: {note}" for note in recording.notes]
        if isinstance(recording, Replay) and recording.people > 1:
            self.notes.append(f"{source.eye}: new_person was sent during it, but all of it is taken for one person.")
        return Opened(source, settings, recording.markers, eye_rows, trial)
