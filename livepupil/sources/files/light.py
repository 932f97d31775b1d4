"""The light of a recording: a table of luminance, a video, or none."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from livepupil.errors import LivepupilError
from livepupil.pipeline.light_queue import MAX_CD_M2
from livepupil.settings import Settings
from livepupil.signals import Light
from livepupil.sources.files.table import LINE, Table, require_finite

VIDEO_ENDINGS = (".mp4", ".mkv", ".mov", ".avi", ".webm", ".wmv", ".flv", ".m4v", ".mpg", ".mpeg")
_TIME, _LUMINANCE = "time_s", "luminance_cd_m2"


class LightFile(NamedTuple):
    """`start_s` and `end_s` are the times of the first and last light; `end_s` is infinite where it is not known."""

    name: str
    start_s: float
    end_s: float
    chunks: Callable[[], Iterator[Light]]
    is_picture: bool = False
    last_value_holds: bool = False
    step_s: float = 0.0  # the mean time between a table's rows


def open_light_table(path: Path) -> LightFile:
    if path.suffix.lower() in VIDEO_ENDINGS:
        raise LivepupilError(f"{path} is a video, and --light takes a table. Give it with --video.")
    table = Table.open(path, (_TIME, _LUMINANCE))
    start_s, end_s, count, known = np.inf, -np.inf, 0, False
    for light in _table_chunks(table):
        start_s, end_s = min(start_s, light.time_s[0]), light.time_s[-1]
        count += len(light.time_s)
        known = known or bool(np.isfinite(light.cd_m2).any())
    if not known:
        raise LivepupilError(f"{path} has no values of {_LUMINANCE}. Fill that column, or give --light none.")
    step_s = (end_s - start_s) / count
    return LightFile(str(path), start_s, end_s, lambda: _table_chunks(table), last_value_holds=True, step_s=step_s)


def _table_chunks(table: Table) -> Iterator[Light]:
    in_cd_m2 = [name for name in table.names if name.endswith("cd_m2")]
    luminance = in_cd_m2[0] if len(in_cd_m2) == 1 else _LUMINANCE
    previous_s = -np.inf
    for block in table.blocks((_TIME, luminance)):
        require_finite(block, _TIME, table.path)
        time_s, cd_m2 = block[_TIME].to_numpy(writable=True), block[luminance].to_numpy()
        faults = {
            "time goes back. Put the rows in time order": np.diff(time_s, prepend=previous_s) < 0,
            f"{luminance} is not from 0 to {MAX_CD_M2:,.0f}. Leave the cell empty where the light is unknown": (
                (cd_m2 < 0) | (cd_m2 > MAX_CD_M2)
            ),
        }
        for fault, rows in faults.items():
            if rows.any():
                raise LivepupilError(f"{table.path}, line {block.filter(pl.Series(rows))[LINE][0]}: {fault}.")
        previous_s = time_s[-1]
        yield Light(time_s, cd_m2.astype(np.float32))


def open_video(path: Path, settings: Settings, start_s: float) -> LightFile:
    import av

    from livepupil.sources.light.video import open_container, read_frames, read_video

    next(read_frames(path, settings))  # an unreadable video is reported as such, not as one that misses the eye's times
    with open_container(path) as container:
        duration_s = (container.duration or np.inf) / av.time_base
    return LightFile(
        str(path), start_s, start_s + duration_s, lambda: read_video(path, settings, start_s), is_picture=True
    )
