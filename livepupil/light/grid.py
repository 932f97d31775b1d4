"""Reduce a frame to a coarse grid of luminances in cd/m²."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from livepupil.errors import LivepupilError
from livepupil.light.curve import display_curve
from livepupil.light.mask import apply_mask
from livepupil.light.pixels import Plane, sum_bgra, sum_yuv
from livepupil.settings.display import DisplaySettings
from livepupil.signals import GRID_SHAPE, Luminances

MAX_FRAME_SIDE = 16384


class YuvFrame(NamedTuple):
    """A decoder's 8-bit planes, whose rows may be padded beyond `size`."""

    planes: tuple[Plane, Plane, Plane]
    size: tuple[int, int]  # height, width
    subsampling: tuple[int, int]  # pixels to a chroma sample, down and across: 1 or 2
    matrix: Luminances  # 3 x 4, from (Y, U, V, 1) to the codes of red, green and blue


class Placement(NamedTuple):
    """How a frame is shown: turned anticlockwise, then centred on a black display of which it fills these shares."""

    height_share: float = 1.0
    width_share: float = 1.0
    quarter_turns: int = 0


FULL_DISPLAY = Placement()


class Bands(NamedTuple):
    """One side of a frame, cut into runs of whole pixels. A pixel on the edge between two cells is a run of its own."""

    edges: NDArray[np.int64]
    weights: NDArray[np.float32]  # cells x bands: what one pixel of the band counts for in the cell's mean


class GridMeter:
    """Reads every pixel and linearises it before averaging. Each cell is within 1% or 0.05 cd/m² of exact."""

    def __init__(self, settings: DisplaySettings) -> None:
        self._settings = settings
        self._curve = display_curve(settings.white - settings.black, settings.gamma)

    def measure(self, bgra: NDArray[np.uint8], placement: Placement = FULL_DISPLAY) -> Luminances:
        """The grid of a (height, width, 4) frame; its fourth byte is ignored."""
        if bgra.dtype != np.uint8 or bgra.shape[2:] != (4,):
            raise LivepupilError(f"A frame must be uint8 BGRA, (height, width, 4), not {bgra.dtype} {bgra.shape}.")
        down, across = _divide_frame(bgra.shape[:2], placement)
        pixels = _read_only(np.ascontiguousarray(bgra).view(np.int32)[:, :, 0])
        return self._as_shown(sum_bgra(pixels, down.edges, across.edges, *self._curve), down, across, placement)

    def measure_yuv(self, frame: YuvFrame, placement: Placement = FULL_DISPLAY) -> Luminances:
        down, across = _divide_frame(frame.size, placement)
        luma, u, v = map(_read_only, frame.planes)
        sums = sum_yuv((luma, u, v), frame.subsampling, frame.matrix, down.edges, across.edges, *self._curve)
        return self._as_shown(sums, down, across, placement)

    def _as_shown(self, sums: Luminances, down: Bands, across: Bands, placement: Placement) -> Luminances:
        grid = down.weights @ sums @ across.weights.T
        if placement.quarter_turns:
            grid = np.ascontiguousarray(np.rot90(grid, placement.quarter_turns))
        grid += self._settings.black
        return apply_mask(grid, self._settings)


def check_frame_size(height: int, width: int) -> None:
    if not (0 < height <= MAX_FRAME_SIDE and 0 < width <= MAX_FRAME_SIDE):
        raise LivepupilError(
            f"A frame of {width}x{height} pixels cannot be measured. Use 1 to {MAX_FRAME_SIDE} pixels each way."
        )


@lru_cache(maxsize=8)
def _divide_frame(size: tuple[int, int], placement: Placement) -> tuple[Bands, Bands]:
    check_frame_size(*size)
    sides = [(GRID_SHAPE[0], placement.height_share), (GRID_SHAPE[1], placement.width_share)]
    down, across = sides[::-1] if placement.quarter_turns % 2 else sides
    return _divide_side(size[0], *down), _divide_side(size[1], *across)


def _divide_side(pixels: int, cells: int, share_of_display: float) -> Bands:
    display = pixels / share_of_display
    cuts = (np.linspace(0, display, cells + 1) - (display - pixels) / 2).round(6).clip(0, pixels)
    edges = np.union1d(np.floor(cuts), np.ceil(cuts)).astype(np.int64)
    overlaps = np.diff(cuts[:, None].clip(edges[:-1], edges[1:]), axis=0)
    return Bands(edges, (overlaps / np.diff(edges) * cells / display).astype(np.float32))


def _read_only(array: np.ndarray) -> np.ndarray:
    # numba would compile a kernel once for writable arrays and again for the others.
    view = array.view()
    view.flags.writeable = False
    return view
