"""A tracker's faults, one after another, on one real daemon over real LSL."""

import signal
import subprocess
import sys
from contextlib import contextmanager

import numpy as np
import pytest
from pylsl import local_clock

from livepupil.signals import CORRECTED, FEEDBACK_CHANNELS, PUPIL, QUALITY, TIME
from tests.daemon.harness import Daemon, EyeSender, LightSender, tobii_values, unique
from tests.sources.trackers import sender_process
from tests.sources.trackers.sender_process import true_pupil_mm
from tests.support import ROOT

FEEDBACK_QUALITY = 1 + FEEDBACK_CHANNELS.index("quality")


@contextmanager
def daemon_for(eye_name):
    with LightSender() as light, Daemon("--eye", eye_name, "--light", f"lsl:{light.name}", "--baseline-s", 1) as daemon:
        yield daemon


def wait_for_recovery(daemon):
    daemon.wait_for_event("baseline_ready")
    daemon.wait_for_samples(20, after_s=local_clock(), good=True)


def assert_nothing_wrong_was_good(daemon, tolerance_mm):
    rows = daemon.pupil()
    good = rows[rows[:, QUALITY] > 0]
    assert (np.diff(rows[:, TIME]) >= 0).all()
    assert np.isfinite(good[:, CORRECTED]).all()
    np.testing.assert_allclose(good[:, PUPIL], true_pupil_mm(good[:, TIME]), atol=tolerance_mm, rtol=0)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot freeze a process with a signal")
def test_a_tracker_that_is_killed_restarted_or_frozen():
    name = unique("eye")
    with daemon_for(name) as daemon:
        for source_id, rate_hz in [("first", 120), ("first", 120), ("changed", 600), ("", 30), ("", 120)]:
            started_s = local_clock()
            with subprocess.Popen(sender_process.command(name, source_id, rate_hz), cwd=ROOT) as sender:
                try:
                    assert daemon.wait_for_event("tracker_found", started_s).details["source_id"] == source_id
                    wait_for_recovery(daemon)
                    if source_id == "changed":
                        freeze_and_thaw(daemon, sender)
                finally:
                    killed_s = local_clock()
                    sender.kill()
            daemon.wait_for_event("tracker_lost", killed_s)
        assert not daemon.events("clock_step")
        assert_nothing_wrong_was_good(daemon, 0.005)
        daemon.assert_learning_was_kept()


def freeze_and_thaw(daemon, sender):
    frozen_s = local_clock()
    sender.send_signal(signal.SIGSTOP)
    lost = daemon.wait_for_event("tracker_lost", frozen_s)
    assert lost.details["cause"] == "silent"
    daemon.wait_until(lambda: daemon.arousal()[-1, TIME] > lost.time_s + 1.5)
    assert daemon.arousal()[-1, FEEDBACK_QUALITY] == 0
    sender.send_signal(signal.SIGCONT)
    daemon.wait_for_event("tracker_found", lost.time_s)
    wait_for_recovery(daemon)


class FaultySender(EyeSender):
    """`spoil(times, values)` gives the chunks to push in place of a sound one."""

    def __init__(self, name):
        self.mend()
        super().__init__(name, values=lambda time_s: tobii_values(true_pupil_mm(time_s)))

    def mend(self):
        self.spoil = lambda time_s, values: [(time_s, values)]

    def push(self, time_s, values):
        for chunk in self.spoil(time_s, values):
            super().push(*chunk)


@pytest.fixture
def faulty():
    name = unique("eye")
    with daemon_for(name) as daemon, FaultySender(name) as eye:  # in this order, so that every event is read
        wait_for_recovery(daemon)
        yield eye, daemon


def in_batches(size, order=slice(None)):
    waiting = []

    def spoil(time_s, values):
        waiting.append((time_s, values))
        return [waiting.pop(0) for _ in range(size)][order] if len(waiting) == size else []

    return spoil


def test_faults_of_timing(faulty):
    eye, daemon = faulty
    for step_s in (40, 0, -74_000, 1.7e9, 0):
        stepped_s = local_clock()
        eye.spoil = lambda time_s, values, step_s=step_s: [(time_s + step_s, values)]
        assert daemon.wait_for_event("clock_step", stepped_s).details["shift_s"] == pytest.approx(-step_s, abs=0.25)
        wait_for_recovery(daemon)

    for spoil in (lambda *chunk: [chunk, chunk], in_batches(2, order=slice(None, None, -1))):
        eye.spoil = spoil
        daemon.wait_for_event("samples_dropped", local_clock() + 0.2)
        wait_for_recovery(daemon)

    eye.spoil, bursts_s = in_batches(60), local_clock()
    published_s = daemon.wait_for_samples(150, after_s=bursts_s + 0.1)[:, TIME]
    assert list(published_s) == [time_s for time_s in eye.times if published_s[0] <= time_s <= published_s[-1]]
    eye.mend()
    wait_for_recovery(daemon)
    assert_nothing_wrong_was_good(daemon, 0.1)
    daemon.assert_learning_was_kept()


def test_faults_of_value(faulty):
    eye, daemon = faulty

    def rows_while_sending(values, count=20):
        eye.values = values
        return daemon.wait_for_samples(count, after_s=local_clock() + 0.02)

    sound = eye.values
    for absurd_mm in (np.nan, np.inf, -np.inf, -1, 0, 0.01, 500, 3e38):
        rows = rows_while_sending(lambda time_s, mm=absurd_mm: tobii_values(np.full(len(time_s), mm)))
        assert np.isnan(rows[:, PUPIL]).all()
        assert not rows[:, QUALITY].any()
    for far in (np.nan, np.inf, -32768, 2.9, 3e38):
        rows_while_sending(lambda time_s, far=far: tobii_values(true_pupil_mm(time_s), far, -far))
    assert np.isfinite(daemon.pupil()[-10:, CORRECTED]).all()
    assert_nothing_wrong_was_good(daemon, 0.005)

    eye.values = lambda time_s: tobii_values(np.full(len(time_s), 4.0))
    flat_s = daemon.wait_for_event("pupil_flat").time_s
    assert not daemon.wait_for_samples(20, after_s=flat_s + 0.1)[:, QUALITY].any()
    eye.values = sound
    wait_for_recovery(daemon)
    daemon.assert_learning_was_kept()


def test_a_minute_with_closed_eyes():
    """The minute comes as a backlog, so the test need not wait for it."""
    with EyeSender(rate_hz=None) as eye, Daemon("--eye", eye.name, "--light", "none") as daemon:
        daemon.wait_until(eye.outlet.have_consumers)
        since_s = np.arange(0, 140, 1 / 60)
        time_s, closed = local_clock() - 80 + since_s, (since_s >= 15) & (since_s < 75)
        values, count = tobii_values(np.where(closed, np.nan, true_pupil_mm(time_s))), 80 * 60

        def backlog_is_back():  # a backlog is told from another clock only when it reaches the present
            eye.push_due(time_s, values, local_clock())
            return len(daemon.pupil()) >= count

        daemon.wait_until(backlog_is_back)
        rows = daemon.pupil()[:count]
        np.testing.assert_array_equal(rows[:, TIME], time_s[:count])
        assert not rows[closed[:count], QUALITY].any()
        assert rows[78 * 60 :, QUALITY].min() > 0.5
        assert_nothing_wrong_was_good(daemon, 0.005)
