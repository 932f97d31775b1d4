"""Fetch the frame of a video that was showing at a given time."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import cast

import av
import numpy as np
from PySide6.QtCore import QObject, Signal

from livepupil.sources.light.video import open_container

STILL_WIDTH = 960
_SEEK_LEADS_S = (0.0, 3.0, 30.0)  # in some containers a seek lands after the time asked for


class Stills(QObject):
    """Decodes on a thread and skips requests that were overtaken, so that dragging the slider stays smooth."""

    fetched = Signal(object)  # RGB pixels, or None where the video has no frame

    def __init__(self, path: Path, start_s: float) -> None:
        super().__init__()
        self._path, self._start_s, self._wanted_s = path, start_s, np.nan
        self._decoder = ThreadPoolExecutor(1)

    def request(self, time_s: float) -> None:
        self._wanted_s = time_s
        self._decoder.submit(self._fetch, time_s)

    def close(self) -> None:
        self._decoder.shutdown(cancel_futures=True)

    def _fetch(self, time_s: float) -> None:
        if time_s == self._wanted_s:
            try:
                self.fetched.emit(still_at(self._path, time_s - self._start_s))
            except av.FFmpegError:  # it was read to the end a moment ago, so it has been moved since
                self.fetched.emit(None)


def _time_s(frame: av.VideoFrame) -> float:
    return frame.time or 0.0  # a video without timestamps was refused when it was read


def still_at(path: Path, since_start_s: float) -> np.ndarray | None:
    """Turned and stretched as a player shows it."""
    for lead_s in _SEEK_LEADS_S:
        with open_container(path) as container:
            stream = cast(av.VideoStream, container.streams.best("video"))
            frames = container.decode(stream)
            first = next(frames)
            wanted_s = _time_s(first) + since_start_s + 1e-6
            showing = first if 0 <= since_start_s <= lead_s else None
            if since_start_s > lead_s:
                container.seek(int((wanted_s - lead_s) * av.time_base))
                frames = container.decode(stream)
            for frame in frames:
                if _time_s(frame) > wanted_s:
                    break
                showing = frame
            else:
                if showing and wanted_s > _time_s(showing) + 1 / float(stream.guessed_rate or 25):
                    return None
            if showing:
                return _as_shown(showing, float(stream.sample_aspect_ratio or 1))
    return None


def _as_shown(frame: av.VideoFrame, pixel_aspect: float) -> np.ndarray:
    height = max(round(STILL_WIDTH * frame.height / frame.width / pixel_aspect), 1)
    return np.rot90(frame.to_ndarray(width=STILL_WIDTH, height=height, format="rgb24"), round(frame.rotation / 90))
