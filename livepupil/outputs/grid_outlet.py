"""Publish a display's luminance grid as a light stream."""

import socket

import numpy as np
import pylsl

from livepupil.signals import GRID_SHAPE, Light
from livepupil.sources.light.stream_format import STREAM_TYPE, GridLayout

BUFFER_S = 2  # of 100 samples each, at rate 0; a stalled reader has no use for older light


class GridOutlet:
    """It declares the rate 0, since capture can have gaps; `hold_s` tells readers when a value has gone stale."""

    def __init__(self, name: str, aspect: float, hold_s: float, shape: tuple[int, int] = GRID_SHAPE) -> None:
        self.aspect, self._shape = aspect, shape
        layout = GridLayout(rows=shape[0], columns=shape[1], aspect=aspect, hold_s=hold_s)
        source_id = f"livepupil-light-{name}@{socket.gethostname()}"
        info = pylsl.StreamInfo(name, STREAM_TYPE, shape[0] * shape[1], pylsl.IRREGULAR_RATE, "float32", source_id)
        grid = info.desc().append_child("grid")
        for key, value in layout.model_dump().items():
            grid.append_child_value(key, str(value))
        self._outlet = pylsl.StreamOutlet(info, max_buffered=BUFFER_S)

    def push(self, light: Light) -> None:
        """A whole-field value, such as the NaN of a lost source, fills the grid."""
        grids = light.cd_m2[:, None, None] if light.cd_m2.ndim == 1 else light.cd_m2
        rows = np.broadcast_to(grids, (len(grids), *self._shape)).reshape(len(grids), -1)
        self._outlet.push_chunk(np.array(rows, np.float32), light.time_s.tolist())

    def have_consumers(self) -> bool:
        return bool(self._outlet.have_consumers())
