"""The daemon's choice of light, and whether it suits the tracker."""

from typing import Any

from livepupil.errors import LivepupilError
from livepupil.pipeline.offline import no_light
from livepupil.settings import Settings
from livepupil.signals import Event, Light
from livepupil.sources.light.live import LiveLight, default_light, open_light


class NoLight:
    """`--light none`: the reference light for all time, so that `corrected` equals `pupil`."""

    def __init__(self) -> None:
        self._lights = [no_light()]

    def take(self) -> list[Light]:
        lights, self._lights = self._lights, []
        return lights

    def take_events(self) -> list[Event]:
        return []

    def describe(self) -> dict[str, Any]:
        return {"source": "none", "status": "none", "frames": 0, "problem": "Nothing is corrected: --light is none."}

    def close(self) -> None:
        """There is nothing to release."""


def open_chosen_light(choice: str | None, settings: Settings) -> LiveLight | NoLight:
    return NoLight() if choice == "none" else open_light(choice or default_light(), settings)


def check_light_suits(choice: str | None, gaze_on: str | None, settings: Settings) -> None:
    if choice is None and gaze_on in ("headset", "scene"):
        default_light(gaze_on)  # refuses, and lists the choices
    is_picture = choice is not None and choice.partition(":")[0] not in ("none", "lsl")
    if is_picture and gaze_on == "headset" and settings.view_tangents is None:
        raise LivepupilError(
            f"This tracker is in a headset, but {choice} would be taken for a desktop screen. "
            "Give --headset NAME, or --view-tangents."
        )
