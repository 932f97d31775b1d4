"""The diameter in mm at which a pupil settles under constant luminance in cd/m². Each takes numbers or arrays."""

from typing import Any

import numpy as np

from livepupil.compiled import kernel

DARKEST_CD_M2 = 1e-5


@kernel
def moon_spencer(cd_m2: Any) -> Any:
    return 4.9 - 3 * np.tanh(0.4 * np.log10(np.maximum(cd_m2, DARKEST_CD_M2)))


@kernel
def stanley_davies(cd_m2: Any, field_deg2: float) -> Any:
    drive = (cd_m2 * field_deg2 / 846) ** 0.41
    return 7.75 - 5.75 * drive / (drive + 2)


@kernel
def watson_yellott(cd_m2: Any, field_deg2: float, age_years: float) -> Any:
    """For viewing with both eyes."""
    diameter = stanley_davies(cd_m2, field_deg2)
    return diameter + (age_years - 28.58) * (0.021323 - 0.0095623 * diameter)


@kernel
def lightness(relative_luminance: Any) -> Any:
    """CIE L*, from 0 for black to 100 for white."""
    knee = (6 / 29) ** 3
    return (
        116 * np.cbrt(np.maximum(relative_luminance, knee))
        - 16
        + (29 / 3) ** 3 * np.minimum(relative_luminance - knee, 0.0)
    )


@kernel
def exponential(lightness_0_to_100: Any, floor_mm: float, span_mm: float, decay: float) -> Any:
    """The form that Fanourakis & Chanel fit to each person; `decay` is per 100 L*."""
    return floor_mm + span_mm * np.exp(-decay * lightness_0_to_100 / 100)
