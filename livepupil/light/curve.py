"""The display's curve from 8-bit codes to luminance, in a form that is quick to apply to every pixel."""

from functools import cache
from typing import NamedTuple

import numpy as np

from livepupil.signals import Luminances

CODES = np.arange(256.0)
# A cell may be off by 1% or by 0.05 cd/m². Allowing each code under half of both keeps any mixture within the larger.
RELATIVE_TOLERANCE = 0.0049
ABSOLUTE_TOLERANCE_CD_M2 = 0.0245
DEGREES = range(3, 8)


class Curve(NamedTuple):
    """Luminance above black for each code; one of the two forms is None.

    A polynomial vectorises and a table does not, so the table serves only the displays that no polynomial fits.
    """

    coefficients: tuple[np.float32, ...] | None  # highest power first, with no constant term
    table: Luminances | None


@cache
def display_curve(white_cd_m2: float, black_cd_m2: float, gamma: float) -> Curve:
    exact = (white_cd_m2 - black_cd_m2) * (CODES / 255) ** gamma
    tolerance = RELATIVE_TOLERANCE * (exact + black_cd_m2) + ABSOLUTE_TOLERANCE_CD_M2
    for degree in DEGREES:
        powers = np.arange(degree, 0, -1)
        terms = (CODES[:, None] / 255) ** powers / tolerance[:, None]
        coefficients, worst_error = _minimax(terms, exact / tolerance)
        if worst_error <= 1:
            return Curve(tuple((coefficients / 255.0**powers).astype(np.float32)), None)
    return Curve(None, exact.astype(np.float32))


def _minimax(terms: np.ndarray, target: np.ndarray) -> tuple[np.ndarray, float]:
    """Lawson's iteration: least squares, weighted again and again towards the largest errors."""
    weights = np.ones(len(target))
    for _ in range(20):
        root = np.sqrt(weights)
        solution = np.linalg.lstsq(terms * root[:, None], target * root)[0]
        errors = np.abs(terms @ solution - target)
        weights *= errors + 1e-9
        weights /= weights.sum()
    return solution, float(errors.max())
