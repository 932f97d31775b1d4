"""The light model and the arousal baseline."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from livepupil.settings.base import SettingsGroup


class ModelSettings(SettingsGroup):
    model: Literal["combined", "pamplona", "convolution", "steady"] = Field(
        "combined", description="How the light response is predicted."
    )
    person: Path | None = Field(None, description="File that holds what has been learned about this person.")
