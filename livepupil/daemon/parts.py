"""Open everything that a daemon needs, cheap refusals first, and close it all again."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from livepupil.daemon.claims import claim_name
from livepupil.daemon.compiling import fill_kernel_cache, load_cached_kernels, skip_blas_probe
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
    if wiring.record and settings.person and wiring.record.resolve() == settings.person.resolve():
        raise LivepupilError(f"--record and --person both name {wiring.record}. Give each a file of its own.")
    sys.setswitchinterval(_GIL_TURN_S)
    skip_blas_probe()
    with ExitStack() as stack:
        stack.callback(claim_name(wiring.name).release)
        status = stack.enter_context(closing(StatusLine()))
        osc = OscSender(wiring.osc, wiring.name) if wiring.osc else None
        person_file = stack.enter_context(closing(PersonFile(settings.person))) if settings.person else None
        outlets = Outlets(wiring.name)
        control = stack.enter_context(closing(ControlStreams(wiring.name)))
        sources = stack.enter_context(ExitStack())
        tracker, light = _open_sources(wiring, settings, sources)  # they connect while the kernels load
        if not load_cached_kernels():
            status.notice("Compiling the models. This takes up to a minute, on the first run only.")
            sources.close()  # or the daemon would begin with a minute of old samples
            fill_kernel_cache()
            tracker, light = _open_sources(wiring, settings, sources)
        pipeline = Pipeline(settings, EyeFormat("mm"), person_file.loaded if person_file else None, keep_steps=True)
        recorder = stack.enter_context(closing(Recorder(wiring.record))) if wiring.record else None
        if recorder:
            outlets.record(recorder)
        yield Parts(wiring, tracker, light, control, pipeline, outlets, status, person_file, recorder, osc)


def _open_sources(wiring: Wiring, settings: Settings, stack: ExitStack) -> tuple[Tracker, LiveLight | NoLight]:
    tracker = stack.enter_context(closing(open_tracker(wiring.eye, settings)))
    return tracker, stack.enter_context(closing(open_chosen_light(wiring.light, settings)))
