"""The person file: what has been learned about one person's light response."""

import json
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from livepupil.atomic import write_atomically
from livepupil.descriptions import read_small_text, validated
from livepupil.errors import LivepupilError

FORMAT, VERSION = "livepupil person", 1


class Person(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    model: str
    unit: Literal["mm", "au"]
    device: str
    learned_s: float = Field(ge=0)
    variance_explained: float | None = None  # on the recordings that it was fitted to
    reference_size: float | None = Field(None, gt=0)  # the diameter under the reference light, in `unit`
    parameters: dict[str, float]
    covariance: list[list[float]]  # of the parameters, in their order

    @model_validator(mode="after")
    def _covariance_fits(self) -> "Person":
        count = len(self.parameters)
        if not count or [len(row) for row in self.covariance] != [count] * count:
            raise ValueError("covariance needs one row and one column for each parameter")
        matrix = np.array(self.covariance)
        if abs(matrix).max() > 1e3 or not np.allclose(matrix, matrix.T) or np.linalg.eigvalsh(matrix)[0] < -1e-9:
            raise ValueError("covariance is not a covariance matrix")
        return self

    @classmethod
    def load(cls, path: Path | str) -> "Person":
        damaged = f"{path} is not a sound person file (restore a copy, or name a new file)"
        try:
            stored = json.loads(read_small_text(Path(path)))
        except (ValueError, RecursionError) as error:
            raise LivepupilError(f"{damaged}: {error}.") from error
        if not isinstance(stored, dict) or stored.pop("format", None) != FORMAT:
            raise LivepupilError(f"{damaged}: it lacks the format line.")
        if (version := stored.pop("version", None)) != VERSION:
            raise LivepupilError(f"{path} has version {version!r}; this livepupil reads {VERSION}. Upgrade livepupil.")
        return validated(cls, stored, damaged)

    def save(self, path: Path | str) -> None:
        text = json.dumps({"format": FORMAT, "version": VERSION, **self.model_dump()}, indent=1)
        with write_atomically(Path(path)) as file:
            file.write(text.encode() + b"\n")


def load_if_present(path: Path | None) -> Person | None:
    return Person.load(path) if path and path.exists() else None
