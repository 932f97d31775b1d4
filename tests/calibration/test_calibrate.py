import shutil
import subprocess
import time

import mss
import numpy as np
import pylsl
import pytest

from livepupil.calibration.slides import SLIDES
from livepupil.calibration.verdict import check_coverage, keep_if_good
from livepupil.errors import LivepupilError
from livepupil.models.person import Person
from livepupil.signals import PUPIL_LEFT, Light
from livepupil.simulation.participant import Participant, joined
from livepupil.simulation.scene import GameScene
from tests.daemon.harness import EyeSender, tobii_values
from tests.support import LIVEPUPIL, assert_refused, livepupil, require, wait_until


def person(variance_explained):
    fields = {"model": "combined", "unit": "mm", "device": "test", "parameters": {"gain": 0}, "covariance": [[1]]}
    return Person(learned_s=60, variance_explained=variance_explained, **fields)


def calibration(eye, path):
    command = [*LIVEPUPIL, "calibrate", "--eye", eye.name, "--person", path, "--seconds", "15"]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def seen_cd_m2(screen):
    codes = np.asarray(screen.grab(screen.monitors[1]))[10::20, 10::20, 1]
    return (0.2 + 200 * (codes / 255) ** 2.2).astype(np.float32)


def test_a_simulated_participant_who_sees_the_real_window_is_calibrated(xvfb, tmp_path):
    participant = Participant(gaze=lambda time_s: np.full((len(time_s), 2), 0.5), arousal=np.zeros_like)
    levels, start_s = set(), pylsl.local_clock()
    with EyeSender(rate_hz=None) as eye, mss.MSS() as screen, calibration(eye, tmp_path / "p.json") as process:
        while process.poll() is None:
            time.sleep(0.03)
            grid, now_s = seen_cd_m2(screen), pylsl.local_clock() - start_s
            levels.add(float(grid[0, 0]))
            eyes = participant.watch(Light(np.array([now_s]), grid[None]), now_s).eyes
            eye.push(start_s + eyes[:, 0], tobii_values(eyes[:, PUPIL_LEFT]))
        said = process.stdout.read()
    assert process.returncode == 0, said
    assert "Good calibration" in said
    assert len(levels) >= 5
    assert Person.load(tmp_path / "p.json").variance_explained > 0.8


def test_escape_stops_it_and_leaves_the_file_alone(xvfb, tmp_path):
    require(shutil.which("xdotool"), "xdotool is not installed")
    person(0.9).save(path := tmp_path / "p.json")
    with EyeSender() as eye, mss.MSS() as screen, calibration(eye, path) as process:
        wait_until(lambda: seen_cd_m2(screen).min() > 1, 120)
        subprocess.run(["xdotool", "mousemove", "50", "50", "key", "Escape"], check=True)
        assert "was stopped" in process.communicate(timeout=30)[0]
    assert process.returncode == 1
    assert Person.load(path) == person(0.9)


def test_a_file_that_is_not_a_person_file_is_refused_before_the_start(tmp_path):
    (path := tmp_path / "notes.txt").write_text("notes")
    assert_refused(livepupil("calibrate", "--person", path), "not a sound person file")
    assert path.read_text() == "notes"


@pytest.mark.parametrize(
    ("old", "new", "kept"),
    [(0.95, 0.85, 0.85), (0.65, 0.7, 0.7), (0.9, 0.7, 0.9), (None, 0.7, None), (0.9, 0.2, 0.9), (0.1, 0.2, 0.1)],
)
def test_a_bad_calibration_does_not_replace_a_good_file(tmp_path, old, new, kept):
    person(old).save(path := tmp_path / "p.json")
    if new == kept:
        assert "Saved" in keep_if_good(person(new), path)
    else:
        with pytest.raises(LivepupilError, match="try again"):
            keep_if_good(person(new), path)
    assert Person.load(path).variance_explained == kept


def test_a_tracker_that_falls_silent_is_noticed():
    eyes = joined(Participant().watch_scene(GameScene().whole_field, 60)).eyes
    check_coverage(eyes, 60)
    with pytest.raises(LivepupilError, match="seen only"):
        check_coverage(eyes[: len(eyes) // 2], 60)


def test_the_slides_last_a_minute_and_never_flicker():
    assert sum(slide.seconds for slide in SLIDES) == pytest.approx(60, abs=1)
    assert min(slide.seconds for slide in SLIDES) >= 1
