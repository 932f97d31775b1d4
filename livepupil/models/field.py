"""How much each region around the gaze drives the pupil."""

import numpy as np

from livepupil.models.population import VALUES
from livepupil.signals import RING_EDGES_DEG, WEDGES, Floats

_EDGES_DEG = np.array([0.0, *RING_EDGES_DEG])
_WEDGES_IN_RING = np.array([1] + [WEDGES] * (len(RING_EDGES_DEG) - 1))
ECCENTRICITY_DEG = np.repeat((_EDGES_DEG[:-1] + _EDGES_DEG[1:]) / 2, _WEDGES_IN_RING)
AREA_DEG2 = np.repeat(np.pi * np.diff(_EDGES_DEG**2) / _WEDGES_IN_RING, _WEDGES_IN_RING)
HEIGHT = np.r_[0.0, np.tile(np.sin(2 * np.pi * (np.arange(WEDGES) + 0.5) / WEDGES), len(RING_EDGES_DEG) - 1)]


def region_weights(falloff_deg: float, upper_bias: float) -> Floats:
    """Sensitivity that falls exponentially with eccentricity and tilts towards the upper field. Sums to 1."""
    weights = AREA_DEG2 * np.exp(-ECCENTRICITY_DEG / falloff_deg + upper_bias * HEIGHT)
    return weights / weights.sum()


SUSTAINED_WEIGHTS = region_weights(VALUES["sustained_falloff_deg"], VALUES["sustained_upper_bias"])
