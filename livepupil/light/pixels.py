"""Kernels that linearise every pixel and sum the blocks between given rows and columns.

The loops along a row are written so that they vectorise: float32 throughout, no branches, and one running total for
each column.
"""

import numpy as np
from numpy.typing import NDArray

from livepupil.compiled import kernel_with
from livepupil.light.curve import Polynomial
from livepupil.signals import Luminances

Edges = NDArray[np.int64]
Plane = NDArray[np.uint8]
Polynomials = tuple[Polynomial, ...] | None
Colour = tuple[np.float32, np.float32, np.float32]

# Without "reassoc", which would spend an extra instruction on each pixel's sum.
vectorised = kernel_with(fastmath={"contract", "nnan", "nsz"})


@vectorised
def _polynomial(coefficients: Polynomial, code: np.float32) -> np.float32:
    value = coefficients[0]
    for coefficient in coefficients[1:]:
        value = value * code + coefficient
    return value * code


@vectorised
def _add_pixel(total: np.float32, codes: Colour, polynomials: Polynomials, tables: Luminances | None) -> np.float32:
    # numba compiles only the branch whose argument is not None.
    red, green, blue = codes
    if polynomials is not None:
        total += _polynomial(polynomials[0], red)
        total += _polynomial(polynomials[1], green)
        total += _polynomial(polynomials[2], blue)
    if tables is not None:
        total += tables[0, np.uint8(red)] + tables[1, np.uint8(green)] + tables[2, np.uint8(blue)]
    return total


@kernel_with(fastmath=True)
def _sum_runs(totals: Luminances, edges: Edges, sums: Luminances) -> None:
    for run in range(len(sums)):
        total = np.float32(0)
        for x in range(np.uint64(edges[run]), np.uint64(edges[run + 1])):  # unsigned indices need no wrapping
            total += totals[x]
        sums[run] = max(total, np.float32(0))  # a polynomial may dip a hair below black


@vectorised
def sum_bgra(
    pixels: NDArray[np.int32], rows: Edges, columns: Edges, polynomials: Polynomials, tables: Luminances | None
) -> Luminances:
    sums = np.empty((len(rows) - 1, len(columns) - 1), np.float32)
    totals = np.empty(columns[-1], np.float32)
    for band in range(len(sums)):
        totals[:] = 0
        for y in range(rows[band], rows[band + 1]):
            row = pixels[y]
            for x in range(len(totals)):
                pixel = row[x]
                codes = np.float32(np.uint8(pixel >> 16)), np.float32(np.uint8(pixel >> 8)), np.float32(np.uint8(pixel))
                totals[x] = _add_pixel(totals[x], codes, polynomials, tables)
        _sum_runs(totals, columns, sums[band])
    return sums


@vectorised
def _code(level: np.float32) -> np.float32:
    return np.rint(min(max(level, np.float32(0)), np.float32(255)))


@vectorised
def _chroma_offsets(u: Plane, v: Plane, across: int, matrix: Luminances, offsets: Luminances) -> None:
    """What one row of chroma adds to red, green and blue at each pixel; a sample covers 1 or 2 pixels `across`."""
    for channel in range(3):
        _, from_u, from_v, constant = matrix[channel]
        row = offsets[channel]
        if across == 1:
            for x in range(len(row)):
                row[x] = constant + from_u * np.float32(u[x]) + from_v * np.float32(v[x])
        else:
            for x in range(len(row) // 2):
                row[2 * x] = row[2 * x + 1] = constant + from_u * np.float32(u[x]) + from_v * np.float32(v[x])


@vectorised
def sum_yuv(
    planes: tuple[Plane, Plane, Plane],
    subsampling: tuple[int, int],
    matrix: Luminances,
    rows: Edges,
    columns: Edges,
    polynomials: Polynomials,
    tables: Luminances | None,
) -> Luminances:
    """`matrix` takes (Y, U, V, 1) to the codes of red, green and blue; `subsampling` is 1 or 2, down and across."""
    (luma, u, v), (down, across), gain = planes, subsampling, matrix[0, 0]
    sums = np.empty((len(rows) - 1, len(columns) - 1), np.float32)
    totals = np.empty(columns[-1], np.float32)
    offsets = np.empty((3, len(totals) + len(totals) % across), np.float32)
    to_red, to_green, to_blue = offsets[0], offsets[1], offsets[2]
    for band in range(len(sums)):
        totals[:] = 0
        for y in range(rows[band], rows[band + 1]):
            if y % down == 0:
                _chroma_offsets(u[y // down], v[y // down], across, matrix, offsets)
            row = luma[y]
            for x in range(len(totals)):
                level = gain * np.float32(row[x])
                codes = _code(level + to_red[x]), _code(level + to_green[x]), _code(level + to_blue[x])
                totals[x] = _add_pixel(totals[x], codes, polynomials, tables)
        _sum_runs(totals, columns, sums[band])
    return sums
