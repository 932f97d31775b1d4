"""The corners of a headset's picture, which are rendered but never seen."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from livepupil.settings.display import DisplaySettings
from livepupil.signals import Luminances


def apply_mask(grids: Luminances, settings: DisplaySettings) -> Luminances:
    """Give the hidden cells of one or more grids the luminance that lies beyond the display."""
    if not settings.masked_share:
        return grids
    return np.where(_hidden_cells(*grids.shape[-2:], settings.masked_share), np.float32(settings.ambient), grids)


@lru_cache(maxsize=4)
def _hidden_cells(rows: int, columns: int, share: float) -> NDArray[np.bool_]:
    """The cells outside the centred ellipse that leaves out `share` of the picture."""
    down, across = ((np.arange(count) * 2 + 1 - count) / count for count in (rows, columns))
    distance = np.hypot(down[:, None], across)
    return distance > np.quantile(distance, 1 - share)
