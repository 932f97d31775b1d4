"""Fit a person's parameters to whole recordings at once, by Gauss-Newton."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from livepupil.compiled import Record, kernel
from livepupil.models import predictor
from livepupil.models.learning import UPDATE_S, UPDATE_STEPS
from livepupil.models.parameters import MAX_LEARNED
from livepupil.signals import REGIONS, Floats, Luminances

ITERATIONS, DAMPING, MAX_STEP_SPREADS = 12, 0.8, 3.0
PRIOR_WIDTH, PRIOR_FREEDOM = 0.8, 2.0  # a Student's t, in spreads between people
# Three views of the error are made small; each counts as one independent value in so many seconds.
CHANGE_EVERY_S, LEVEL_EVERY_S, FLOOR_EVERY_S = 1.5, 4.0, 0.45
CHANGE_UPDATES, LEVEL_WINDOW_S = 5, 120.0
FLOOR_SOFTNESS_SD = 0.3
SMALLEST_SD = 0.01


class Trace(NamedTuple):
    light: Luminances  # a row for each step, which starts with the regions
    gaze_moved: NDArray[np.bool_]
    pupil: Floats  # at each update; NaN where it must not be used


@kernel
def _respond(predictors: Record, values: Floats, regions: Luminances, gaze_moved: Record, responses: Floats) -> None:
    """At each update: the response, then its slope in each parameter."""
    model, light = predictors[0], np.empty(REGIONS)
    predictor.use_values(model, values)
    for step in range(len(regions)):
        for region in range(REGIONS):
            light[region] = regions[step, region]
        predictor.see(model, light, gaze_moved[step], step == 0)
        if step % UPDATE_STEPS == 0:
            row = responses[step // UPDATE_STEPS]
            row[0] = predictor.response(model, predictor.PERSON)[0]
            predictor.sensitivities(model, row[0], row[1:])


def _errors(fresh_predictor: Record, values: Floats, trace: Trace) -> Floats:
    """At each update: what the model leaves of the pupil, as a share of its size, then the model's slopes."""
    responses, known = np.empty((len(trace.pupil), 1 + MAX_LEARNED)), np.isfinite(trace.pupil)
    _respond(np.array([fresh_predictor]), values, trace.light, trace.gaze_moved, responses)
    predicted = np.exp(responses[:, 0])
    predicted /= predicted[known].mean()
    slopes = predicted[:, None] * (responses[:, 1:] - predicted[known] @ responses[known, 1:] / known.sum())
    return np.column_stack([trace.pupil / trace.pupil[known].mean() - predicted, slopes])


def _weighted_views(errors: Floats) -> Iterator[tuple[Floats, Floats]]:
    """Quick changes; the level about its local mean; and the floor of that level, which dilations leave alone."""
    known = np.isfinite(errors[:, 0])
    changes, level = errors[CHANGE_UPDATES:] - errors[:-CHANGE_UPDATES], errors - _local_mean(errors, known * 1.0)
    change_variance, variance = (np.nansum(each[:, 0] ** 2) / known.sum() + SMALLEST_SD**2 for each in (changes, level))
    yield changes, np.isfinite(changes[:, 0]) * UPDATE_S / CHANGE_EVERY_S / change_variance
    yield level, known * UPDATE_S / LEVEL_EVERY_S / variance
    for _ in range(3):
        weights = known / (1 + np.fmax(level[:, 0], 0) ** 2 / (FLOOR_SOFTNESS_SD**2 * variance))
        level = errors - _local_mean(errors, weights)
    yield level, weights * UPDATE_S / FLOOR_EVERY_S / variance


def _local_mean(columns: Floats, weights: Floats) -> Floats:
    totals = np.cumsum(np.column_stack([weights, np.nan_to_num(columns) * weights[:, None]]), axis=0)
    totals = np.vstack([0 * totals[0], totals])
    places, half = np.arange(len(columns)), round(LEVEL_WINDOW_S / UPDATE_S / 2)
    sums = totals[np.minimum(places + half + 1, len(columns))] - totals[np.maximum(places - half, 0)]
    return sums[:, 1:] / np.maximum(sums[:, :1], 1e-9)


def fit_parameters(fresh_predictor: Record, learner: Record, traces: Sequence[Trace]) -> tuple[Floats, Floats]:
    """The estimates and their covariance, around what `learner` knew of the person at its start."""
    free = np.flatnonzero(learner["spread"])
    prior, spread = learner["first_mean"][free], learner["spread"][free]
    precision = np.linalg.inv(PRIOR_WIDTH**2 * learner["first_covariance"][np.ix_(free, free)])
    lowest, highest = learner["bounds"][:, free]
    values, traces = learner["first_mean"].copy(), [trace for trace in traces if np.isfinite(trace.pupil).any()]
    for _ in range(ITERATIONS):
        products = np.zeros((1 + MAX_LEARNED, 1 + MAX_LEARNED))
        for trace in traces:
            for rows, weights in _weighted_views(_errors(fresh_predictor, values, trace)):
                rows = np.nan_to_num(rows)
                products += rows.T * weights @ rows
        information, pull = products[1:, 1:], products[1:, 0]
        offset = values[free] - prior
        loosened = np.sqrt((PRIOR_FREEDOM + 1) / (PRIOR_FREEDOM + (offset / spread / PRIOR_WIDTH) ** 2))
        restraint = precision * np.outer(loosened, loosened)
        information, pull = information[np.ix_(free, free)] + restraint, pull[free] - restraint @ offset
        movable = ~((values[free] <= lowest) & (pull < 0) | (values[free] >= highest) & (pull > 0))
        step = np.zeros(len(free))
        step[movable] = DAMPING * np.linalg.solve(information[np.ix_(movable, movable)], pull[movable])
        step /= max(1, abs(step / spread).max() / MAX_STEP_SPREADS)
        values[free] = np.clip(values[free] + step, lowest, highest)
    return values[free], np.linalg.inv(information).astype(float)
