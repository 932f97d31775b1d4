"""One schema for the flags, the configuration file and the Python API."""

from pathlib import Path
from typing import Any

from livepupil.descriptions import read_toml, validated
from livepupil.errors import LivepupilError
from livepupil.settings.display import DisplaySettings
from livepupil.settings.model import ModelSettings
from livepupil.settings.tracker import TrackerSettings

CONFIG_VERSION = 1


class Settings(TrackerSettings, DisplaySettings, ModelSettings):
    """Every setting that shapes a result."""

    @classmethod
    def load(cls, config: Path | None = None, **overrides: Any) -> "Settings":
        """The defaults, then the configuration file, then `overrides`."""
        stored = _read_config(config) if config else {}
        return validated(cls, stored | overrides, f"Bad settings (with {config})" if config else "Bad settings")


def _read_config(path: Path) -> dict[str, Any]:
    stored = {key.lower().replace("-", "_"): value for key, value in read_toml(path).items()}
    version = stored.pop("version", CONFIG_VERSION)
    if version != CONFIG_VERSION:
        raise LivepupilError(
            f"{path} has version {version!r}; this livepupil reads {CONFIG_VERSION}. Upgrade livepupil."
        )
    # Files are named relative to the configuration, so that it works from any folder.
    for key, value in stored.items():
        if isinstance(value, str) and (key == "person" or value.lower().endswith(".toml")):
            stored[key] = str(path.parent / Path(value).expanduser())
    return stored
