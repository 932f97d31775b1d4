"""The light stream: float channels in cd/m², one for the whole field or a grid row by row from the top left."""

import math
from collections.abc import Mapping
from typing import Literal
from xml.etree import ElementTree

import numpy as np
from pydantic import BaseModel, Field

from livepupil.descriptions import validated
from livepupil.errors import LivepupilError
from livepupil.light.mask import apply_mask
from livepupil.lsl.description import StreamDescription
from livepupil.pipeline.light_queue import MAX_CD_M2
from livepupil.settings.display import DisplaySettings
from livepupil.signals import Floats, Light

STREAM_TYPE = "Luminance"
MAX_CELLS = 16384
JITTER_S = 0.15


class GridLayout(BaseModel):
    """The children of the <grid> element in a stream's description."""

    version: Literal["1"] = "1"
    rows: int = Field(gt=0)
    columns: int = Field(gt=0)
    aspect: float = Field(16 / 9, gt=0.05, lt=20)
    hold_s: float | None = Field(None, gt=0)  # lets a sender that declares rate 0 say how soon its values go stale


def layout_of(stream: StreamDescription) -> GridLayout | None:
    entries = ElementTree.fromstring(stream.xml).findall("desc/grid/*")
    return read_layout(stream.name, stream.channel_count, {entry.tag: (entry.text or "").strip() for entry in entries})


def read_layout(name: str, channels: int, grid: Mapping[str, str]) -> GridLayout | None:
    """The layout that the texts of a stream's <grid> element give, or None for the whole field."""
    if channels == 1:
        return None
    if channels > MAX_CELLS:
        raise LivepupilError(f"The light stream {name} has {channels} channels. Send at most {MAX_CELLS}.")
    if not grid:
        raise LivepupilError(
            f"The stream {name} has {channels} channels and no <grid> element, so it is not a light stream. Name "
            "another, send one channel, or describe the grid's rows and columns as in docs/light.md."
        )
    layout = validated(GridLayout, dict(grid), f"The <grid> of the light stream {name}")
    if layout.rows * layout.columns != channels:
        raise LivepupilError(
            f"The light stream {name} has {channels} channels but a grid of {layout.rows} by {layout.columns}. "
            "Send one channel for each cell."
        )
    return layout


def hold_at(rate_hz: float) -> float:
    """How long one value of a regular source can be trusted."""
    return JITTER_S + 2 / rate_hz


def hold_of(layout: GridLayout | None, declared_rate_hz: float) -> float:
    """How long one value of a stream can be trusted. A stream of no declared rate may send only the changes."""
    if layout and layout.hold_s:
        return layout.hold_s
    return hold_at(declared_rate_hz) if declared_rate_hz > 0 else math.inf


def stream_light(
    time_s: Floats, values: np.ndarray, layout: GridLayout | None, settings: DisplaySettings, hold_s: float = math.inf
) -> Light:
    """Light from (samples, channels) values. A sample with any impossible value is unknown as a whole."""
    possible = ((values >= 0) & (values <= MAX_CD_M2)).all(axis=1, keepdims=True)
    cd_m2 = np.where(possible, values, np.nan).astype(np.float32)
    if layout is None:
        return Light(time_s, cd_m2[:, 0], hold_s)
    return Light(time_s, apply_mask(cd_m2.reshape(-1, layout.rows, layout.columns), settings), hold_s, layout.aspect)
