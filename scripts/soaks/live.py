"""The real daemon at 1200 Hz with capture and recording, while one fault follows another in random order."""

import random
import signal
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import psutil
from benchmarks.x_server import XServer
from pylsl import local_clock

from livepupil.outputs.streams import PUPIL_STREAM
from livepupil.settings import Settings
from livepupil.signals import CORRECTED, QUALITY, Floats
from livepupil.sources.files.replay import MATCHES_LIVE, open_replay
from livepupil.sources.files.xdf import XdfFile
from tests.daemon.harness import Daemon, EyeSender

RATE_HZ = 1200
RECOVERY_S = 3.0
Distortion = Callable[[Floats, Floats], tuple[Floats, Floats]]


class FaultyTracker(EyeSender):
    """It sends only while it has a consumer, so every sample that it counts has gone to the daemon."""

    def __init__(self, name: str | None = None) -> None:
        self.sent, self.clock_error_s = 0, 0.0
        self.distort: Distortion | None = None
        super().__init__(name, RATE_HZ)

    def push(self, time_s: Floats, values: Floats) -> None:
        if distort := self.distort:
            time_s, values = distort(time_s, values)
        if self.outlet.have_consumers():
            self.outlet.push_chunk(values, (time_s + self.clock_error_s).tolist())
            self.sent += len(time_s)


class Rig:
    def __init__(self, daemon: Daemon, tracker: FaultyTracker, screen: XServer, seed: int) -> None:
        self.daemon, self.tracker, self.screen, self.random = daemon, tracker, screen, random.Random(seed)
        self.sent_before = self.received = self.wrong = 0
        self.newest_good_s = -np.inf

    def read(self) -> None:
        rows = self.daemon.pupil()
        reader = self.daemon.readers[PUPIL_STREAM]
        reader.times, reader.values = [], []  # half an hour of them would fill the memory
        good = rows[rows[:, QUALITY] > 0]
        self.received += len(rows)
        self.wrong += np.count_nonzero(~(np.abs(good[:, CORRECTED] - 4) < 4))
        self.newest_good_s = good[:, 0].max(initial=self.newest_good_s)

    def unaccounted(self) -> int:
        self.read()
        return self.sent_before + self.tracker.sent - self.received - self.dropped()

    def dropped(self) -> int:
        return sum(event.details["count"] for event in self.daemon.events("samples_dropped"))

    def wait(self, longest_s: float) -> None:
        time.sleep(self.random.uniform(0.2, 1) * longest_s)

    def recovery_s(self) -> float:
        ended_s = local_clock()
        self.daemon.wait_until(lambda: self.read() or self.newest_good_s > ended_s)
        return local_clock() - ended_s

    def distort(self, distortion: Distortion) -> None:
        self.tracker.distort = distortion
        self.wait(2)
        self.tracker.distort = None

    def duplicates(self) -> None:
        self.distort(lambda time_s, values: (time_s.repeat(2), values.repeat(2, axis=0)))

    def reordering(self) -> None:
        self.distort(lambda time_s, values: (time_s[::-1], values[::-1]))

    def absurd_values(self) -> None:
        absurd = self.random.choice([np.nan, np.inf, -3.0, 1e30])
        self.distort(lambda time_s, values: (time_s, np.full_like(values, absurd)))

    def clock_step(self) -> None:
        self.tracker.clock_error_s += self.random.choice([-74_000, -5, 5, 3600])

    def frozen_tracker(self) -> None:
        self.tracker.paused = True
        self.wait(3)
        self.tracker.paused = False

    def restarted_tracker(self) -> None:
        self.tracker.paused = True
        self.daemon.wait_until(lambda: not self.unaccounted())  # LSL loses what is in flight when an outlet closes
        self.tracker.stop()
        self.sent_before += self.tracker.sent
        self.tracker = FaultyTracker(self.tracker.name)

    def restarted_screen(self) -> None:
        self.screen.stop()
        self.wait(1)
        self.screen.start()

    def paused_daemon(self) -> None:
        self.daemon.signal(signal.SIGSTOP)
        self.wait(10)
        self.daemon.signal(signal.SIGCONT)


FAULTS = [
    Rig.duplicates,
    Rig.reordering,
    Rig.absurd_values,
    Rig.clock_step,
    Rig.frozen_tracker,
    Rig.restarted_tracker,
    Rig.restarted_screen,
    Rig.paused_daemon,
]


def _suffer(rig: Rig, minutes: float) -> Iterator[tuple[bool, str]]:
    process, end_s = psutil.Process(rig.daemon.process.pid), local_clock() + 60 * minutes
    troubles_s, recoveries, memory_mb = [], [], []
    rig.recovery_s()
    while not recoveries or local_clock() < end_s:
        fault, began_s = rig.random.choice(FAULTS), local_clock()
        fault(rig)
        recoveries.append((rig.recovery_s(), fault.__name__))
        troubles_s.append((began_s, local_clock() + RECOVERY_S))
        rig.wait(min(20.0, 10 * minutes))
        memory_mb.append(process.memory_info().rss / 1e6)
    rig.tracker.paused = True
    deadline_s = local_clock() + 10
    while rig.unaccounted() and local_clock() < deadline_s:
        time.sleep(0.1)

    sent, (slowest_s, slowest) = rig.sent_before + rig.tracker.sent, max(recoveries)
    yield not rig.unaccounted(), f"{sent} samples in, {rig.received} out, {rig.dropped()} counted as dropped"
    drops_s = [event.time_s for event in rig.daemon.events("samples_dropped")]
    needless = sum(not any(start < time_s < end for start, end in troubles_s) for time_s in drops_s)
    yield (
        not needless,
        f"{len(recoveries)} faults; {needless} drops without one; slowest recovery {slowest_s:.1f} s ({slowest})",
    )
    yield not rig.wrong, f"{rig.wrong} impossible values were published as good"
    early_mb, late_mb = memory_mb[len(memory_mb) // 4], memory_mb[-1]
    yield late_mb < min(300, early_mb + 20), f"memory went from {early_mb:.0f} to {late_mb:.0f} MB"
    yield rig.daemon.stop() == 0, "the daemon was stopped"


def soak(minutes: float, seed: int) -> Iterator[tuple[bool, str]]:
    with XServer() as screen, tempfile.TemporaryDirectory() as folder:
        tracker = FaultyTracker()
        tracker.paused = True
        recording = Path(folder) / "soak.xdf"
        with Daemon("--eye", tracker.name, "--light", "screen", "--record", recording) as daemon:
            tracker.paused = False
            yield from _suffer(Rig(daemon, tracker, screen, seed), minutes)
        replay = open_replay(XdfFile(recording), Settings())
        replayed = sum(map(len, replay.rows()))
        yield replay.notes == [MATCHES_LIVE], f"{replayed} samples were replayed. {' '.join(replay.notes)}"
