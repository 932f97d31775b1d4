"""Cross-validation within one person: by whole recordings, or by blocks of time when there is only one."""

from collections.abc import Callable, Sequence

import numpy as np

from livepupil.analysis.statistics import samples
from livepupil.errors import LivepupilError
from livepupil.signals import Floats

FOLDS = 5
MIN_BLOCKED_S = 20.0
GUARD_S = 2.0  # the pupil changes slowly, so samples next to a held-out block would give it away

# Given each recording's pupil with NaN wherever it may not look, and the indices of some recordings, predicts those.
Learner = Callable[[list[Floats], list[int]], Sequence[Floats]]


class UnsupportedError(LivepupilError):
    """The recordings cannot support a step of the analysis. The message completes "Left out because ..."."""


def held_out_predictions(pupils: Sequence[Floats], learner: Learner) -> list[Floats]:
    """A prediction for every sample of every recording, by a model that has not seen that sample."""
    if len(pupils) == 1:
        return [_by_blocks(pupils[0], learner)]
    predictions: dict[int, Floats] = {}
    for fold in range(min(FOLDS, len(pupils))):
        held_out = list(range(fold, len(pupils), FOLDS))
        training = [pupil + np.nan if index in held_out else pupil for index, pupil in enumerate(pupils)]
        predictions.update(zip(held_out, learner(training, held_out), strict=True))
    return [predictions[index] for index in range(len(pupils))]


def _by_blocks(pupil: Floats, learner: Learner) -> Floats:
    if np.isfinite(pupil).sum() < samples(MIN_BLOCKED_S):
        raise UnsupportedError(f"a lone recording needs {MIN_BLOCKED_S:g} s of good data to be split into blocks")
    starts = [block[0] for block in np.array_split(np.flatnonzero(np.isfinite(pupil)), FOLDS)[1:]]
    prediction = np.empty(len(pupil))
    for start, end in zip([0, *starts], [*starts, len(pupil)], strict=True):
        training = pupil.copy()
        training[max(start - samples(GUARD_S), 0) : end + samples(GUARD_S)] = np.nan
        (predicted,) = learner([training], [0])
        prediction[start:end] = predicted[start:end] + np.nanmean(training - predicted)
    return prediction
