"""List the streams of an XDF file, and load chosen ones with pyxdf.

pyxdf trusts every length that it reads and skips damage with only a log line, so the chunks are checked here first.
"""

import io
import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, cast

import numpy as np
import pyxdf

from livepupil.errors import LivepupilError
from livepupil.lsl.description import StreamDescription
from livepupil.outputs.xdf import BOUNDARY_MARK, Tag
from livepupil.signals import Floats
from livepupil.sources.files.text import reading

MAX_LOADED_BYTES = 8 * 10**9
_MAX_CHUNK_BYTES = 10**9
_MAGIC = b"XDF:"


class _Chunk(NamedTuple):
    start: int
    length: int
    sample_count: int


@dataclass(frozen=True)
class XdfStream(StreamDescription):
    chunks: list[_Chunk] = field(default_factory=list, repr=False)

    @property
    def sample_count(self) -> int:
        return sum(chunk.sample_count for chunk in self.chunks)

    def __str__(self) -> str:
        kind = "text" if self.is_text else f"{self.channel_count} channel(s)"
        return f"{self.address} (type {self.type}, source_id {self.source_id!r}, {kind}, {self.sample_count} samples)"


class Samples(NamedTuple):
    time_s: Floats
    values: Any  # an (n, channels) array in the stream's own type, or n lists of strings


def is_xdf(path: Path) -> bool:
    with reading(path), path.open("rb") as file:
        return file.read(len(_MAGIC)) == _MAGIC or path.name.lower().endswith((".xdf", ".xdfz", ".xdf.gz"))


class XdfFile:
    """Opening reads only the headers. `cut_off` says that the file ends inside a chunk, as after a crash."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.cut_off = False
        self._streams: dict[bytes, XdfStream] = {}
        with reading(path), path.open("rb") as file:
            if file.read(len(_MAGIC)) != _MAGIC:
                raise LivepupilError(f"{path} is empty, compressed or not XDF. Check the name, or unpack the file.")
            self._index(file, path.stat().st_size)
        self.streams = list(self._streams.values())

    def listing(self) -> str:
        return "".join(f"\n  {stream}" for stream in self.streams) or " none"

    def load(self, stream: XdfStream, synchronize: bool = True) -> Samples:
        """One stream's samples, never dejittered; on the recorder's clock, or else as the sender stamped them."""
        if sum(chunk.length for chunk in stream.chunks) > MAX_LOADED_BYTES:
            limit = f"{MAX_LOADED_BYTES // 10**9} GB"
            raise LivepupilError(f"{self.path}: {stream} is over the limit of {limit}. Record shorter files.")
        with _complaints() as complaints, np.errstate(all="ignore"):
            excerpt = self._excerpt(stream.chunks)
            try:
                (loaded,), _ = pyxdf.load_xdf(excerpt, synchronize_clocks=synchronize, dejitter_timestamps=False)
            except Exception as error:  # pyxdf raises whatever the damage leads to
                raise self._damaged(f"in stream {stream.name}") from error
            if complaints or not np.isfinite(loaded["time_stamps"]).all():
                raise self._damaged(f"in stream {stream.name}")
        return Samples(loaded["time_stamps"], loaded["time_series"])

    def _excerpt(self, chunks: Sequence[_Chunk]) -> BinaryIO:
        excerpt = io.BytesIO()
        excerpt.write(_MAGIC)
        with reading(self.path), self.path.open("rb") as file:
            for chunk in chunks:
                file.seek(chunk.start)
                excerpt.write(file.read(chunk.length))
        excerpt.seek(0)
        return excerpt

    def _index(self, file: BinaryIO, size: int) -> None:
        while (start := file.tell()) < size:
            try:
                length = _read_count(file)
                if not 2 <= length <= _MAX_CHUNK_BYTES:
                    raise ValueError
                end = file.tell() + length
                if end > size:
                    raise EOFError
                self._note_chunk(file, start, end)
            except (EOFError, ValueError, KeyError, LivepupilError) as error:
                if not _is_unfinished_end(file, start, isinstance(error, EOFError)):
                    raise self._damaged(f"at byte {start:,} of {size:,}") from error
                self.cut_off = True
                return
            file.seek(end)

    def _note_chunk(self, file: BinaryIO, start: int, end: int) -> None:
        tag = Tag(int.from_bytes(file.read(2), "little"))
        if tag not in (Tag.STREAM_HEADER, Tag.SAMPLES, Tag.CLOCK_OFFSET):
            return
        key = file.read(4)
        if tag == Tag.STREAM_HEADER:
            if key in self._streams:
                raise ValueError
            xml = file.read(max(end - file.tell(), 0)).decode(errors="replace")
            self._streams[key] = cast(XdfStream, XdfStream.from_xml(xml))
        stream = self._streams[key]
        count = _read_count(file) if tag == Tag.SAMPLES else 0
        if not 0 <= count * (1 + stream.channel_count) <= end - file.tell() or stream.channel_count < 0:
            raise ValueError
        stream.chunks.append(_Chunk(start, end - start, count))

    def _damaged(self, where: str) -> LivepupilError:
        return LivepupilError(f"{self.path} is damaged {where}. Copy it again from the computer that recorded it.")


def _read_count(file: BinaryIO) -> int:
    width = file.read(1)
    if width not in (b"\x01", b"\x04", b"\x08"):
        raise ValueError
    digits = file.read(width[0])
    if len(digits) < width[0]:
        raise EOFError
    return int.from_bytes(digits, "little")


def _is_unfinished_end(file: BinaryIO, start: int, runs_past_end: bool) -> bool:
    """A crash leaves part of one chunk, and a power cut leaves zeros. A wrong length has more chunks after it."""
    file.seek(start)
    rest = file.read(2**24)
    return BOUNDARY_MARK not in rest if runs_past_end else not rest.strip(b"\0")


@contextmanager
def _complaints() -> Iterator[list[logging.LogRecord]]:
    """Collect pyxdf's errors, and keep its log off the terminal."""
    logger, handler = logging.getLogger("pyxdf"), BufferingHandler(capacity=10**6)
    handler.setLevel(logging.ERROR)
    logger.addHandler(handler)
    try:
        yield handler.buffer
    finally:
        logger.removeHandler(handler)
