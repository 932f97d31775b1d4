"""`livepupil correct` on tables: an hour, ten hours and a few seconds, each as a whole process."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
import psutil

from benchmarks.comparison import Comparison

EYE_RATE_HZ, LIGHT_RATE_HZ = 500, 60
PIECE_S = 10


class Cost(NamedTuple):
    seconds: float
    peak_mb: float


def write_recording(folder: Path, seconds: int) -> list[str]:
    """A pupil that follows a changing light, with noise, blinks and a roaming gaze. Returns the arguments."""
    eye_path, light_path = folder / "eye.csv", folder / "light.csv"
    random = np.random.default_rng(0)

    def log_light(time_s: np.ndarray) -> np.ndarray:
        return np.sin(np.floor(time_s / 3) ** 2) + 0.2 * np.sin(5 * time_s)

    with eye_path.open("wb") as eye_file, light_path.open("wb") as light_file:
        for start_s in range(0, seconds, PIECE_S):
            time_s = start_s + np.arange(PIECE_S * EYE_RATE_HZ) / EYE_RATE_HZ
            pupil = 4 - 0.5 * np.mean([log_light(time_s - lag) for lag in (0.3, 0.5, 0.7, 0.9, 1.1)], axis=0)
            pupil = np.where(time_s % 5 > 4.85, np.nan, pupil + random.normal(0, 0.01, len(time_s)))
            gaze = {"gaze_x": 0.5 + 0.3 * np.sin(time_s), "gaze_y": 0.5 + 0.3 * np.cos(0.7 * time_s)}
            eye = pl.DataFrame({"time_s": time_s, **gaze, "pupil_mm": pupil}).fill_nan(None)
            eye.write_csv(eye_file, include_header=not start_s, float_precision=5)
            time_s = start_s + np.arange(PIECE_S * LIGHT_RATE_HZ) / LIGHT_RATE_HZ
            light = pl.DataFrame({"time_s": time_s, "luminance_cd_m2": 20 * 10 ** log_light(time_s)})
            light.write_csv(light_file, include_header=not start_s, float_precision=5)
    return [str(eye_path), "--light", str(light_path), "-o", str(folder / "out.csv")]


def run(*arguments: str) -> Cost:
    start, peak = time.perf_counter(), 0
    with psutil.Popen([sys.executable, *arguments], stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.01)
        if process.returncode:
            raise RuntimeError(process.stderr.read())
    return Cost(time.perf_counter() - start, peak / 1e6)


def correct(seconds: int, repeats: int) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        arguments = write_recording(Path(folder), seconds)
        return min(run("-m", "livepupil", "correct", *arguments) for _ in range(repeats))


def measure(quick: bool) -> Iterator[Comparison]:
    small = correct(PIECE_S, repeats=3)  # the first run may compile
    imports = min(run("-c", "import numba, polars") for _ in range(3))
    yield Comparison("correct, 10 s at 500 Hz", "importing numba and polars", small.seconds, imports.seconds, "s", None)
    hour = correct(3600, repeats=1 if quick else 3)
    yield Comparison("correct, an hour at 500 Hz with a light CSV", "real time", hour.seconds, 3600, "s", 1 / 500)
    if not quick:
        ten = correct(36000, repeats=1)
        yield Comparison("correct, ten hours: time", "one hour", ten.seconds, hour.seconds, "s", 10)
        yield Comparison("correct, ten hours: peak memory", "one hour", ten.peak_mb, hour.peak_mb, "MB", 1.1)
