"""The pupil's average course after light changes and after markers, before and after correction."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.signal import find_peaks

from livepupil.analysis.statistics import CHANGE_SPAN_S, RATE_HZ, change, fill_gaps, samples
from livepupil.analysis.study.annotations import Mark
from livepupil.signals import Floats

# Open-DPSM's rules for event-related responses.
MIN_CHANGE_CD_M2 = 3.0
MIN_GAP_S = 1.0
BASELINE_S = 0.25
LENGTH_S = 3.0

MIN_GOOD_SHARE = 0.7
MIN_EVENTS = 3
MAX_LABELS = 100
SINCE_S = np.arange(samples(LENGTH_S)) / RATE_HZ


class LockedResponse(NamedTuple):
    """The mean over events and its standard error, each as rows for the raw and the corrected pupil."""

    events: int
    mean: Floats
    error: Floats

    @property
    def peaks(self) -> Floats:
        """How far the raw and the corrected mean move."""
        return abs(self.mean).max(axis=1)


def light_changes(cd_m2: Floats) -> dict[str, np.ndarray]:
    """The samples at which the light steps up, and down. Of steps close together only the largest counts."""
    steps = change(cd_m2, CHANGE_SPAN_S)
    peaks, _ = find_peaks(abs(steps), height=MIN_CHANGE_CD_M2, distance=samples(MIN_GAP_S))
    return {"Brighter": peaks[steps[peaks] > 0], "Darker": peaks[steps[peaks] < 0]}


def marker_onsets(marks: Sequence[Mark], time_s: Floats) -> dict[str, np.ndarray]:
    """The samples at which each of the commonest labels occurs. Trackers' logs hold thousands that occur once."""
    times_s: dict[str, list[float]] = defaultdict(list)
    for mark in marks:
        times_s[mark.label].append(mark.time_s)
    commonest = sorted(times_s, key=lambda label: -len(times_s[label]))[:MAX_LABELS]
    return {
        label: np.round((np.array(times_s[label]) - time_s[0]).clip(-1, 1e9) * RATE_HZ).astype(int)
        for label in commonest
    }


def epochs(raw: Floats, corrected: Floats, onsets: np.ndarray) -> Floats:
    """The usable stretches as (event, raw or corrected, time), each less its start, in percent of the median pupil."""
    onsets = onsets[(onsets >= 0) & (onsets + len(SINCE_S) <= len(raw))]
    rows = onsets[:, None] + np.arange(len(SINCE_S))
    rows = rows[np.isfinite(raw[rows]).mean(axis=1) >= MIN_GOOD_SHARE]
    cut = np.stack([fill_gaps(raw)[rows], fill_gaps(corrected)[rows]], axis=1) * 100 / np.nanmedian(raw)
    return cut - cut[:, :, : samples(BASELINE_S)].mean(axis=2, keepdims=True)


def average(parts: Sequence[Floats]) -> LockedResponse | None:
    """None when there are too few events to average."""
    cut = np.concatenate(parts)
    if len(cut) < MIN_EVENTS:
        return None
    return LockedResponse(len(cut), cut.mean(axis=0), cut.std(axis=0, ddof=1) / np.sqrt(len(cut)))
