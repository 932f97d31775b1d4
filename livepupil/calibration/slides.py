"""What the calibration shows: greys and patches in a fixed pseudo-random order."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from livepupil.signals import GRID_SHAPE

LEAD_IN_S = 5.0
# Top, bottom, left and right, in cells of the luminance grid.
_PATCHES = {
    "centre": (12, 24, 26, 38),
    "top": (0, 12, 0, 64),
    "bottom": (24, 36, 0, 64),
    "left": (0, 36, 0, 22),
    "right": (0, 36, 42, 64),
}


class Slide(NamedTuple):
    """A grey from 0 to 255 that fills the screen, perhaps with a white patch on it."""

    seconds: float
    grey: int
    patch: str | None = None

    def bgra(self) -> NDArray[np.uint8]:
        """The picture, at one pixel for each cell of the luminance grid."""
        pixels = np.full((*GRID_SHAPE, 4), self.grey, np.uint8)
        if self.patch:
            top, bottom, left, right = _PATCHES[self.patch]
            pixels[top:bottom, left:right] = 255
        pixels[..., 3] = 255
        return pixels


# Dark slides last longer, since the pupil dilates slowly. No slide is under a second, so nothing flickers.
# Sizes of step vary, and any 20 s from the start hold both small and large ones.
SLIDES = (
    Slide(LEAD_IN_S, 70),
    Slide(2.5, 190),
    Slide(4.0, 25),
    Slide(1.5, 25, "centre"),
    Slide(2.5, 60),
    Slide(1.0, 255),
    Slide(4.0, 0),
    Slide(2.0, 110),
    Slide(2.5, 40),
    Slide(1.5, 40, "top"),
    Slide(2.5, 85),
    Slide(3.5, 255),
    Slide(2.5, 140),
    Slide(3.5, 40),
    Slide(1.5, 40, "left"),
    Slide(3.0, 15),
    Slide(1.5, 15, "bottom"),
    Slide(2.0, 70),
    Slide(2.0, 130),
    Slide(1.5, 220),
    Slide(3.5, 30),
    Slide(1.5, 30, "right"),
    Slide(3.0, 0),
    Slide(2.0, 160),
)
