"""Faults of the daemon itself, its consumers and its disk."""

import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
import pylsl
import pytest
import pyxdf

from livepupil.daemon.person_file import PersonFile
from livepupil.errors import LivepupilError
from livepupil.models.person import Person
from livepupil.outputs.streams import EVENTS_STREAM
from livepupil.settings import Settings
from livepupil.signals import FEEDBACK_CHANNELS, LIGHT_CHANNELS
from livepupil.sources.files.replay import open_replay
from livepupil.sources.files.xdf import XdfFile
from tests.daemon.harness import Daemon, EyeSender, LightSender, blinking_lamp, unique
from tests.support import LIVEPUPIL, ROOT, assert_refused, livepupil, require, wait_until

FEEDBACK_QUALITY, AGE = (1 + FEEDBACK_CHANNELS.index(name) for name in ("quality", "age_s"))
STALE = 1 + LIGHT_CHANNELS.index("stale_s")
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs SIGSTOP")

STALLING_CONSUMER = """
import os, signal, sys, pylsl
inlets = [pylsl.StreamInlet(info) for info in pylsl.resolve_streams(1.5) if info.name().startswith(sys.argv[1])]
for inlet in inlets:
    inlet.open_stream()
print(len(inlets), flush=True)
os.kill(os.getpid(), signal.SIGSTOP)
"""


def pause(daemon, seconds):
    daemon.signal(signal.SIGSTOP)
    time.sleep(seconds)
    resumed_s = pylsl.local_clock()
    daemon.signal(signal.SIGCONT)
    return resumed_s


def assert_known_light_is_true(steps):
    known = steps[(steps[:, STALE] == 0) & (np.abs(steps[:, 0] % 1 - 0.5) < 0.2)]  # the lamp changes on the second
    np.testing.assert_array_equal(known[:, 1:2], blinking_lamp(known[:, 0]))


@posix_only
def test_paused_then_killed_then_restarted(tmp_path):
    recording = tmp_path / "killed.xdf"
    with EyeSender(rate_hz=600) as eye, LightSender(declared_hz=60) as light:
        sources = ["--eye", eye.name, "--light", f"lsl:{light.name}"]
        with Daemon(*sources, "--record", recording, "--baseline-s", 1) as daemon:
            daemon.wait_for_samples(900, good=True)
            daemon.send("before the pause")
            daemon.wait_for_event("marker")
            resumed_s = pause(daemon, 10)
            assert daemon.wait_for_event("daemon_stalled", after_s=resumed_s).details["seconds"] >= 10
            daemon.wait_for_samples(600, after_s=resumed_s, good=True)
            daemon.send("baseline_reset")
            daemon.wait_for_event("baseline_ready", after_s=resumed_s)

            live, sent, feedback = daemon.pupil(), np.array(eye.times), daemon.arousal()
            np.testing.assert_array_equal(live[:, 0], sent[sent >= live[0, 0]][: len(live)])
            assert not (feedback[feedback[:, FEEDBACK_QUALITY] > 0, AGE] > 1).any()
            assert_known_light_is_true(daemon.light())
            assert psutil.Process(daemon.process.pid).memory_info().rss < 300e6

            killed_s = pylsl.local_clock()
            daemon.process.kill()
            daemon.process.wait()
            with Daemon(*sources, name=daemon.name) as restarted:
                daemon.process = restarted.process  # the readers of the first run go on
                daemon.wait_for_samples(after_s=killed_s + 0.5)

    replay = open_replay(XdfFile(recording), Settings())
    rows = np.concatenate(list(replay.rows()))
    assert rows[-1, 0] > killed_s - 1
    both = rows[(rows[:, 0] >= live[0, 0]) & (rows[:, 0] <= live[-1, 0])]
    np.testing.assert_allclose(both[:-30], live[: len(both) - 30], rtol=0, atol=1e-9)


@posix_only
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_stopping_a_first_launch_stops_its_compiler(tmp_path, stop):
    command = [*LIVEPUPIL, "run", "--name", unique("daemon"), "--eye", "absent", "--light", "none"]
    with psutil.Popen(command, env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}, stderr=subprocess.PIPE) as daemon:
        try:
            assert b"Compiling" in daemon.stderr.readline()
            (compiler,) = wait_until(daemon.children)
        finally:
            daemon.send_signal(stop)
        assert b"Traceback" not in daemon.stderr.read()
    with suppress(psutil.NoSuchProcess):
        wait_until(lambda: compiler.status() == psutil.STATUS_ZOMBIE)
    assert not list(tmp_path.rglob("stepping*.nbc"))


@posix_only
def test_a_stalled_consumer_holds_up_neither_the_data_nor_the_exit():
    with EyeSender() as eye, Daemon("--eye", eye.name, "--light", "none") as daemon:
        command = [sys.executable, "-c", STALLING_CONSUMER, daemon.name]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as consumer:
            try:
                assert consumer.stdout.readline() == "5\n"
                for _ in range(200):  # more than the sockets hold, so that liblsl's thread for that consumer blocks
                    daemon.send("x" * 60_000)
                daemon.wait_until(lambda: len(daemon.readers[EVENTS_STREAM].read()[0]) >= 200)
                daemon.wait_for_samples(60, after_s=pylsl.local_clock())
                assert daemon.stop() == 0
            finally:
                consumer.kill()


def test_a_person_file_has_one_holder_until_new_person(tmp_path):
    person = tmp_path / "person.json"
    with EyeSender() as eye, LightSender() as light:
        sources = ["--eye", eye.name, "--light", f"lsl:{light.name}"]
        with Daemon(*sources, "--person", person) as daemon:
            assert_refused(livepupil("run", *sources, "--name", daemon.name), "already running", "--name")
            with pytest.raises(LivepupilError, match="Another daemon"):
                PersonFile(tmp_path / ".." / tmp_path.name / person.name)
            daemon.wait_for_samples(360, good=True)
            daemon.send("new_person")
            arrived_s = daemon.wait_for_event("new_person").time_s
            daemon.wait_until(person.exists)
            saved = person.read_bytes()
            assert Person.load(person).learned_s > 0
            daemon.wait_for_samples(120, after_s=arrived_s)
            PersonFile(person).close()
            assert daemon.stop() == 0
            assert daemon.states()[-1]["settings"]["person"] is None
    assert person.read_bytes() == saved


def test_a_full_disk_and_a_read_only_install(tmp_path):
    require(sys.platform == "linux" and os.geteuid() == 0 and shutil.which("unshare"), "needs root, to mount")
    mounts = 'mount -t tmpfs -o size=200k tmpfs "$1" && mount -o bind,ro "$2" "$2" && shift 2 && exec "$@"'
    prefix = ["unshare", "--mount", "sh", "-c", mounts, "sh", tmp_path, ROOT / "livepupil"]
    recording = tmp_path / "full.xdf"
    with (
        EyeSender(rate_hz=600) as eye,
        Daemon("--eye", eye.name, "--light", "none", "--record", recording, prefix=prefix) as daemon,
    ):
        daemon.wait_until(lambda: any(state["health"]["recording"] == "failed" for state in daemon.states()))
        daemon.wait_for_samples(60, after_s=pylsl.local_clock())
        assert "No space left" in daemon.states()[-1]["health"]["warnings"][-1]
        left = Path(shutil.copy(f"/proc/{daemon.process.pid}/root{recording}", tmp_path))
        daemon.wait_until(lambda: "No space left" in daemon.output())
        assert daemon.stop() == 1
    assert not XdfFile(left).cut_off
    assert len(pyxdf.load_xdf(left)[0]) >= 5
