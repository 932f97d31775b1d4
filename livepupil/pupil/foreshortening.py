"""A fixed camera sees a turned eye's pupil as an ellipse (Hayes & Petrov 2016)."""

import math

import numpy as np

from livepupil.compiled import kernel
from livepupil.signals import Floats

MIN_COSINE = 0.3


def camera_direction(right_deg: float, below_deg: float) -> Floats:
    """Unit vector from the eye to the camera: x right, y up, z ahead."""
    direction = np.array([math.tan(math.radians(right_deg)), -math.tan(math.radians(below_deg)), 1.0])
    return direction / np.linalg.norm(direction)


@kernel
def unforeshortened(diameter: float, camera: Floats, tangent_x: float, tangent_y: float) -> float:
    cosine = (camera[0] * tangent_x + camera[1] * tangent_y + camera[2]) / math.sqrt(tangent_x**2 + tangent_y**2 + 1)
    return diameter / math.sqrt(max(cosine, MIN_COSINE))
