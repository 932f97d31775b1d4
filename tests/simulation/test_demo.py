import os
import re
import signal
import subprocess
import sys
from contextlib import closing

import numpy as np
import psutil
import pytest

from livepupil.settings import Settings
from livepupil.signals import GAZE_X, PUPIL_RIGHT
from livepupil.simulation.participant import Participant, joined
from livepupil.simulation.scene import GameScene
from livepupil.sources.trackers.live import open_tracker
from tests.daemon.harness import Reader, find_streams, unique
from tests.support import LIVEPUPIL, ROOT, assert_refused, livepupil, wait_until


def test_the_installed_wheel_runs_the_demo_outside_the_checkout(tmp_path):
    def python(*arguments, **options):
        result = subprocess.run([sys.executable, *arguments], cwd=tmp_path, capture_output=True, text=True, **options)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    python("-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT)
    (wheel,) = tmp_path.glob("*.whl")
    python("-m", "pip", "install", "--no-index", "--no-deps", "--no-compile", "--target", "site", wheel)
    # A new installation compiles every kernel, as on a user's first run; unoptimised, that is quicker.
    installed = os.environ | {"PYTHONPATH": str(tmp_path / "site"), "NUMBA_CACHE_DIR": str(tmp_path), "NUMBA_OPT": "0"}
    folder = python("-c", "from livepupil.descriptions import DEVICES_FOLDER as f; print(f)", env=installed)
    assert folder.startswith(str(tmp_path / "site" / "livepupil"))

    said = python("-m", "livepupil", "demo", "--seconds", "15", env=installed)
    raw_mm, corrected_mm = np.array(re.findall(r"error (\S+) mm", said), float).reshape(2, 2)
    assert "Simulated" in said
    assert "Try a longer run" in said
    assert (corrected_mm < 0.75 * raw_mm).all()


@pytest.mark.skipif(os.name == "nt", reason="sends POSIX signals")
def test_ctrl_c_ends_the_demo_and_its_children(xvfb):
    name = unique("demo")
    command = [*LIVEPUPIL, "demo", "--monitor", "--network", "--name", name]
    with subprocess.Popen(command, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True) as demo:
        try:
            pupil = Reader(*find_streams([f"{name}_pupil"]))
            wait_until(lambda: len(pupil.rows()), 200)
            children = psutil.Process(demo.pid).children()
        finally:
            demo.send_signal(signal.SIGINT)
        assert "Traceback" not in demo.communicate(timeout=30)[1]
    assert demo.returncode == 0
    assert len(children) == 2
    assert not any(child.is_running() for child in children)


def test_the_demo_passes_on_why_its_daemon_ended():
    assert_refused(livepupil("demo", "--network", "--name", "two words"), "cannot be used")


def test_the_simulator_refuses_a_name_that_would_break_the_command_it_prints():
    assert_refused(livepupil("simulate", "--name", "a; b"), "cannot be used")


def test_the_simulator_is_recognised_and_sends_the_seeded_participant_with_the_truth():
    name = unique("simulated")
    expected = joined(Participant(5, 250).watch_scene(GameScene(5), 60))
    with subprocess.Popen([*LIVEPUPIL, "simulate", "--name", name, "--seed", "5", "--rate", "250"]) as process:
        try:
            truth = Reader(*find_streams([f"{name}_truth"]))
            with closing(open_tracker(f"{name}_gaze", Settings())) as tracker:
                chunks = []
                wait_until(lambda: chunks.append(tracker.pull(0.1)) or sum(map(len, chunks)) > 200)
        finally:
            process.terminate()
    eyes, true = np.concatenate(chunks), truth.rows()
    first = np.abs(expected.arousal_mm - true[0, 1]) + np.abs(expected.light_mm - true[0, 2])
    samples = first.argmin() + np.round((eyes[:, 0] - true[0, 0]) * 250).astype(int)
    measured = slice(GAZE_X, PUPIL_RIGHT + 1)
    np.testing.assert_allclose(eyes[:, measured], expected.eyes[samples, measured], atol=1e-5)
    assert (tracker.format.unit, tracker.gaze_on) == ("mm", "screen")
