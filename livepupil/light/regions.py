"""Average a luminance grid over regions of the visual field around the gaze."""

import math
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from livepupil.compiled import Record, kernel
from livepupil.signals import GRID_SHAPE, REGIONS, RING_EDGES_DEG, WEDGES, Floats, Luminances

ROWS, COLUMNS = GRID_SHAPE

_RING_TANGENTS_SQUARED = tuple(math.tan(math.radians(edge)) ** 2 for edge in RING_EDGES_DEG)


def _probe_directions() -> Floats:
    """For each region, 16 directions spread evenly over it, as tangents from the gaze."""
    spread = (np.arange(4) + 0.5) / 4
    sectors = [(0.0, RING_EDGES_DEG[0], 0.0, 1.0)] + [
        (inner, outer, wedge / WEDGES, 1 / WEDGES)
        for inner, outer in pairwise(RING_EDGES_DEG)
        for wedge in range(WEDGES)
    ]
    probes = np.empty((REGIONS, 16), complex)
    for region, (inner, outer, start, turns) in enumerate(sectors):
        radii = np.tan(np.radians(np.sqrt(inner**2 + (outer**2 - inner**2) * spread)))
        probes[region] = np.outer(radii, np.exp(2j * np.pi * (start + turns * spread))).ravel()
    return np.stack([probes.real, probes.imag], axis=-1)


_PROBES = _probe_directions()

# Which region each cell falls in, for one direction of gaze. It can be rebuilt from that direction at any time.
REGION_MAP = np.dtype(
    [
        ("field_of_view", "f8", (4,)),  # a FieldOfView
        ("gaze", "f8", (2,)),  # tangents
        ("labels", "u1", (ROWS * COLUMNS,)),
        ("on_display", "f8", (REGIONS,)),
    ],
    align=True,
)


@kernel
def gaze_tangents(view: Floats, gaze_x: float, gaze_y: float) -> tuple[float, float]:
    return view[0] + gaze_x * (view[1] - view[0]), view[3] - gaze_y * (view[3] - view[2])


@kernel
def _eye_axes(tangent_x: float, tangent_y: float) -> tuple[tuple[float, float, float], ...]:
    """The turned eye's right, up and ahead, as unit vectors."""
    level, length = math.sqrt(tangent_x**2 + 1), math.sqrt(tangent_x**2 + tangent_y**2 + 1)
    right = (1 / level, 0.0, -tangent_x / level)
    up = (-tangent_x * tangent_y / (level * length), level / length, -tangent_y / (level * length))
    return right, up, (tangent_x / length, tangent_y / length, 1 / length)


@kernel
def map_regions(region_map: Record) -> None:
    """Label the cells, and find how much of each region the display covers."""
    view, labels = region_map.field_of_view, region_map.labels
    right, up, ahead = _eye_axes(region_map.gaze[0], region_map.gaze[1])
    left, cell_width = view[0], (view[1] - view[0]) / COLUMNS
    for row in range(ROWS):
        y = gaze_tangents(view, 0.0, (row + 0.5) / ROWS)[1]
        for column in range(COLUMNS):
            x = left + (column + 0.5) * cell_width
            across, above = x * right[0] + right[2], x * up[0] + y * up[1] + up[2]
            depth = max(x * ahead[0] + y * ahead[1] + ahead[2], 0.0)
            ring = 0
            for edge in _RING_TANGENTS_SQUARED:
                ring += across * across + above * above > edge * depth * depth
            odd_quadrant = (across < 0) != (above < 0)
            wedge = 4 * (above < 0) + 2 * odd_quadrant + ((abs(above) > abs(across)) != odd_quadrant)
            labels[row * COLUMNS + column] = min(max(1 + (ring - 1) * WEDGES + wedge, 0), REGIONS)
    for region in range(REGIONS):
        hits = 0
        for probe in range(_PROBES.shape[1]):
            across, above = _PROBES[region, probe, 0], _PROBES[region, probe, 1]
            x, y = ahead[0] + across * right[0] + above * up[0], ahead[1] + above * up[1]
            z = ahead[2] + across * right[2] + above * up[2]
            hits += (view[0] * z <= x) & (x <= view[1] * z) & (view[2] * z <= y) & (y <= view[3] * z)
        region_map.on_display[region] = hits / _PROBES.shape[1]


@kernel
def average_regions(cells: Luminances, labels: NDArray[np.uint8], means: Floats) -> None:
    """Fill `means` with the mean of the cells that carry each label; NaN where there is none."""
    totals = np.zeros((256, 2))
    for cell in range(len(cells)):
        totals[labels[cell], 0] += cells[cell]
        totals[labels[cell], 1] += 1
    for label in range(len(means)):
        means[label] = totals[label, 0] / totals[label, 1]


@kernel
def light_around_gaze(region_map: Record, cells: Luminances, ambient_cd_m2: float, regions: Floats) -> None:
    average_regions(cells, region_map.labels, regions)
    for region in range(REGIONS):
        share = region_map.on_display[region]
        on_display = regions[region - 1] if region and math.isnan(regions[region]) else regions[region]
        regions[region] = ambient_cd_m2 + (0.0 if math.isnan(on_display) else share * (on_display - ambient_cd_m2))
