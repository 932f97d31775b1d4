"""Open everything that a daemon needs, cheap refusals first, and close it all again."""

import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from livepupil.daemon.claims import claim_name
from livepupil.daemon.control import ControlStreams
from livepupil.daemon.light import NoLight, open_chosen_light
from livepupil.daemon.person_file import PersonFile
from livepupil.daemon.status import StatusLine
from livepupil.errors import LivepupilError
from livepupil.outputs.osc import OscSender
from livepupil.outputs.outlets import Outlets
from livepupil.outputs.recorder import Recorder
from livepupil.pipeline.pipeline import Pipeline
from livepupil.settings import Settings
from livepupil.signals import EyeFormat
from livepupil.sources.light.live import LiveLight
from livepupil.sources.trackers.live import Tracker, open_tracker

_SLOW_LAUNCH_S = 4.0
_GIL_TURN_S = 0.0005  # Python's default lets another thread keep an eye sample waiting for 5 ms


@dataclass(frozen=True)
class Wiring:
    """What `livepupil run` is connected to. Unlike the settings, none of it shapes a result."""

    name: str
    eye: str | None
    light: str | None
    record: Path | None
    osc: str | None


@dataclass(frozen=True)
class Parts:
    wiring: Wiring
    tracker: Tracker
    light: LiveLight | NoLight
    control: ControlStreams
    pipeline: Pipeline
    outlets: Outlets
    status: StatusLine
    person_file: PersonFile | None
    recorder: Recorder | None
    osc: OscSender | None


@contextmanager
def open_parts(wiring: Wiring, settings: Settings) -> Iterator[Parts]:
    if wiring.record and wiring.record.exists():
        raise LivepupilError(f"{wiring.record} exists, and a recording is never overwritten. Choose a new name.")
    sys.setswitchinterval(_GIL_TURN_S)
    with ExitStack() as stack:
        stack.callback(claim_name(wiring.name).release)
        status = stack.enter_context(closing(StatusLine()))
        osc = OscSender(wiring.osc, wiring.name) if wiring.osc else None
        person_file = stack.enter_context(closing(PersonFile(settings.person))) if settings.person else None
        # These two search on threads of their own while the kernels load.
        tracker = stack.enter_context(closing(open_tracker(wiring.eye, settings)))
        control = stack.enter_context(closing(ControlStreams(wiring.name)))
        outlets = Outlets(wiring.name)
        with _explaining_the_wait(status):
            light = stack.enter_context(closing(open_chosen_light(wiring.light, settings)))
            pipeline = Pipeline(settings, EyeFormat("mm"), person_file.loaded if person_file else None, keep_steps=True)
        recorder = stack.enter_context(closing(Recorder(wiring.record))) if wiring.record else None
        if recorder:
            outlets.record(recorder)
        yield Parts(wiring, tracker, light, control, pipeline, outlets, status, person_file, recorder, osc)


@contextmanager
def _explaining_the_wait(status: StatusLine) -> Iterator[None]:
    timer = threading.Timer(_SLOW_LAUNCH_S, status.notice, ["Still starting. The first run compiles the models."])
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
