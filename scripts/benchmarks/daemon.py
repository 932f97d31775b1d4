"""The daemon's latency, CPU, launch time and memory, with a 1080p screen being captured. Needs Xvfb."""

import subprocess
import sys
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil
import pylsl

from benchmarks.comparison import Comparison
from benchmarks.x_server import XServer

BARE = [sys.executable, str(Path(__file__).with_name("bare.py"))]
LAUNCH_TIMEOUT_S = 300
SETTLING_S = 1.0
MEMORY_LIMIT_MB = 300

Command = Callable[[str, str], list[str]]  # from the tracker's name and its own


class Costs(NamedTuple):
    median_ms: float
    p99_ms: float
    cpu_percent: float
    memory_mb: float


def _unique(prefix: str) -> str:
    return f"{prefix}-{uuid.uuid4().hex[:8]}"


def _daemon(eye: str, name: str) -> list[str]:
    return [sys.executable, "-m", "livepupil", "run", "--eye", eye, "--light", "screen", "--name", name]


def _relay(eye: str, name: str) -> list[str]:
    return [*BARE, "relay", eye, f"{name}_pupil"]


@contextmanager
def _running(command: list[str]) -> Iterator[psutil.Process]:
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            yield psutil.Process(process.pid)
        finally:
            process.kill()


def _find(name: str) -> pylsl.StreamInfo:
    if not (found := pylsl.resolve_byprop("name", name, timeout=LAUNCH_TIMEOUT_S)):
        raise SystemExit(f"The stream {name} did not appear.")
    return found[0]


@contextmanager
def _tracker(rate_hz: int) -> Iterator[str]:
    eye = _unique("eye")
    with _running([*BARE, "tracker", eye, str(rate_hz)]):
        _find(eye)
        yield eye


def _latencies_s(inlet: pylsl.StreamInlet, seconds: float) -> list[float]:
    latencies_s, end_s = [], pylsl.local_clock() + seconds
    while pylsl.local_clock() < end_s:
        _, stamp = inlet.pull_sample(LAUNCH_TIMEOUT_S)
        latencies_s.append(pylsl.local_clock() - stamp)
    return latencies_s


def _run_once(command: Command, eye: str, seconds: float) -> Costs:
    name = _unique("bench")
    with _running(command(eye, name)) as process:
        inlet = pylsl.StreamInlet(_find(f"{name}_pupil"), max_chunklen=1, recover=False)
        inlet.pull_sample(LAUNCH_TIMEOUT_S)
        _latencies_s(inlet, SETTLING_S)
        process.cpu_percent()
        median_s, p99_s = np.percentile(_latencies_s(inlet, seconds), [50, 99])
        return Costs(1000 * median_s, 1000 * p99_s, process.cpu_percent(), process.memory_info().rss / 1e6)


def _side_by_side(rate_hz: int, rounds: int, seconds: float) -> list[Costs]:
    """The daemon's costs and the relay's: medians of rounds in which they take turns."""
    with _tracker(rate_hz) as eye:
        runs = [[_run_once(command, eye, seconds) for command in (_daemon, _relay)] for _ in range(rounds)]
    return [Costs(*costs) for costs in np.median(runs, axis=0).tolist()]


def _launch_s(eye: str) -> float:
    """Until the daemon says that it has its first sample. A reader would add its own search, in steps of 0.5 s."""
    started_s = time.perf_counter()
    with subprocess.Popen(_daemon(eye, _unique("bench")), stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if line.startswith("tracker_found"))
        process.kill()
        return time.perf_counter() - started_s


def _import_s() -> float:
    started_s = time.perf_counter()
    subprocess.run([sys.executable, "-c", "import numba, pylsl"], check=True)
    return time.perf_counter() - started_s


def measure(quick: bool) -> Iterator[Comparison]:
    rounds, seconds = (1, 4.0) if quick else (3, 8.0)
    with XServer():
        with _tracker(120) as eye:
            _launch_s(eye)  # fills the kernel cache
            launch_s, import_s = np.median([(_launch_s(eye), _import_s()) for _ in range(5)], axis=0).tolist()
        for rate_hz in (60, 600, 2000):
            ours, bare = _side_by_side(rate_hz, rounds, seconds)
            work, baseline = f"Eye sample in to out, {rate_hz} Hz, 1080p capture", "bare relay, same capture"
            yield Comparison(f"{work}: median", baseline, ours.median_ms, bare.median_ms, "ms", 1.5)
            yield Comparison(f"{work}: p99", baseline, ours.p99_ms, bare.p99_ms, "ms", 2)
        ours, bare = _side_by_side(120, rounds, seconds)
    work = "Daemon CPU, 1080p at 60 frames/s, 120 Hz tracker"
    yield Comparison(work, "bare grab loop and relay", ours.cpu_percent, bare.cpu_percent, "% of a core", 2)
    yield Comparison("Launch to first sample", "importing numba and pylsl", launch_s, import_s, "s", 3)
    yield Comparison("Daemon memory", "the limit", ours.memory_mb, MEMORY_LIMIT_MB, "MB", 1)
