"""How to read the eye tracker's stream or file."""

from typing import Literal

from pydantic import Field

from livepupil.settings.base import SettingsGroup

PupilUnit = Literal["mm", "diameter", "area"]


class TrackerSettings(SettingsGroup):
    device: str | None = Field(None, description="Tracker profile, by name or TOML file; recognised by default.")
    pupil_unit: PupilUnit | None = Field(
        None, description="What the pupil values are, where the source does not say: mm, or an arbitrary unit."
    )
    screen_pixels: str | None = Field(
        None,
        pattern=r"^[1-9]\d{0,4}x[1-9]\d{0,4}$",
        description="Resolution, such as 1920x1080, for gaze given in pixels.",
    )
    pupil_channels: str | None = Field(
        None, description="Map the pupil by hand: one label or index (from 0), or LEFT,RIGHT."
    )
    gaze_channels: str | None = Field(
        None, description="With --pupil-channels, screen gaze from the top left: X,Y or LEFT_X,LEFT_Y,RIGHT_X,RIGHT_Y."
    )
    gaze: Literal["display", "scene", "none"] = Field(
        "display",
        description="Gaze to use: that on a screen or headset; also that in a scene camera, when the light comes "
        "from that camera; or none.",
    )
