"""The display's curve from 8-bit codes to luminance, in a form that is quick to apply to every pixel."""

from functools import cache
from typing import NamedTuple

import numpy as np

from livepupil.signals import Luminances

Polynomial = tuple[np.float32, ...]  # highest power first, with no constant term

CODES = np.arange(256.0)
CHANNEL_SHARES = (0.2126, 0.7152, 0.0722)  # of white's luminance: the red, green and blue of sRGB and BT.709
# A cell may be off by 1% or by 0.05 cd/m². Spending under half of both keeps any mixture of pixels within the larger.
RELATIVE_TOLERANCE = 0.0049
TOLERANCE_PER_CHANNEL_CD_M2 = 0.0245 / 3
DEGREES = range(3, 8)


class Curve(NamedTuple):
    """The luminance above black that each code of red, green and blue adds, in one of two forms; the other is None.

    Polynomials vectorise and tables do not, so tables serve only the displays that no polynomial fits.
    """

    polynomials: tuple[Polynomial, ...] | None
    tables: Luminances | None


@cache
def display_curve(white_above_black_cd_m2: float, gamma: float) -> Curve:
    exact = np.outer(CHANNEL_SHARES, white_above_black_cd_m2 * (CODES / 255) ** gamma)
    polynomials = tuple(map(_shortest_polynomial, exact))
    return Curve(polynomials, None) if all(polynomials) else Curve(None, exact.astype(np.float32))


def _shortest_polynomial(exact: np.ndarray) -> Polynomial:
    """Empty if none is close enough."""
    tolerance = RELATIVE_TOLERANCE * exact + TOLERANCE_PER_CHANNEL_CD_M2
    for degree in DEGREES:
        powers = np.arange(degree, 0, -1)
        coefficients, worst_error = _minimax((CODES[:, None] / 255) ** powers / tolerance[:, None], exact / tolerance)
        if worst_error <= 1:
            return tuple((coefficients / 255.0**powers).astype(np.float32))
    return ()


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
