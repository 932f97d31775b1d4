"""Record streams to an XDF file, from a thread of its own, so that a slow or full disk never holds up the data."""

import threading
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
from pylsl import local_clock

from livepupil.errors import LivepupilError
from livepupil.outputs import xdf
from livepupil.outputs.streams import LOCAL_CLOCK_TAG
from livepupil.signals import Floats

_WRITE_INTERVAL_S = 0.25
_LANDMARK_INTERVAL_S = 5.0
_CLOSE_TIMEOUT_S = 5.0
_MOST_WAITING = 100_000  # pushes; about half a minute of the fastest tracker


@dataclass(eq=False)
class RecordedStream:
    id: int
    header: bytes
    format: str
    samples: int = 0
    first_s: float = 0.0
    last_s: float = 0.0


class Recorder:
    """Timestamps must be on the local LSL clock. After a failure, `failure` says why, and samples are ignored."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.failure: str | None = None
        try:
            self._file = path.open("xb", buffering=0)
        except OSError as error:
            raise LivepupilError(
                f"Cannot record to {path}: {error.strerror}. Choose a new file name, in a folder that can be written."
            ) from error
        self._streams: dict[tuple[str, ...], RecordedStream] = {}
        self._announced: list[RecordedStream] = []
        self._waiting: deque[tuple[RecordedStream, Floats, Any]] = deque()
        self._next_landmark_s = 0.0
        self._closing = threading.Event()
        self._writer = threading.Thread(target=self._write_until_closed, name="recorder", daemon=True)
        self._writer.start()

    def stream(self, info_xml: str) -> RecordedStream:
        """The place of an LSL stream in the file. A sender that is restarted just as it was keeps its place."""
        info = ElementTree.fromstring(info_xml)
        # Trackers declare false rates and leave gaps; readers would "dejitter" the timestamps to fit.
        for rate in info.findall("nominal_srate"):
            rate.text = "0"
        ElementTree.SubElement(info, LOCAL_CLOCK_TAG).text = "true"
        layout = ("name", "type", "source_id", "channel_count", "channel_format", "desc")
        key = tuple(ElementTree.tostring(part, "unicode") for tag in layout for part in info.findall(tag))
        if key not in self._streams:
            stream_id = len(self._streams) + 1
            header = xdf.stream_header(stream_id, ElementTree.tostring(info, "unicode"))
            self._streams[key] = RecordedStream(stream_id, header, info.findtext("channel_format", ""))
        return self._streams[key]

    def add(self, stream: RecordedStream, time_s: Floats, values: Any) -> None:
        """`values` is an array with a row for each time, or a list of strings. It must not change afterwards."""
        if len(self._waiting) > _MOST_WAITING:
            self._fail("the disk does not keep up")
        if self.failure is None:
            self._waiting.append((stream, time_s, values))

    def close(self) -> None:
        self._closing.set()
        self._writer.join(_CLOSE_TIMEOUT_S)
        if self._writer.is_alive():
            self._fail("the disk does not answer")

    def discard(self) -> None:
        self.close()
        self.path.unlink(missing_ok=True)

    def _fail(self, cause: str) -> None:
        self.failure = self.failure or f"Recording to {self.path} has stopped: {cause}. What was written can be read."

    def _write_until_closed(self) -> None:
        try:
            with self._file:
                self._write(xdf.file_header(datetime.now().astimezone().isoformat(timespec="seconds")))
                while not self._closing.wait(_WRITE_INTERVAL_S):
                    self._write(b"".join(self._new_chunks()))
                self._write(b"".join(self._new_chunks()))
                self._write(b"".join(xdf.stream_footer(s.id, s.first_s, s.last_s, s.samples) for s in self._announced))
        except OSError as error:
            self._fail(error.strerror or str(error))
            self._waiting.clear()

    def _write(self, chunks: bytes) -> None:
        """All or nothing: readers can take the remains of a cut chunk for a sample."""
        whole_bytes = self._file.tell()
        try:
            while chunks:
                chunks = chunks[self._file.write(chunks) :]
        except OSError:
            with suppress(OSError):
                self._file.truncate(whole_bytes)
            raise

    def _new_chunks(self) -> Iterator[bytes]:
        pushes = defaultdict(list)
        for _ in range(len(self._waiting)):
            stream, time_s, values = self._waiting.popleft()
            pushes[stream].append((time_s, values))
        for stream in list(self._streams.values())[len(self._announced) :]:
            self._announced.append(stream)
            self._next_landmark_s = 0.0
            yield stream.header
        if (now_s := local_clock()) >= self._next_landmark_s:
            self._next_landmark_s = now_s + _LANDMARK_INTERVAL_S
            yield xdf.boundary()
            yield from (xdf.clock_offset(stream.id, now_s, 0.0) for stream in self._announced)
        for stream, parts in pushes.items():
            yield _samples_chunk(stream, *zip(*parts, strict=True))


def _samples_chunk(stream: RecordedStream, times: tuple[Floats, ...], values: tuple[Any, ...]) -> bytes:
    time_s = np.concatenate(times)
    stream.first_s = stream.first_s if stream.samples else float(time_s[0])
    stream.last_s = float(time_s[-1])
    stream.samples += len(time_s)
    if stream.format == "string":
        return xdf.texts(stream.id, time_s, [text for part in values for text in part])
    return xdf.numbers(stream.id, time_s, np.concatenate(values), stream.format)
