"""Open-DPSM's ladder of ever richer models, continued with the engine's, all scored on the same held-out data."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from livepupil.analysis.evaluate import engine
from livepupil.analysis.fit.dpsm import MAPS
from livepupil.analysis.folds import held_out_predictions
from livepupil.analysis.study.trial import Trial
from livepupil.settings import Settings
from livepupil.signals import Floats

POLYNOMIAL_DEGREE = 5

Rung = Callable[[Sequence[Trial]], list[Floats]]


def rungs(settings: Settings) -> dict[str, Rung]:
    def engine_with(model: str) -> Rung:
        return partial(engine.held_out, settings.model_copy(update={"model": model}))

    return {
        "Polynomial": _polynomial,
        "Korn & Bach": partial(MAPS["uniform"].held_out, only_increases=True),
        "Contrast response": MAPS["uniform"].held_out,
        "Regional weights": MAPS["screen"].held_out,
        "Gaze-contingent": MAPS["grid"].held_out,
        "Polar map": MAPS["polar"].held_out,
        "Steady state": engine_with("steady"),
        "Pamplona": engine_with("pamplona"),
        "Combined": engine_with("combined"),
    }


def _polynomial(trials: Sequence[Trial]) -> list[Floats]:
    """One quintic of the time since each recording began: what a model earns without knowing the light."""

    def learn(pupils: list[Floats], wanted: list[int]) -> list[Floats]:
        shown = [(np.flatnonzero(np.isfinite(pupil)), pupil) for pupil in pupils if np.isfinite(pupil).any()]
        times = np.concatenate([rows for rows, _ in shown])
        sizes = np.concatenate([pupil[rows] - pupil[rows].mean() for rows, pupil in shown])
        curve = np.polynomial.Polynomial.fit(times, sizes, POLYNOMIAL_DEGREE)
        return [curve(np.arange(len(pupils[index])).clip(*curve.domain)) for index in wanted]

    return held_out_predictions([trial.pupil for trial in trials], learn)
