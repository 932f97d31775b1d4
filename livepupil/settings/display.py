"""The display's size and brightness."""

from typing import NamedTuple

from pydantic import Field, model_validator

from livepupil.settings.base import SettingsGroup


class FieldOfView(NamedTuple):
    """Tangents of the angles from straight ahead to the picture's edges; left and bottom are negative."""

    left: float
    right: float
    bottom: float
    top: float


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

    @model_validator(mode="after")
    def _black_is_darker(self) -> "DisplaySettings":
        if self.black >= self.white:
            raise ValueError("black must be darker than white; both are in cd/m²")
        return self

    def field_of_view(self, aspect: float) -> FieldOfView:
        """Where the display lies before the eyes, when its frames are `aspect` times as wide as high."""
        across = self.screen_width_cm / 2 / self.distance_cm
        up = (self.screen_height_cm or self.screen_width_cm / aspect) / 2 / self.distance_cm
        return FieldOfView(-across, across, -up, up)
