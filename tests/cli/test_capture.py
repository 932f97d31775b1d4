import socket
import subprocess

import numpy as np
import pytest

from tests.daemon.harness import unique
from tests.sources.light.watching import Watched, set_resolution, window
from tests.support import LIVEPUPIL, assert_refused, livepupil


def test_the_screen_reaches_a_reader_through_a_change_of_shape(xvfb):
    name = unique("capture")
    command = [*LIVEPUPIL, "capture", "--name", name, "--white", "120", "--capture-hz", "20"]
    with window("patch", 0, 0, 320, 720), subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as capture:
        try:
            assert f"--light lsl:{name}@{socket.gethostname()}" in capture.stderr.readline()
            with Watched(f"lsl:{name}@{socket.gethostname()}") as stream:
                light = stream.light()
                assert light.cd_m2[-1, 0] == pytest.approx([120] * 16 + [0.2] * 48, rel=0.01)
                assert light.hold_s == pytest.approx(0.25)
                assert_refused(livepupil("capture", "--name", name), "already running")
                set_resolution(640, 480)
                assert stream.light(lambda grid: np.mean(grid > 50) == 0.5).aspect == pytest.approx(4 / 3)
        finally:
            capture.terminate()
    assert capture.returncode == 0
