"""Kernels that linearise every pixel and sum it into its cell.

Cell edges are in pixels and need not be whole: a pixel on an edge is shared by area. The loops along a row are
written so that they vectorise: float32 throughout, no branches, one running total for each column.
"""

import math

import numpy as np
from numpy.typing import NDArray

from livepupil.compiled import kernel_with
from livepupil.signals import Floats, Luminances

Coefficients = tuple[np.float32, ...] | None
Plane = NDArray[np.uint8]

# Shares of white's luminance, for the primaries of sRGB and BT.709.
RED, GREEN, BLUE = np.float32(0.2126), np.float32(0.7152), np.float32(0.0722)

vectorised = kernel_with(fastmath=True)


@vectorised
def _linear(code: np.float32, coefficients: Coefficients, table: Luminances | None) -> np.float32:
    # numba compiles only the branch whose argument is not None.
    value = np.float32(0)
    if coefficients is not None:
        for coefficient in coefficients:
            value = (value + coefficient) * code
    if table is not None:
        value = table[np.uint8(code)]
    return value


@vectorised
def _overlap(pixel: int, start: float, end: float) -> np.float32:
    return np.float32(min(pixel + 1, end) - max(pixel, start))


@vectorised
def _sum_columns(totals: Luminances, edges: Floats, cells: Luminances) -> None:
    for cell in range(len(cells)):
        start, end = edges[cell], edges[cell + 1]
        first, last = int(start), math.ceil(end) - 1
        total = np.float32(0)
        if end > start:
            inside = totals[first + 1 : last]
            for x in range(len(inside)):
                total += inside[x]
            total += totals[first] * _overlap(first, start, end)
            if last > first:
                total += totals[last] * _overlap(last, start, end)
        cells[cell] = total


@vectorised
def sum_bgra(
    pixels: NDArray[np.int32],
    row_edges: Floats,
    column_edges: Floats,
    coefficients: Coefficients,
    table: Luminances | None,
) -> Luminances:
    cells = np.empty((len(row_edges) - 1, len(column_edges) - 1), np.float32)
    totals = np.empty(math.ceil(column_edges[-1]), np.float32)
    for cell in range(len(cells)):
        top, bottom = row_edges[cell], row_edges[cell + 1]
        totals[:] = 0
        for y in range(int(top), math.ceil(bottom)):
            row, share = pixels[y], _overlap(y, top, bottom)
            red, green, blue = share * RED, share * GREEN, share * BLUE
            for x in range(len(totals)):
                pixel = row[x]
                totals[x] += (
                    red * _linear(np.float32(np.uint8(pixel >> 16)), coefficients, table)
                    + green * _linear(np.float32(np.uint8(pixel >> 8)), coefficients, table)
                    + blue * _linear(np.float32(np.uint8(pixel)), coefficients, table)
                )
        _sum_columns(totals, column_edges, cells[cell])
    return cells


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
                row[x] = from_u * np.float32(u[x]) + from_v * np.float32(v[x]) + constant
        else:
            for x in range(len(row) // 2):
                row[2 * x] = row[2 * x + 1] = from_u * np.float32(u[x]) + from_v * np.float32(v[x]) + constant


@vectorised
def sum_yuv(
    planes: tuple[Plane, Plane, Plane],
    subsampling: tuple[int, int],
    matrix: Luminances,
    row_edges: Floats,
    column_edges: Floats,
    coefficients: Coefficients,
    table: Luminances | None,
) -> Luminances:
    """`matrix` takes (Y, U, V, 1) to the codes of red, green and blue; `subsampling` is 1 or 2, down and across."""
    (luma, u, v), (down, across), gain = planes, subsampling, matrix[0, 0]
    cells = np.empty((len(row_edges) - 1, len(column_edges) - 1), np.float32)
    totals = np.empty(math.ceil(column_edges[-1]), np.float32)
    offsets = np.empty((3, -(-len(totals) // across) * across), np.float32)
    to_red, to_green, to_blue = offsets[0], offsets[1], offsets[2]
    chroma_row = -1
    for cell in range(len(cells)):
        top, bottom = row_edges[cell], row_edges[cell + 1]
        totals[:] = 0
        for y in range(int(top), math.ceil(bottom)):
            if y // down != chroma_row:
                chroma_row = y // down
                _chroma_offsets(u[chroma_row], v[chroma_row], across, matrix, offsets)
            row, share = luma[y], _overlap(y, top, bottom)
            red, green, blue = share * RED, share * GREEN, share * BLUE
            for x in range(len(totals)):
                level = gain * np.float32(row[x])
                totals[x] += (
                    red * _linear(_code(level + to_red[x]), coefficients, table)
                    + green * _linear(_code(level + to_green[x]), coefficients, table)
                    + blue * _linear(_code(level + to_blue[x]), coefficients, table)
                )
        _sum_columns(totals, column_edges, cells[cell])
    return cells
