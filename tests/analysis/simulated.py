"""Simulated recordings for the tests of the analysis."""

import csv
from functools import cache
from pathlib import Path

import av
import numpy as np
import typer
from typer.testing import CliRunner

from livepupil.analysis.study.trial import extract_trial
from livepupil.settings import Settings
from livepupil.signals import PUPIL_LEFT, TIME
from livepupil.simulation.behaviour import RandomArousal, RoamingGaze
from livepupil.simulation.participant import EYE_FORMAT, Participant, joined
from livepupil.simulation.scene import GameScene
from tests.sources.light.videos import write_video

SETTINGS = Settings()
FRAME_RATE_HZ = 25


@cache
def watched(film, person=0, seconds=45, whole_field=False):
    scene, seed = GameScene(film), 100 * person + film
    participant = Participant(person, 60, gaze=RoamingGaze(seed), arousal=RandomArousal(seed))
    shown = scene.whole_field if whole_field else scene
    return joined(participant.watch_scene(shown, seconds, frame_rate_hz=FRAME_RATE_HZ))


@cache
def trial(film, **options):
    run = watched(film, **options)
    return extract_trial(f"film{film}", SETTINGS, EYE_FORMAT, run.eyes, [run.light])


def smooth_noise(random, count, width=25):
    return np.convolve(random.normal(size=count + width - 1), np.hanning(width), "valid") / np.sqrt(width * 3 / 8)


def run_command(command, *arguments):
    """In this process, so that a LivepupilError is raised; returns what the user was told."""
    app = typer.Typer()
    app.command()(command)
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def write_csv(path, header, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows] if header else rows)
    return path


def read_csv(path):
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def write_recording(stem, run, light=None):
    """STEM.eye.csv, with STEM.light.csv beside it."""
    light = light or run.light
    write_csv(Path(f"{stem}.light.csv"), ["time_s", "luminance_cd_m2"], np.column_stack([light.time_s, light.cd_m2]))
    return write_csv(Path(f"{stem}.eye.csv"), ["time_s", "pupil_mm"], run.eyes[:, [TIME, PUPIL_LEFT]])


def write_study(folder, people=("p1", "p2"), films=2):
    """In Open-DPSM's layout: no header, and gaze in pixels."""
    (folder / "Input/Movies").mkdir(parents=True)
    for film in range(films):
        codes = np.uint8(255 * (watched(film).light.cd_m2 / SETTINGS.white) ** (1 / SETTINGS.gamma))
        write_video(folder / f"Input/Movies/{film}.mp4", (av.VideoFrame.from_ndarray(each, "gray") for each in codes))
        for number, person in enumerate(people):
            rows = watched(film, number).eyes[:, : PUPIL_LEFT + 1] * [1, 1920, 1080, 1]
            write_csv(folder / f"Input/Eyetracking/{person}/{film}.csv", None, rows)
    return [folder, "--pupil-unit", "mm", "--screen-pixels", "1920x1080"]
