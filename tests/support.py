"""Helpers for tests in any folder."""

import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LIVEPUPIL = [sys.executable, "-m", "livepupil"]


def require(condition, reason):
    """Skip on a user's machine; in CI a missing part is a failure."""
    if not condition:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def shared(relative):
    """A file of third-party data that is not part of the project."""
    path = ROOT.parent / "shared" / relative
    if not path.exists():
        pytest.skip(f"the evaluation data ({relative}) are not beside this checkout")
    return path


def livepupil(*arguments, timeout=180, **options):
    return subprocess.run(
        [*LIVEPUPIL, *map(str, arguments)], capture_output=True, text=True, timeout=timeout, **options
    )


def assert_refused(result, *phrases):
    assert result.returncode != 0
    assert "Traceback" not in result.stderr
    for phrase in phrases:
        assert phrase in result.stderr


def wait_until(condition, timeout_s=30):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + timeout_s
    while not (value := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)
    return value
