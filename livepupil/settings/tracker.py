"""How to read the eye tracker's stream or file."""

from typing import Literal

from pydantic import Field

from livepupil.settings.base import SettingsGroup


class TrackerSettings(SettingsGroup):
    device: str | None = Field(None, description="Tracker profile, by name or TOML file; recognised by default.")
    pupil_unit: Literal["mm", "diameter", "area"] | None = Field(
        None, description="What the pupil values are, where the source does not say: mm, or an arbitrary unit."
    )
    screen_pixels: str | None = Field(
        None, pattern=r"^[1-9]\d*x[1-9]\d*$", description="Resolution, such as 1920x1080, for gaze given in pixels."
    )
