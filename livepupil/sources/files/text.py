"""Read a text file in blocks of whole lines, so that memory does not grow with the file."""

import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from livepupil.errors import LivepupilError

MAX_FILE_BYTES = 50 * 10**9
MAX_LINE_CHARS = 10**6
BLOCK_CHARS = 2**21


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Refuse a file that is too large, and explain a failure to read it."""
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise LivepupilError(f"{path} is over the limit of {MAX_FILE_BYTES // 10**9} GB. Split the recording.")
        if not path.is_file():
            raise LivepupilError(f"{path} is a folder or a pipe. Name a file.")
        yield
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise LivepupilError(f"Cannot read {path}: {cause}. Check the name, and that the file is whole.") from error


@contextmanager
def open_text(path: Path) -> Iterator[IO[str]]:
    # Vendors write names and notes in any code page; that must not bar the numbers beside them.
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    with reading(path), opener(path, "rt", encoding="utf-8-sig", errors="replace") as file:
        yield file


def read_line(file: IO[str], path: Path) -> str:
    line = file.readline(MAX_LINE_CHARS)
    if len(line) == MAX_LINE_CHARS:
        raise LivepupilError(f"{path} has a line of a million characters or more. Check that it is a table.")
    return line


def read_block(file: IO[str], path: Path) -> str:
    """The next whole lines, each with its line end; empty at the end of the file."""
    text = file.read(BLOCK_CHARS) + read_line(file, path)
    return text + "\n" if text and not text.endswith("\n") else text
