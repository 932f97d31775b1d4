"""The light model and the arousal baseline."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from livepupil.settings.base import SettingsGroup

ModelName = Literal["combined", "pamplona", "convolution", "steady"]
SteadyFormula = Literal["watson-yellott", "stanley-davies", "moon-spencer", "exponential"]


class ModelSettings(SettingsGroup):
    model: ModelName = Field("combined", description="How the light response is predicted.")
    person: Path | None = Field(None, description="File that holds what has been learned about this person.")
    baseline_s: float = Field(60.0, ge=1, le=86400, description="Good seconds that make the arousal baseline.")
    rolling_baseline: bool = Field(False, description="Keep the baseline moving, which hides slow changes of arousal.")
    foreshortening: bool | None = Field(
        None, description="Correct the pupil for gaze angle; by default, if the tracker's profile asks for it."
    )
    camera_below_deg: float = Field(20.0, ge=-60, le=60, description="Tracker camera's angle below straight ahead.")
    camera_right_deg: float = Field(0.0, ge=-60, le=60, description="Tracker camera's angle right of straight ahead.")
    steady_formula: SteadyFormula = Field("watson-yellott", description="Formula of the steady model.")
    age_years: float = Field(30.0, ge=20, le=83, description="Age, for Watson & Yellott's formula.")
    pamplona_variation: float | None = Field(
        None, ge=0, le=1, description="Individual variation of the pamplona model: 0 for small pupils, 1 for large."
    )
