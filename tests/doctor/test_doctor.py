import re
import socket
from dataclasses import replace

import numpy as np
import pytest

from livepupil.doctor import findings
from livepupil.doctor.probe import Probe
from livepupil.lsl.discovery import Sighting
from livepupil.settings import Settings
from tests.daemon.harness import EyeSender, LightSender
from tests.sources.trackers.layouts import LAYOUTS
from tests.support import assert_refused, livepupil


def test_a_sound_set_up_is_listed_and_passes(tmp_path):
    picture = tmp_path / "seen.png"
    with EyeSender(name="[bold]Tobii", rate_hz=120) as eye, LightSender() as light:
        result = livepupil("doctor", "--light", f"lsl:{light.name}", "--picture", picture, "--seconds", 1)
    print(result.stdout, result.stderr)
    address = re.escape(f"{eye.name}@{socket.gethostname()}")
    real_hz = re.search(rf"{address} +Gaze +6 +600 +(\d+) +\d+ +tobii-pro-app", result.stdout)[1]
    assert int(real_hz) == pytest.approx(120, rel=0.5)
    assert re.search(f"{light.name}.* light", result.stdout)
    assert "It declares 600 Hz" in result.stdout
    assert picture.read_bytes().startswith(b"\x89PNG")
    problems = [line for line in result.stdout.splitlines() if line.startswith("problem")]
    assert all("late" in line for line in problems)  # as it may truly be, on a busy computer
    assert result.returncode == bool(problems)
    assert_refused(livepupil("doctor", "--picture", picture), "new file")


def test_no_tracker_and_a_black_screen_are_both_reported(xvfb):
    result = livepupil("doctor")
    print(result.stdout, result.stderr)
    assert result.returncode == 1
    assert re.search(r"problem No eye tracker yet.*\n(.*\n)*problem .*black", result.stdout)


WAVE = 4 + 0.1 * np.sin(np.arange(100))
SOUND = {"layout": "App-TobiiPro", "rate_hz": 600, "age_s": 0.01, "gaze": 0.5, "pupil": WAVE}


@pytest.mark.parametrize(
    ("change", "advice"),
    [
        ({}, None),
        ({"age_s": None}, "sends nothing"),
        ({"age_s": -1.7e9}, "off the LSL clock"),
        ({"age_s": 0.8}, "0.80 s late"),
        ({"rate_hz": 5}, "20 Hz or more"),
        ({"rate_hz": 9000}, "limit is 5000"),
        ({"pupil": WAVE * np.nan}, "Only 0% of the samples"),
        ({"pupil": WAVE * 0 + 2}, "always 2"),
        ({"pupil": WAVE * 100}, "--pupil-unit"),
        ({"gaze": 960}, "0% of the gaze"),
        ({"layout": "EyeLink"}, "--screen-pixels"),
        ({"layout": "Vive MIT"}, "--headset"),
    ],
)
def test_each_fault_gets_its_own_advice(change, advice):
    case = SOUND | change
    layout, gaze = LAYOUTS[case["layout"]], np.full(100, case["gaze"])
    stream = replace(layout.description(), source_id="under-test")
    values = layout.values(gaze, gaze, case["pupil"], case["pupil"])
    probe = Probe(stream, None, case["rate_hz"], case["age_s"], np.arange(100.0), values)
    found = findings.examine_tracker("under-test", [Sighting(stream, None)], [probe], 1, Settings())
    problems = [finding.text for finding in found if finding.level == "problem"]
    assert len(problems) == (advice is not None)
    assert all(advice in problem for problem in problems)
