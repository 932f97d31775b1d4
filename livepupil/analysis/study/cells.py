"""The papers' rectangular regions, measured on the luminance grids that feed the engine."""

import numpy as np

from livepupil.models.steady import lightness
from livepupil.settings import Settings
from livepupil.signals import Floats, Light

CELL_SHAPE = (6, 8)
GAZE_FIELD_SCREENS = 1.5  # Open-DPSM's gaze-centred field is this many times the screen
FOVEA_HALF_WIDTH_DEG = 4.0


def screen_cells(light: Light) -> Floats:
    """Mean luminance of each of the screen's 6 x 8 cells, row by row."""
    return _cell_means(light.cd_m2, np.full((1, 2), 0.5), 1.0, CELL_SHAPE)


def gaze_cells(light: Light, gaze: Floats, settings: Settings) -> Floats:
    """The same for a larger field centred on the gaze. Beyond the screen is the room."""
    return _cell_means(light.cd_m2 - settings.ambient, gaze, GAZE_FIELD_SCREENS, CELL_SHAPE) + settings.ambient


def foveal_lightness(light: Light, gaze: Floats, settings: Settings) -> Floats:
    """Mean L* of a rectangle of the screen's shape, 8 degrees wide, around the gaze and moved to lie on the screen."""
    view = settings.field_of_view(light.aspect)
    size = min(2 * np.tan(np.radians(FOVEA_HALF_WIDTH_DEG)) / (view.right - view.left), 1.0)
    return _cell_means(lightness(light.cd_m2 / settings.white), gaze.clip(size / 2, 1 - size / 2), size, (1, 1))[:, 0]


def _cell_means(grids: np.ndarray, centres: Floats, size: float, shape: tuple[int, int]) -> Floats:
    """Divide a field of `size` screens around each centre into cells; what lies off the screen counts as 0."""
    down = _overlaps(centres[:, 1], size, shape[0], grids.shape[1])
    across = _overlaps(centres[:, 0], size, shape[1], grids.shape[2])
    return (down @ grids @ across.transpose(0, 2, 1)).reshape(len(grids), -1)


def _overlaps(centres: Floats, size: float, cells: int, pixels: int) -> np.ndarray:
    """The share of each cell that each pixel covers along one axis, as (centre, cell, pixel)."""
    edges = (centres[:, None] + size * np.linspace(-0.5, 0.5, cells + 1)) * pixels
    covered = (edges[:, :, None] - np.arange(pixels)).clip(0, 1)
    return (np.diff(covered, axis=1) * cells / (size * pixels)).astype(np.float32)
