"""What only one daemon may have at a time. The system frees these locks when a process dies, however it dies."""

import hashlib
import os
import re
import tempfile
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from livepupil.errors import LivepupilError

_NAME = re.compile(r"\w[\w.-]{0,63}")  # safe in an OSC address, a command line, and the queries that LSL readers build


def check_name(name: str) -> None:
    if not _NAME.fullmatch(name):
        raise LivepupilError(f"--name {name!r} cannot be used. Use up to 64 letters, digits, dots, dashes and _.")


def claim_name(name: str) -> BaseFileLock:
    check_name(name)
    digest = hashlib.sha256(os.fsencode(f"{Path.home()}/{name}")).hexdigest()[:16]  # users share the folder
    return _claim(
        Path(tempfile.gettempdir()) / f"livepupil-{digest}.lock",
        f"A daemon named {name} is already running on this computer. Stop it, or give this one another --name.",
    )


def claim_person_file(path: Path) -> BaseFileLock:
    """`path` must be resolved, so that two names for one file share the lock."""
    if not path.parent.is_dir():
        raise LivepupilError(f"Cannot keep a person file in {path.parent}: there is no such folder. Create it first.")
    return _claim(
        path.parent / f".{path.name}.lock",
        f"Another daemon is using the person file {path}. Stop it, or give this one another --person.",
    )


def _claim(path: Path, refusal: str) -> BaseFileLock:
    lock = FileLock(path, blocking=False, thread_local=False)
    try:
        lock.acquire()
    except Timeout as error:
        raise LivepupilError(refusal) from error
    except OSError as error:
        raise LivepupilError(f"Cannot write in {path.parent}: {error.strerror}. Make it writable.") from error
    return lock
