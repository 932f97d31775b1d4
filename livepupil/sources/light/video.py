"""The light of a video file, by its frames' own timestamps."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import av
import numpy as np

from livepupil.errors import LivepupilError
from livepupil.settings import Settings
from livepupil.signals import Light, Luminances
from livepupil.sources.light.decoded import FrameMeter

FRAMES_PER_CHUNK = 32
# Without this option av fails on a title that is not UTF-8; from version 19 it neither needs nor takes it.
_ANY_TITLE: dict[str, Any] = {"metadata_errors": "replace"} if int(av.__version__.partition(".")[0]) < 19 else {}


class Frame(NamedTuple):
    time_s: float
    duration_s: float
    cd_m2: Luminances
    aspect: float


def read_video(path: Path | str, settings: Settings, start_s: float = 0.0) -> Iterator[Light]:
    """The first frame is at `start_s`. Each holds until the next, and the last for its own duration."""
    chunk: list[Frame] = []
    for frame in read_frames(path, settings):
        if chunk and (len(chunk) == FRAMES_PER_CHUNK or frame.aspect != chunk[0].aspect):
            yield _as_light(chunk, start_s)
            chunk = []
        chunk.append(frame)
    *others, last = chunk
    if others:
        yield _as_light(others, start_s)
    yield _as_light([last], start_s, last.duration_s)


def _as_light(frames: list[Frame], start_s: float, hold_s: float = float("inf")) -> Light:
    time_s = start_s + np.array([frame.time_s for frame in frames])
    return Light(time_s, np.stack([frame.cd_m2 for frame in frames]), hold_s, frames[0].aspect)


def open_container(path: Path | str) -> av.container.InputContainer:
    # An absolute path cannot be taken for a network address.
    return av.open(str(Path(path).absolute()), "r", **_ANY_TITLE)


def read_frames(path: Path | str, settings: Settings) -> Iterator[Frame]:
    """At least one frame, at rising times from 0."""
    try:
        with open_container(path) as container:
            stream = container.streams.best("video")
            if not isinstance(stream, av.VideoStream):
                raise LivepupilError("it holds no picture. Check the file name")
            stream.codec_context.thread_type = "AUTO"  # the next frames are decoded while this one is measured
            yield from _timed_frames(container.decode(stream), stream, FrameMeter(stream, settings))
    except av.FFmpegError as error:
        raise LivepupilError(
            f"Cannot read the video {path}: {error.strerror}. Check the file name, and that the file plays."
        ) from error
    except LivepupilError as error:
        raise LivepupilError(f"Cannot read the video {path}: {str(error).rstrip('.')}.") from error


def _timed_frames(frames: Iterator[av.VideoFrame], stream: av.VideoStream, meter: FrameMeter) -> Iterator[Frame]:
    tick_s = float(stream.time_base or 1)
    usual_ticks = 1 / float(stream.guessed_rate or 25) / tick_s
    is_avi = stream.container.format.name == "avi"
    first = None
    previous = -math.inf
    for frame in frames:
        ticks: float | None = frame.pts
        if is_avi:  # it stores times only in decoding order, and the decoder's last frames come out with none
            ticks = max(previous + usual_ticks, 0) if frame.dts is None else frame.dts
        if ticks is None or ticks < previous:
            raise LivepupilError("its frames' timestamps are missing or run backwards. Encode it again as MP4")
        if ticks > previous:
            first, previous = ticks if first is None else first, ticks
            yield Frame((ticks - first) * tick_s, (frame.duration or usual_ticks) * tick_s, *meter.measure(frame))
    if first is None:
        raise LivepupilError("it holds no frames. Check that the file plays")
