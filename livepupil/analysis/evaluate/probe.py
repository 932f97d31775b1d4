"""A learned probe: how much do 2 s of one signal say about the peak of another in the same 2 s?

Fanourakis & Chanel train a small convolutional network. Here the convolutions are random and only the last layer is
trained, by ridge regression, so there is one exact answer and leaving out each of many people costs little.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from livepupil.analysis.folds import FOLDS, UnsupportedError
from livepupil.analysis.statistics import concordance, fill_gaps, samples, z_score
from livepupil.signals import Floats

WINDOW_S = 2.0
MIN_HOP_S = 0.4  # windows overlap, which makes the probe far keener on a few minutes of data
ENOUGH_WINDOWS = 600  # a person with more data gets less overlap
MIN_GOOD_SHARE = 0.7
MIN_TOTAL_S, MIN_EACH_S = 30, 8
SHIFTS = 100
FILTER_WIDTHS_S = (0.2, 0.4, 0.8, 1.6)
FILTERS_PER_WIDTH = 8
PENALTY = 30.0


class ProbeScore(NamedTuple):
    by_person: dict[str, float]  # CCC on held-out windows
    chance: float  # what the median stays below, 19 times in 20, when the target is shifted in time

    @property
    def median(self) -> float:
        return float(np.median(list(self.by_person.values())))


def cut_windows(signals: Sequence[Floats], targets: Sequence[Floats]) -> tuple[Floats, Floats]:
    """One person's recordings as z-scored windows of the signal, and the target's peak in each."""
    good = sum(np.isfinite(signal).sum() for signal in signals)
    hop = np.clip(good // ENOUGH_WINDOWS, samples(MIN_HOP_S), samples(WINDOW_S))

    def cut(trace: Floats) -> Floats:
        return sliding_window_view(trace, samples(WINDOW_S))[::hop]

    peaks = np.concatenate([cut(target).max(axis=1) for target in targets])
    good_share = np.concatenate([np.isfinite(cut(signal)).mean(axis=1) for signal in signals])
    windows = np.concatenate([cut(fill_gaps(signal)) for signal in signals])
    usable = (good_share >= MIN_GOOD_SHARE) & np.isfinite(peaks)
    if usable.sum() < MIN_EACH_S / MIN_HOP_S or np.ptp(peaks[usable]) < 1e-6:
        return windows[:0], peaks[:0]
    return z_score(windows[usable]), z_score(peaks[usable])


def probe(people: dict[str, tuple[Floats, Floats]]) -> ProbeScore:
    """Score each person's `cut_windows` with a probe trained on the others, or on other blocks of a lone person."""
    people = {name: pair for name, pair in people.items() if len(pair[1])}
    if sum(len(peaks) for _, peaks in people.values()) < MIN_TOTAL_S / MIN_HOP_S:
        raise UnsupportedError(f"it needs {MIN_TOTAL_S} s of good data over which the target varies")
    random = np.random.default_rng(0)
    features = _standardised(np.concatenate([_features(windows) for windows, _ in people.values()]))
    targets = np.concatenate([_with_shifted_copies(peaks, random) for _, peaks in people.values()])
    persons = np.split(np.arange(len(targets)), np.cumsum([len(peaks) for _, peaks in people.values()])[:-1])
    if len(persons) > 1:
        estimates = _held_out_ridge(features, targets, persons, guard=0)
    else:
        blocks = np.array_split(persons[0], FOLDS)
        estimates = _held_out_ridge(features, targets, blocks, guard=round(WINDOW_S / MIN_HOP_S))
    scores = np.array([concordance(targets[rows], estimates[rows]) for rows in persons])
    chance = np.quantile(np.median(scores[:, 1:], axis=0), 0.95)
    return ProbeScore(dict(zip(people, scores[:, 0].tolist(), strict=True)), float(chance))


def _with_shifted_copies(peaks: Floats, random: np.random.Generator) -> Floats:
    """Rotated copies keep the target's slow course but cut its tie to the signal."""
    margin = max(len(peaks) // 10, round(WINDOW_S / MIN_HOP_S))
    shifts = [0, *random.integers(margin, len(peaks) - margin, SHIFTS, endpoint=True)]
    return np.column_stack([np.roll(peaks, shift) for shift in shifts])


def _features(windows: Floats) -> Floats:
    random = np.random.default_rng(0)
    columns = [windows.mean(axis=1), windows.min(axis=1), windows.max(axis=1)]
    for width in map(samples, FILTER_WIDTHS_S):
        filters = random.normal(size=(width, FILTERS_PER_WIDTH)).cumsum(axis=0)  # smooth, like the pupil
        filtered = sliding_window_view(windows, width, axis=1) @ (filters - filters.mean(axis=0))
        columns += [filtered.max(axis=1), filtered.min(axis=1), filtered.mean(axis=1), abs(filtered).mean(axis=1)]
    return np.column_stack(columns)


def _standardised(features: Floats) -> Floats:
    # Squashing keeps one missed blink from outweighing everything else.
    features = np.arcsinh((features - features.mean(axis=0)) / features.std(axis=0).clip(1e-9))
    return features - features.mean(axis=0)


def _held_out_ridge(features: Floats, targets: Floats, groups: Sequence[np.ndarray], guard: int) -> Floats:
    """Estimate each run of rows from all the rows that lie more than `guard` outside it."""
    normal, moments = features.T @ features + PENALTY * np.eye(features.shape[1]), features.T @ targets
    estimates = np.empty_like(targets)
    for rows in groups:
        hidden = slice(max(rows[0] - guard, 0), rows[-1] + 1 + guard)
        x, y = features[hidden], targets[hidden]
        estimates[rows] = features[rows] @ np.linalg.solve(normal - x.T @ x, moments - x.T @ y)
    return estimates
