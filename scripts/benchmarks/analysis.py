"""The response fit beside Nelder-Mead, and `fit`, `evaluate` and `predict` at the usual size and ten times that."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import av
import numpy as np
from scipy.optimize import minimize
from threadpoolctl import threadpool_limits

from benchmarks.comparison import Comparison
from livepupil.analysis.fit.dpsm import MAPS
from livepupil.analysis.fit.responses import HIGHEST, LOWEST, START, Objective, fit_responses
from livepupil.analysis.study.trial import extract_trial
from livepupil.settings import Settings
from livepupil.signals import PUPIL_LEFT
from livepupil.simulation.behaviour import RandomArousal, RoamingGaze
from livepupil.simulation.participant import EYE_FORMAT, Chunk, Participant, joined
from livepupil.simulation.scene import GameScene

FILM_S, FRAME_RATE_HZ, EYE_RATE_HZ = 60, 25, 500  # as in Open-DPSM's study, which showed each person 20 films
ENLARGEMENT = 5  # of the simulated scene, to 320 x 180; `frames` measures the cost of large pictures
SETTINGS = Settings()


def measure(quick: bool) -> Iterator[Comparison]:
    films = [_watched(seed) for seed in range(2 if quick else 20)]
    with threadpool_limits(1):
        yield from _beside_nelder_mead(films)
    with tempfile.TemporaryDirectory() as folder:
        yield from _commands(Path(folder), films[:4])


def _watched(seed: int) -> Chunk:
    person = Participant(0, EYE_RATE_HZ, gaze=RoamingGaze(seed), arousal=RandomArousal(seed))
    return joined(person.watch_scene(GameScene(seed), FILM_S, frame_rate_hz=FRAME_RATE_HZ))


def _beside_nelder_mead(films: Sequence[Chunk]) -> Iterator[Comparison]:
    """Both start from the paper's response functions; the simplex also gets weights of the right size."""
    trials = [extract_trial("film", SETTINGS, EYE_FORMAT, film.eyes, [film.light]) for film in films]
    objective = Objective([MAPS["grid"].events(trial) for trial in trials], [trial.pupil for trial in trials])
    weights = fit_responses(objective).weights  # also compiles

    def cost(values: np.ndarray) -> float:
        residuals = objective.residuals_at(values[: len(START)], values[len(START) :] * weights.mean())
        return residuals @ residuals

    start, bounds = [*START, *np.ones(len(weights))], [*zip(LOWEST, HIGHEST, strict=True), *[(0, None)] * len(weights)]
    began_s = time.process_time()
    ours = fit_responses(objective)
    between_s = time.process_time()
    theirs = minimize(cost, start, method="Nelder-Mead", bounds=bounds)
    ended_s = time.process_time()
    work, baseline = (
        f"Fit of two responses and six weights to {len(films)} films",
        "SciPy's Nelder-Mead, same objective",
    )
    yield Comparison(work, baseline, between_s - began_s, ended_s - between_s, "s", 0.1)
    yield Comparison(f"{work}: error left", baseline, ours.cost, theirs.fun, "mm²", 1.0)


def _commands(folder: Path, films: Sequence[Chunk]) -> Iterator[Comparison]:
    usual, large = folder / "usual", folder / "large"
    _write_study(usual, films, repeats=1)
    _write_study(large, films, repeats=10)
    commands = {
        f"`fit`, one person's {len(films)} films": lambda study: ["fit", study],
        f"`evaluate`, one person's {len(films)} films": lambda study: ["evaluate", study, "-o", study / "report.html"],
        "`predict`, a film": lambda study: ["predict", study / "Input/Movies/0.mp4", "-o", study / "predicted.csv"],
    }
    for work, arguments in commands.items():
        _, usual_s, large_s = (_livepupil_s(arguments(study)) for study in (usual, usual, large))  # the first compiles
        yield Comparison(f"{work} of 10 minutes", "the same of 1 minute", large_s, usual_s, "s", 10)


def _livepupil_s(arguments: Sequence[object]) -> float:
    began_s = time.perf_counter()
    subprocess.run([sys.executable, "-m", "livepupil", *map(str, arguments)], check=True, capture_output=True)
    return time.perf_counter() - began_s


def _write_study(study: Path, films: Sequence[Chunk], repeats: int) -> None:
    movies, person = study / "Input/Movies", study / "Input/Eyetracking/person"
    movies.mkdir(parents=True)
    person.mkdir(parents=True)
    for number, film in enumerate(films):
        eyes = np.vstack([film.eyes[:, : PUPIL_LEFT + 1] + [turn * FILM_S, 0, 0, 0] for turn in range(repeats)])
        np.savetxt(person / f"{number}.csv", eyes, "%.5f", ",", header="time_s,gaze_x,gaze_y,pupil_mm", comments="")
        codes = np.uint8(255 * (film.light.cd_m2 / SETTINGS.white) ** (1 / SETTINGS.gamma))
        pictures = codes.repeat(ENLARGEMENT, axis=1).repeat(ENLARGEMENT, axis=2)
        with av.open(str(movies / f"{number}.mp4"), "w") as container:
            stream = container.add_stream("libx264", FRAME_RATE_HZ, {"preset": "ultrafast"})
            stream.height, stream.width = pictures.shape[1:]
            for picture in [*pictures] * repeats:
                container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "gray")))
            container.mux(stream.encode())
