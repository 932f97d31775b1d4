"""Write a file whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from livepupil.errors import LivepupilError


@contextmanager
def write_atomically(path: Path) -> Iterator[BinaryIO]:
    """Yield a scratch file beside `path` that takes its place only if the block succeeds."""
    scratch = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        with scratch.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        scratch.replace(path)
    except OSError as error:
        raise LivepupilError(
            f"Cannot write {path}: {error.strerror or error}. Close any program that has it open, or choose a folder "
            "that exists, is writable and has room."
        ) from error
    finally:
        if scratch.exists():
            scratch.unlink()
