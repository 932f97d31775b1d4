"""Load tracker profiles, and pick the one that describes a stream or a file."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from platformdirs import user_config_path

from livepupil.descriptions import DEVICES_FOLDER, read_toml, validated
from livepupil.errors import LivepupilError
from livepupil.lsl.description import StreamDescription
from livepupil.settings.tracker import TrackerSettings
from livepupil.sources.trackers.profile import Profile

AnyProfile = TypeVar("AnyProfile", bound=Profile)


class NoPupilError(LivepupilError):
    """The stream has no pupil channel that a profile can find."""


def read_profile(path: Path, schema: type[AnyProfile]) -> AnyProfile:
    return validated(schema, {"name": path.stem, **read_toml(path)}, f"Bad tracker profile {path}")


def read_profiles(folder: Path, schema: type[AnyProfile]) -> list[AnyProfile]:
    return [read_profile(path, schema) for path in sorted(folder.glob("[!.]*.toml"))]


@cache
def tracker_profiles() -> tuple[Profile, ...]:
    """Those that ship with livepupil, and the user's own, which replace any of the same name."""
    folders = (DEVICES_FOLDER / "trackers", user_config_path("livepupil", appauthor=False) / "trackers")
    return tuple({each.name: each for folder in folders for each in read_profiles(folder, Profile)}.values())


def requested_profile(settings: TrackerSettings, profiles: Sequence[Profile]) -> Profile | None:
    """The profile that `settings` name or spell out, if they do."""
    if settings.pupil_channels is not None:
        return _mapped_by_hand(settings, settings.pupil_channels)
    if settings.gaze_channels is not None:
        raise LivepupilError("--gaze-channels is part of a map made by hand. Give --pupil-channels too.")
    if settings.device is None:
        return None
    if settings.device.lower().endswith(".toml"):
        return read_profile(Path(settings.device).expanduser(), Profile)
    for profile in profiles:
        if profile.name.lower() == settings.device.lower():
            return profile
    names = ", ".join(profile.name for profile in profiles)
    raise LivepupilError(f"There is no profile {settings.device!r}. Give --device one of {names}, or a .toml file.")


def recognise(stream: StreamDescription, profiles: Sequence[AnyProfile]) -> AnyProfile | None:
    fitting = [each for each in profiles if each.match.holds_for(stream) and not each.missing_from(stream)]
    best = [each for each in fitting if each.match.priority == max(other.match.priority for other in fitting)]
    if len(best) > 1:
        names = " and ".join(profile.name for profile in best)
        raise LivepupilError(f"{stream.address} fits the profiles {names}. Choose one with --device.")
    return best[0] if best else None


def profile_for(stream: StreamDescription, settings: TrackerSettings) -> Profile:
    """The profile that the user asked for, or else the tracker profile that fits."""
    profiles = tracker_profiles()
    if profile := requested_profile(settings, profiles) or recognise(stream, profiles):
        return profile
    raise NoPupilError(
        f"{stream.address} has no pupil channel that livepupil knows (channels: {stream.channel_summary()}). "
        "Switch pupil size on in the tracker's software, or name the channel with --pupil-channels."
    )


def _mapped_by_hand(settings: TrackerSettings, pupil_channels: str) -> Profile:
    if settings.device is not None:
        raise LivepupilError("--device and --pupil-channels both say where the pupil is. Give only one.")
    profile: dict[str, Any] = {"name": "by-hand", "pupil": _eyes(pupil_channels, 1, "--pupil-channels")}
    if settings.gaze_channels is not None:
        unit = "pixels" if settings.screen_pixels else "fraction"
        profile["gaze"] = {"on": "screen", "unit": unit, **_eyes(settings.gaze_channels, 2, "--gaze-channels")}
    return validated(Profile, profile, "Bad channel map")


def _eyes(listed: str, per_eye: int, flag: str) -> dict[str, list[str | int]]:
    words = [word.strip() for word in listed.split(",")]
    if len(words) not in (per_eye, 2 * per_eye) or not all(words):
        raise LivepupilError(f"{flag} is {listed!r}. Give {per_eye} or {2 * per_eye} channels, with commas between.")
    channels: list[str | int] = [int(word) if word.isdecimal() and len(word) < 10 else word for word in words]
    return {"both": channels} if len(words) == per_eye else {"left": channels[:per_eye], "right": channels[per_eye:]}
