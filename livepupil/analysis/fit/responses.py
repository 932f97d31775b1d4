"""Fit Open-DPSM's two response functions, its contrast weight and its regional weights by least squares.

    pupil = offset - Σ weight · (luminance response * luminance + contrast weight · contrast response * contrast)

The regional weights enter linearly, so they are solved exactly at every step (variable projection), and Gauss-Newton
has five numbers to search for however many regions there are.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares, nnls

from livepupil.analysis.statistics import RATE_HZ
from livepupil.models.convolution import respond
from livepupil.signals import Floats

DELAY_S = 0.2
SLOPE_STEP = 1e-6


class Response(NamedTuple):
    """A gamma density. The Erlang function is the same curve, with n = shape - 1 and its peak at n · scale."""

    shape: float
    scale_s: float

    @property
    def n(self) -> float:
        return self.shape - 1

    @property
    def peak_s(self) -> float:
        return self.n * self.scale_s

    def to(self, events: Floats) -> Floats:
        """The constriction that each column of `events` causes."""
        return respond(events, self.shape, self.scale_s, DELAY_S, RATE_HZ)


class Events(NamedTuple):
    """What drives the pupil, as (time, regional weight): cd/m², and the size of its change in cd/m² a second."""

    luminance: Floats
    contrast: Floats


class Dynamics(NamedTuple):
    luminance: Response
    contrast: Response
    contrast_weight_s: float

    @classmethod
    def at(cls, point: Floats) -> "Dynamics":
        """The search runs over the logarithms of each response's shape and mean, which barely interact."""
        shape, mean_s, contrast_shape, contrast_mean_s = np.exp(point[:4])
        return cls(
            Response(shape, mean_s / shape), Response(contrast_shape, contrast_mean_s / contrast_shape), point[4]
        )

    def parts(self, events: Events) -> tuple[Floats, Floats]:
        """The change of the pupil that luminance causes, and that contrast causes."""
        return -self.luminance.to(events.luminance), -self.contrast_weight_s * self.contrast.to(events.contrast)


START = np.array([*np.log([14.7, 0.30, 4.0, 0.71]), 0.3])  # the paper's response functions
LOWEST = np.array([*np.log([1.1, 0.06, 1.1, 0.06]), 0.0])
HIGHEST = np.array([*np.log([50, 1.5, 50, 1.5]), 10.0])


@dataclass(frozen=True)
class ResponseFit:
    dynamics: Dynamics
    weights: Floats  # pupil units per cd/m²
    cost: float  # the sum of squares that was minimised

    def parts(self, events: Events) -> tuple[Floats, Floats]:
        luminance, contrast = self.dynamics.parts(_weighted(events, self.weights))
        return luminance[:, 0], contrast[:, 0]

    def predict(self, events: Events) -> Floats:
        return np.add(*self.parts(events))


class Objective:
    """The residuals of several recordings, each with its own offset. NaN marks pupil samples that are not fitted.

    The recordings are convolved end to end, so each pupil must be NaN for as long as a response lasts at its start.
    The pull of the weights towards their mean is as strong as `regularisation_s` seconds of data.
    """

    def __init__(self, events: Sequence[Events], pupils: Sequence[Floats], regularisation_s: float = 0.0) -> None:
        self.events = Events(*(np.concatenate(kind) for kind in zip(*events, strict=True)))
        pupil = np.concatenate(pupils)
        self._rows = np.flatnonzero(np.isfinite(pupil))
        self._counts = np.array([count for each in pupils if (count := np.isfinite(each).sum())])
        self._pupil = self.centred(pupil[:, None])[:, 0]
        regions = self.events.luminance.shape[1]
        pull = np.sqrt(regularisation_s * RATE_HZ) * self.centred(self.events.luminance).sum(axis=1).std()
        self.penalty = pull * (np.eye(regions) - 1 / regions)

    def centred(self, columns: Floats) -> Floats:
        """The fitted rows, less each recording's mean."""
        fitted = columns.take(self._rows, axis=0)
        means = np.add.reduceat(fitted, self._counts.cumsum() - self._counts) / self._counts[:, None]
        return fitted - means.repeat(self._counts, axis=0)

    def design(self, point: Floats, events: Events) -> Floats:
        return self.centred(np.add(*Dynamics.at(point).parts(events)))

    def residuals(self, predicted: Floats, weights: Floats) -> Floats:
        return np.concatenate([predicted - self._pupil, self.penalty @ weights])

    def residuals_at(self, point: Floats, weights: Floats) -> Floats:
        return self.residuals(self.design(point, _weighted(self.events, weights))[:, 0], weights)

    def best_weights(self, design: Floats) -> tuple[Floats, Floats]:
        """The best weights that are not negative, since light only constricts, and their normal matrix."""
        normal = design.T @ design + self.penalty.T @ self.penalty
        normal += np.eye(len(normal)) * (1e-10 * normal.trace() + 1e-30)  # for regions that always change together
        root = np.linalg.cholesky(normal)
        return nnls(root.T, np.linalg.solve(root, design.T @ self._pupil))[0], normal


class _Projection:
    """The objective as a function of the dynamics alone. `slopes` is for the point that `residuals` last saw."""

    def __init__(self, objective: Objective) -> None:
        self._objective = objective

    def residuals(self, point: Floats) -> Floats:
        self._design = self._objective.design(point, self._objective.events)
        self.weights, self._normal = self._objective.best_weights(self._design)
        return self._objective.residuals(self._design @ self.weights, self.weights)

    def slopes(self, point: Floats) -> Floats:
        """Kaufman's Jacobian: the slopes at fixed weights, less what a change of weights would make up for."""
        slopes = self._objective.centred(_slopes(point, _weighted(self._objective.events, self.weights)))
        free = self.weights > 0
        made_up = np.zeros((len(free), len(point)))
        made_up[free] = np.linalg.solve(self._normal[np.ix_(free, free)], (self._design.T @ slopes)[free])
        return np.concatenate([slopes - self._design @ made_up, -self._objective.penalty @ made_up])


def fit_responses(objective: Objective) -> ResponseFit:
    projection = _Projection(objective)
    best = least_squares(projection.residuals, START, projection.slopes, (LOWEST, HIGHEST), ftol=1e-7, max_nfev=60)
    residuals = projection.residuals(best.x)
    return ResponseFit(Dynamics.at(best.x), projection.weights, float(residuals @ residuals))


def _weighted(events: Events, weights: Floats) -> Events:
    return Events(events.luminance @ weights[:, None], events.contrast @ weights[:, None])


def _slopes(point: Floats, events: Events) -> Floats:
    """How the prediction from one column of events changes with each number of the point."""
    here, *moved = map(Dynamics.at, [point, *(point + SLOPE_STEP * np.eye(len(point))[:4])])
    luminance, contrast = here.luminance.to(events.luminance), here.contrast.to(events.contrast)
    differences = [
        *(luminance - there.luminance.to(events.luminance) for there in moved[:2]),
        *(here.contrast_weight_s * (contrast - there.contrast.to(events.contrast)) for there in moved[2:]),
    ]
    return np.hstack([np.hstack(differences) / SLOPE_STEP, -contrast])
