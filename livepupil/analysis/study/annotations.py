"""What else is known about a recording: its markers and ratings, and the arousal targets made from them."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from livepupil.analysis.statistics import change
from livepupil.errors import LivepupilError
from livepupil.signals import Floats
from livepupil.sources.files.alignment import check_clock
from livepupil.sources.files.table import read_table

MARKER_S = 2.0  # how long a marker with no duration counts for
RATING_SPAN_S = 3.0


class Mark(NamedTuple):
    time_s: float
    label: str
    duration_s: float = MARKER_S


def read_marks(path: Path, time_s: Floats) -> list[Mark]:
    table = read_table(path, numbers=["time_s", "duration_s"], texts=["marker"], optional=["duration_s"])
    marks = []
    for row in table.iter_rows(named=True):
        duration_s = row.get("duration_s") or MARKER_S
        if not 0 < duration_s < math.inf:
            raise LivepupilError(f"{path} has a duration_s of {duration_s}. Give seconds, or leave the cell empty.")
        marks.append(Mark(row["time_s"], row["marker"] or "", duration_s))
    check_clock(path, np.array([(at_s, at_s + for_s) for at_s, _, for_s in marks]), time_s[0], time_s[-1])
    return marks


def read_rating(path: Path, time_s: Floats) -> Floats:
    """The rating at each time: each value holds until the next. There is none in a gap, or outside the file's times."""
    table = read_table(path, numbers=["time_s", "rating"], optional=["rating"]).sort("time_s", maintain_order=True)
    if "rating" not in table.columns or not table["rating"].is_finite().any():
        raise LivepupilError(f"{path} has no column rating with numbers in it. Add or rename one.")
    rated_s, rating = table["time_s"].to_numpy(), table["rating"].to_numpy()
    check_clock(path, rated_s, time_s[0], time_s[-1])
    held = rating[np.searchsorted(rated_s, time_s, "right") - 1]
    return np.where((rated_s[0] <= time_s) & (time_s <= rated_s[-1]) & np.isfinite(held), held, np.nan)


def detrended(rating: Floats) -> Floats:
    """Fanourakis & Chanel add up a rating's rises and its falls over 3 s, which leaves its net change."""
    return change(rating, RATING_SPAN_S)


def parse_weights(texts: Sequence[str]) -> dict[str, float]:
    weights = {}
    for text in texts:
        label, _, number = text.rpartition("=")
        try:
            weight = float(number)
        except ValueError:
            weight = math.nan
        if not (label and math.isfinite(weight)):
            raise LivepupilError(f"--marker-weight {text!r} is not LABEL=NUMBER. Write it like combat=1.5.")
        weights[label.strip()] = weight
    return weights


def indicator(marks: Sequence[Mark], weights: dict[str, float], time_s: Floats) -> Floats:
    """The sum, at each time, of the weights of the markers that are in force."""
    steps = np.zeros(len(time_s) + 1)
    for mark in marks:
        if weight := weights.get(mark.label):
            start, end = np.searchsorted(time_s, [mark.time_s, mark.time_s + mark.duration_s])
            steps[start] += weight
            steps[max(end, min(start + 1, len(time_s)))] -= weight
    return steps.cumsum()[:-1]
