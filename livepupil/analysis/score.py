"""How much of a pupil a prediction accounts for."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from livepupil.analysis.statistics import change, correlation
from livepupil.signals import Floats

FAST_SPAN_S = 0.48


class Score(NamedTuple):
    """Of one person's predictions, with each recording's mean taken out of both pupil and prediction."""

    variance_removed: float
    fast_variance_removed: float  # of half-second changes, where light matters most and slow arousal least
    r: float
    rmse: float  # in standard deviations of the pupil
    samples: int


def score_predictions(pupils: Sequence[Floats], predictions: Sequence[Floats]) -> Score:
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
