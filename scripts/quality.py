"""Show on real recordings that the error is larger where `quality` is lower.

    python scripts/quality.py EVALUATION_FOLDER

The true light response is unknown, so the error is taken as the half-second change left in `corrected`.
"""

import sys
from itertools import pairwise
from pathlib import Path

import numpy as np
from real_cases import SUITES, load

from livepupil.signals import QUALITY, TIME

QUALITY_EDGES = (0.0, 0.5, 0.8, 1.0)


def error_by_quality(folder: Path) -> dict[str, list[float]]:
    """For each suite and band of quality, the root-mean-square error in percent of the diameter."""
    cases, score = load(folder)
    pairs: dict[str, list[np.ndarray]] = {suite: [] for suite in SUITES}
    for case in cases:
        rows = case.corrected()
        error = 100 * score.change(case.pupil - case.removed()) / np.nanmedian(case.pupil)
        quality = np.interp(case.grid_s, rows[:, TIME], rows[:, QUALITY])[-len(error) :]
        pairs[case.suite].append(np.array([quality, error]))
    return {
        suite: [
            np.sqrt(np.nanmean(error[(quality > low) & (quality <= high)] ** 2))
            for low, high in pairwise(QUALITY_EDGES)
        ]
        for suite, (quality, error) in ((suite, np.hstack(parts)) for suite, parts in pairs.items())
    }


if __name__ == "__main__":
    print("quality", *(f"{low} to {high}" for low, high in pairwise(QUALITY_EDGES)), sep=" | ")
    for name, errors in error_by_quality(Path(sys.argv[1])).items():
        print(name, *(f"{error:.1f}%" for error in errors), sep=" | ")
