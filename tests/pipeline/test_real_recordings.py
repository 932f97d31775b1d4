"""Accuracy on people's recordings, where they are at hand. Their sources are in docs/accuracy.md."""

import subprocess
import sys

from quality import error_by_quality

from tests.support import shared


def test_the_error_is_larger_where_quality_is_lower():
    for low, middle, high in error_by_quality(shared("recordings").parent).values():
        assert low > middle > high


def test_every_accuracy_target_is_met():
    command = [sys.executable, shared("score/score.py"), "--program", f'"{sys.executable}" -m livepupil']
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
