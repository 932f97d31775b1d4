"""Light that has arrived and that the model's steps have yet to reach."""

import numpy as np

from livepupil.signals import GRID_SHAPE, REGIONS, Floats, Light, Luminances

# Columns of `LightQueue.info`. A row of `values` is one luminance, REGIONS of them, a recorded step, or a grid.
TIME, STALE_FROM, VIEW = 0, 1, 2
INFO_COLUMNS = VIEW + 4
GRID_CELLS = GRID_SHAPE[0] * GRID_SHAPE[1]
MAX_CD_M2 = 1e6


def _resampling(source: int, target: int) -> Luminances:
    """The matrix that averages `source` cells into `target` cells by their overlap."""
    edges = np.clip(np.linspace(0, source, target + 1)[:, None] - np.arange(source), 0, 1)
    return (np.diff(edges, axis=0) * target / source).astype(np.float32)


def as_rows(light: Light) -> Luminances:
    """One row for each time, with grids brought to GRID_SHAPE."""
    cd_m2 = np.asarray(light.cd_m2, np.float32)
    if len(cd_m2) != len(light.time_s) or not (cd_m2.ndim in (1, 3) or cd_m2.shape[1:] in ((1,), (REGIONS,))):
        raise ValueError(f"Light of shape {cd_m2.shape} does not suit {len(light.time_s)} times.")
    if cd_m2.ndim == 3 and cd_m2.shape[1:] != GRID_SHAPE:
        cd_m2 = _resampling(cd_m2.shape[1], GRID_SHAPE[0]) @ cd_m2 @ _resampling(cd_m2.shape[2], GRID_SHAPE[1]).T
    return cd_m2.reshape(len(cd_m2), -1)


class LightQueue:
    """Rows `head` to `count` of two arrays that the kernel reads in place."""

    def __init__(self) -> None:
        self.info: Floats = np.empty((0, INFO_COLUMNS))
        self.values: Luminances = np.empty((0, 1), np.float32)
        self.cursor = np.zeros(2, np.int64)  # head, count

    def append(self, time_s: Floats, values: Luminances, hold_s: float, view: tuple[float, ...]) -> None:
        head, count = self.cursor.tolist()
        if values.shape[1] != self.values.shape[1]:
            if head < count and np.isnan(values).all():  # "unknown from here on" suits any layout
                values = np.full((len(values), self.values.shape[1]), np.nan, np.float32)
            else:
                self.info, self.values = self.info[:0], np.empty((0, values.shape[1]), np.float32)
                head = count = 0
        if head < count and time_s[0] < self.info[count - 1, TIME]:  # a clock stepped back: the newer light wins
            count = head + int(np.searchsorted(self.info[head:count, TIME], time_s[0]))
        if count + len(values) > len(self.values):
            spare = max(count - head, len(values), 64)
            self.info = np.pad(self.info[head:count], ((0, spare), (0, 0)))
            self.values = np.pad(self.values[head:count], ((0, spare), (0, 0)))
            head, count = 0, count - head
        end = count + len(values)
        self.values[count:end] = values
        self.info[count:end, TIME] = time_s
        self.info[count:end, STALE_FROM] = time_s + hold_s
        self.info[count:end, VIEW:] = view
        self.cursor[:] = head, end

    def drop_before(self, time_s: float) -> None:
        """Keep the light that holds at `time_s`, and all after it."""
        head, count = self.cursor.tolist()
        self.cursor[0] += max(int(np.searchsorted(self.info[head:count, TIME], time_s)) - 1, 0)
