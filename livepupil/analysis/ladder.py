"""Open-DPSM's ladder of ever richer models, continued with the engine's, all scored on the same held-out data."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from livepupil.analysis import engine
from livepupil.analysis.dpsm import MAPS
from livepupil.analysis.folds import held_out_predictions
from livepupil.analysis.statistics import change, correlation
from livepupil.analysis.trial import Trial
from livepupil.settings import Settings
from livepupil.signals import Floats

POLYNOMIAL_DEGREE = 5
FAST_SPAN_S = 0.48

Rung = Callable[[Sequence[Trial]], list[Floats]]


class Score(NamedTuple):
    """Of one person's predictions, with each recording's mean taken out of both pupil and prediction."""

    variance_removed: float
    fast_variance_removed: float  # of half-second changes, where light matters most and slow arousal least
    r: float
    rmse: float  # in standard deviations of the pupil
    samples: int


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


def score(pupils: Sequence[Floats], predictions: Sequence[Floats]) -> Score:
    pupil, predicted = _centred(pupils, predictions)
    fast_pupil, fast_predicted = _centred(*([change(x, FAST_SPAN_S) for x in each] for each in (pupils, predictions)))
    left = _share_left(pupil, predicted)
    fast_left = _share_left(fast_pupil, fast_predicted)
    return Score(1 - left, 1 - fast_left, correlation(pupil, predicted), left**0.5, len(pupil))


def _share_left(pupil: Floats, predicted: Floats) -> float:
    return float(np.var(pupil - predicted) / np.var(pupil))


def _centred(pupils: Sequence[Floats], predictions: Sequence[Floats]) -> Floats:
    pairs = [np.stack(pair)[:, np.isfinite(pair[0])] for pair in zip(pupils, predictions, strict=True)]
    return np.hstack([pair - pair.mean(axis=1, keepdims=True) for pair in pairs if pair.size])


def _polynomial(trials: Sequence[Trial]) -> list[Floats]:
    """One quintic of the time since each recording began: what a model earns without knowing the light."""

    def learn(pupils: list[Floats], wanted: list[int]) -> list[Floats]:
        shown = [(np.flatnonzero(np.isfinite(pupil)), pupil) for pupil in pupils if np.isfinite(pupil).any()]
        times = np.concatenate([rows for rows, _ in shown])
        sizes = np.concatenate([pupil[rows] - pupil[rows].mean() for rows, pupil in shown])
        curve = np.polynomial.Polynomial.fit(times, sizes, POLYNOMIAL_DEGREE)
        return [curve(np.arange(len(pupils[index])).clip(*curve.domain)) for index in wanted]

    return held_out_predictions([trial.pupil for trial in trials], learn)
