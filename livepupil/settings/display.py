"""The display's size and brightness, for a screen or a headset."""

from pathlib import Path
from typing import Any, Literal, NamedTuple

from pydantic import Field, model_validator

from livepupil.descriptions import DEVICES_FOLDER, read_toml, validated
from livepupil.errors import LivepupilError
from livepupil.settings.base import SettingsGroup


class FieldOfView(NamedTuple):
    """Tangents of the angles from straight ahead to the picture's edges; left and bottom are negative."""

    left: float
    right: float
    bottom: float
    top: float


class HeadsetProfile(SettingsGroup):
    """One file of devices/headsets. Apart from the first three, its entries are defaults for `DisplaySettings`."""

    version: Literal[1] = 1
    source: str = ""
    tested: str = ""
    view_tangents: tuple[float, float, float, float]
    masked_share: float = 0.0
    white: float = 100.0
    black: float = 0.1
    gamma: float = 2.2
    ambient: float = 0.0


_HEADSET_SETTINGS = set(HeadsetProfile.model_fields) - {"version", "source", "tested"}


def _headset_defaults(headset: str) -> dict[str, Any]:
    known = {path.stem: path for path in sorted((DEVICES_FOLDER / "headsets").glob("*.toml"))}
    path = Path(headset) if headset.lower().endswith(".toml") else known.get(headset.lower())
    if path is None:
        raise LivepupilError(f"There is no headset called {headset!r}. Choose {', '.join(known)}, or give a TOML file.")
    return validated(HeadsetProfile, read_toml(path), str(path)).model_dump(include=_HEADSET_SETTINGS)


class DisplaySettings(SettingsGroup):
    screen_width_cm: float = Field(53.0, gt=1, le=5000, description="Width of the screen's picture.")
    screen_height_cm: float | None = Field(
        None, gt=1, le=5000, description="Height of the screen's picture; by default it follows the frames' shape."
    )
    distance_cm: float = Field(60.0, gt=1, le=5000, description="Distance from the eyes to the screen.")
    white: float = Field(200.0, gt=0, le=20000, description="Luminance of white, in cd/m².")
    black: float = Field(0.2, ge=0, description="Luminance of black, in cd/m².")
    gamma: float = Field(2.2, ge=1, le=3.5, description="Exponent of the display's curve.")
    ambient: float = Field(1.0, ge=0, le=20000, description="Luminance of the room around the screen, in cd/m².")
    capture_hz: float = Field(60.0, ge=5, le=240, description="How often the screen is captured.")
    headset: str | None = Field(None, description="Headset profile, by name or TOML file; it replaces the screen.")
    view_tangents: tuple[float, float, float, float] | None = Field(
        None, description="Headset: tangents of the angles to the picture's left, right, bottom and top edges."
    )
    masked_share: float = Field(0.0, ge=0, le=0.9, description="Headset: share of the picture that the lens hides.")

    @model_validator(mode="before")
    @classmethod
    def _start_from_the_headset(cls, values: Any) -> Any:
        # Recorded settings are complete, so they load on a computer that lacks the profile.
        if isinstance(values, dict) and isinstance(values.get("headset"), str) and _HEADSET_SETTINGS - set(values):
            return _headset_defaults(values["headset"]) | values
        return values

    @model_validator(mode="after")
    def _is_possible(self) -> "DisplaySettings":
        if self.view_tangents:
            left, right, bottom, top = self.view_tangents
            if not (left < 0 < right and bottom < 0 < top):
                raise ValueError("view_tangents are left, right, bottom, top, and left and bottom are negative")
            if max(-left, right, -bottom, top) > 12:
                raise ValueError("view_tangents are tangents, not degrees: 45 degrees is 1")
        if self.black >= self.white:
            raise ValueError("black must be darker than white; both are in cd/m²")
        return self

    def field_of_view(self, aspect: float) -> FieldOfView:
        """Where the display lies before the eyes, when its frames are `aspect` times as wide as high."""
        if self.view_tangents:
            return FieldOfView(*self.view_tangents)
        across = self.screen_width_cm / 2 / self.distance_cm
        up = (self.screen_height_cm or self.screen_width_cm / aspect) / 2 / self.distance_cm
        return FieldOfView(-across, across, -up, up)
