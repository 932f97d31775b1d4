"""Send the simulated participant through a real daemon, and compare what comes back with the truth."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

import numpy as np

from livepupil.errors import LivepupilError
from livepupil.lsl.connection import Connection
from livepupil.lsl.discovery import Unavailable, pick_named, visible_streams
from livepupil.outputs.streams import AROUSAL_STREAM, PUPIL_STREAM
from livepupil.signals import CORRECTED, PUPIL, QUALITY, TIME, Floats
from livepupil.simulation.broadcast import Broadcast

START_TIMEOUT_S = 300.0  # the first start compiles the kernels
MIN_SAMPLES = 100


class Agreement(NamedTuple):
    """How well a trace follows the true arousal."""

    correlation: float
    error_mm: float  # the standard deviation of the difference


class Outcome(NamedTuple):
    samples: int
    usable_samples: int
    raw: list[Agreement]  # over the whole run, then over its second half
    corrected: list[Agreement]


@contextmanager
def ended_on_exit(process: "subprocess.Popen[bytes]") -> Iterator["subprocess.Popen[bytes]"]:
    try:
        yield process
    finally:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(3)
        process.kill()
        process.wait()


@contextmanager
def running_daemon(name: str, broadcast: Broadcast) -> Iterator[Callable[[], None]]:
    """Yields a function that raises, with the daemon's last words, if it has ended."""
    sources = [f"--eye={broadcast.gaze_name}", f"--light=lsl:{broadcast.scene_name}"]
    command = [sys.executable, "-m", "livepupil", "run", f"--name={name}", *sources]
    with (
        tempfile.TemporaryFile("w+", errors="replace") as log,
        ended_on_exit(subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)) as process,
    ):

        def check() -> None:
            if process.poll() is not None:
                log.seek(0)
                raise LivepupilError(f"The demo's daemon ended with status {process.returncode}:\n{log.read()[-1000:]}")

        yield check


def connect(name: str, broadcast: Broadcast, carry_on: Callable[[], bool]) -> Connection | None:
    """The daemon's `_pupil`, once it reads the simulation; None if told not to carry on."""
    deadline_s = time.monotonic() + START_TIMEOUT_S
    while carry_on():
        if broadcast.is_read() and (pupil := _pupil_if_ready(name)):
            return pupil
        if time.monotonic() > deadline_s:
            raise LivepupilError("The demo's daemon did not connect. Let Python through the firewall, and try again.")
        time.sleep(0.05)
    return None


def _pupil_if_ready(name: str) -> Connection | None:
    """The daemon subscribes while it still loads its kernels; its first feedback shows that it is ready."""
    with suppress(Unavailable):
        seen = visible_streams()
        pupil, arousal = (pick_named(stream.name(name), seen) for stream in (PUPIL_STREAM, AROUSAL_STREAM))
        if len(Connection(arousal).pull(0.1)[0]):
            return Connection(pupil)
    return None


def play(broadcast: Broadcast, pupil: Connection, carry_on: Callable[[float], bool]) -> Outcome | None:
    """Run while `carry_on(seconds so far)`. None if that was too short to judge."""
    start_s, truth, outputs = time.monotonic(), [], []
    while carry_on(time.monotonic() - start_s):
        truth.append(broadcast.send_due())
        time.sleep(broadcast.pause_s)
        outputs.append(np.column_stack(pupil.pull(0.0)))
    return compare(np.concatenate(outputs), np.concatenate(truth)) if outputs else None


def compare(outputs: Floats, truth: Floats) -> Outcome | None:
    """Rows of `truth` start with the time and the true arousal."""
    usable = outputs[outputs[:, QUALITY] > 0]
    if len(usable) < MIN_SAMPLES:
        return None
    arousal_mm = np.interp(usable[:, TIME], truth[:, 0], truth[:, 1])
    raw, corrected = (
        [_agreement(trace[first:], arousal_mm[first:]) for first in (0, len(usable) // 2)]
        for trace in usable[:, [PUPIL, CORRECTED]].T
    )
    return Outcome(len(outputs), len(usable), raw, corrected)


def _agreement(trace_mm: Floats, arousal_mm: Floats) -> Agreement:
    return Agreement(float(np.corrcoef(trace_mm, arousal_mm)[0, 1]), float(np.std(trace_mm - arousal_mm)))
