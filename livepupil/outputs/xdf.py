"""The chunks of an XDF 1.0 file, as bytes (https://github.com/sccn/xdf/wiki/Specifications)."""

import struct
from collections.abc import Sequence
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from livepupil.signals import Floats

_DECLARATION = '<?xml version="1.0"?>'
_HAS_TIMESTAMP = 8
BOUNDARY_MARK = bytes.fromhex("43a546dccbf5410fb30ed5467383cbe4")
_VALUE_TYPES = {"double64": "<f8", "float32": "<f4", "int64": "<i8", "int32": "<i4", "int16": "<i2", "int8": "i1"}


class Tag(IntEnum):
    FILE_HEADER = 1
    STREAM_HEADER = 2
    SAMPLES = 3
    CLOCK_OFFSET = 4
    BOUNDARY = 5
    STREAM_FOOTER = 6


def file_header(started: str) -> bytes:
    xml = f"{_DECLARATION}<info><version>1.0</version><datetime>{started}</datetime></info>"
    return b"XDF:" + _chunk(Tag.FILE_HEADER, xml.encode())


def stream_header(stream_id: int, info_xml: str) -> bytes:
    return _stream_chunk(Tag.STREAM_HEADER, stream_id, info_xml.encode())


def numbers(stream_id: int, time_s: Floats, values: NDArray, channel_format: str) -> bytes:
    layout = [("flag", "u1"), ("time_s", "<f8"), ("values", _VALUE_TYPES[channel_format], values.shape[1:])]
    samples = np.empty(len(time_s), layout)
    samples["flag"], samples["time_s"], samples["values"] = _HAS_TIMESTAMP, time_s, values
    return _stream_chunk(Tag.SAMPLES, stream_id, _count(len(samples)) + samples.tobytes())


def texts(stream_id: int, time_s: Floats, values: Sequence[str]) -> bytes:
    samples = [
        struct.pack("<Bd", _HAS_TIMESTAMP, stamp) + _count(len(text)) + text
        for stamp, text in zip(time_s, map(str.encode, values), strict=True)
    ]
    return _stream_chunk(Tag.SAMPLES, stream_id, _count(len(samples)) + b"".join(samples))


def clock_offset(stream_id: int, time_s: float, offset_s: float) -> bytes:
    return _stream_chunk(Tag.CLOCK_OFFSET, stream_id, struct.pack("<dd", time_s, offset_s))


def boundary() -> bytes:
    """Where a reader can pick up again after damage."""
    return _chunk(Tag.BOUNDARY, BOUNDARY_MARK)


def stream_footer(stream_id: int, first_s: float, last_s: float, samples: int) -> bytes:
    xml = (
        f"{_DECLARATION}<info><first_timestamp>{first_s}</first_timestamp><last_timestamp>{last_s}</last_timestamp>"
        f"<sample_count>{samples}</sample_count></info>"
    )
    return _stream_chunk(Tag.STREAM_FOOTER, stream_id, xml.encode())


def _stream_chunk(tag: Tag, stream_id: int, content: bytes) -> bytes:
    return _chunk(tag, struct.pack("<I", stream_id) + content)


def _chunk(tag: Tag, content: bytes) -> bytes:
    return _count(len(content) + 2) + struct.pack("<H", tag) + content


def _count(number: int) -> bytes:
    return struct.pack("<BI", 4, number)
