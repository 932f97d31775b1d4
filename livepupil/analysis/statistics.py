"""Measures of agreement, and small operations on traces in which NaN means lost."""

import numpy as np

from livepupil.signals import Floats

RATE_HZ = 25  # of every trace that is fitted or scored: the frame rate of Open-DPSM's films
CHANGE_SPAN_S = 0.08  # over which a change of light is measured: two such frames


def samples(duration_s: float) -> int:
    return round(duration_s * RATE_HZ)


def z_score(trace: Floats) -> Floats:
    return (trace - np.nanmean(trace)) / (np.nanstd(trace) or 1.0)


def fill_gaps(trace: Floats) -> Floats:
    known = np.flatnonzero(np.isfinite(trace))
    return np.interp(np.arange(len(trace)), known, trace[known])


def change(trace: Floats, span_s: float) -> Floats:
    """Each row minus the row `span_s` earlier; the trace is taken to have been steady before it began."""
    earlier = (np.arange(len(trace)) - samples(span_s)).clip(0)
    return trace - trace[earlier]


def correlation(a: Floats, b: Floats) -> float:
    return float(np.mean(z_score(a) * z_score(b)))


def concordance(truth: Floats, estimate: Floats) -> Floats:
    """Lin's concordance correlation coefficient (CCC) of each column: 1 only if the values agree, not just covary."""
    covariance = np.mean((truth - truth.mean(0)) * (estimate - estimate.mean(0)), axis=0)
    spread = truth.var(0) + estimate.var(0) + (truth.mean(0) - estimate.mean(0)) ** 2
    return 2 * covariance / np.maximum(spread, np.finfo(float).tiny)


def information_criterion(rmse: float, count: int, parameters: int) -> float:
    """The Bayesian information criterion (BIC) for `count` independent Gaussian errors."""
    return float(2 * count * np.log(rmse) + parameters * np.log(count))
