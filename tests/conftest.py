"""Confine LSL before anything can open it, and keep parallel workers from seeing each other's streams."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

from livepupil.lsl.local import LOCAL_CONFIG
from tests.support import require

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")

SESSION_ID = f"livepupil-tests-{os.getpid()}"
_worker = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
_first_port = 17000 + 100 * _worker
_config_folder = tempfile.TemporaryDirectory()
_config = Path(_config_folder.name) / "lsl_api.cfg"
_config.write_text(
    LOCAL_CONFIG.read_text()
    .replace("[ports]", f"[ports]\nMulticastPort = {_first_port}\nBasePort = {_first_port + 1}\nPortRange = 64")
    .replace("[lab]", f"[lab]\nSessionID = {SESSION_ID}")
)
os.environ["LSLAPICFG"] = str(_config)


@pytest.fixture
def lsl_session_id():
    return SESSION_ID


@pytest.fixture
def xvfb(monkeypatch):
    """A 1280x720 X server of this test's own, named by DISPLAY."""
    require(shutil.which("Xvfb"), "Xvfb is not installed")
    arguments = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x720x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        display = f":{server.stdout.readline().strip()}"
        monkeypatch.setenv("DISPLAY", display)
        monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
        yield display
        server.terminate()
