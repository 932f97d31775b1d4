"""Read TOML files: the user's configuration, and the descriptions of trackers, displays and headsets."""

from pathlib import Path
from typing import Any, TypeVar

import tomli
from pydantic import BaseModel, ValidationError

from livepupil.errors import LivepupilError

Schema = TypeVar("Schema", bound=BaseModel)

_PACKAGE = Path(__file__).parent
# The wheel carries the checkout's top-level folder inside the package.
DEVICES_FOLDER = _PACKAGE / "devices" if (_PACKAGE / "devices").is_dir() else _PACKAGE.parent / "devices"
MAX_DESCRIPTION_BYTES = 1_000_000


def read_small_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_DESCRIPTION_BYTES:
            raise LivepupilError(f"{path} is over 1 MB, too large for a file of this kind. Check the file name.")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise LivepupilError(f"Cannot read {path}: {error.strerror}. Check the file name.") from error
    except UnicodeDecodeError as error:
        raise LivepupilError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from error


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomli.loads(read_small_text(path))
    except (tomli.TOMLDecodeError, RecursionError) as error:
        raise LivepupilError(f"{path} is not valid TOML: {error}. Mend that line.") from error


def validated(schema: type[Schema], values: dict[str, Any], origin: str) -> Schema:
    """Build `schema` from `values`, or say which entries of `origin` are wrong."""
    try:
        return schema.model_validate(values)
    except ValidationError as error:
        faults = []
        # A list whose items are wrong is also reported as too short.
        for fault in [fault for fault in error.errors() if fault["type"] != "too_short"] or error.errors():
            entry = ".".join(str(part) for part in fault["loc"])
            message = "unknown name; check its spelling" if fault["type"] == "extra_forbidden" else fault["msg"]
            faults.append(f"{entry}: {message}" if entry else message.removeprefix("Value error, "))
        raise LivepupilError(f"{origin}: {'; '.join(faults)}.") from error
