import gc
import shutil
import subprocess

import pytest

from tests.support import require


@pytest.fixture(scope="session")
def qt():
    """Qt on a small laptop's screen. Qt cannot outlive its X server, so the server ends when this process does."""
    from livepupil.monitor.application import start_qt

    require(shutil.which("Xvfb"), "Xvfb is not installed")
    arguments = ["Xvfb", "-displayfd", "1", "-screen", "0", "1366x768x24", "-nolisten", "tcp", "-terminate"]
    server = subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DISPLAY", f":{server.stdout.readline().strip()}")
        patch.setenv("QT_QPA_PLATFORM", "xcb")
        start_qt()
    return server


@pytest.fixture
def shown(qt, monkeypatch):
    """Shows a window, and fails the test if Qt's calls into Python raised."""
    windows, errors = [], []
    monkeypatch.setattr("sys.excepthook", lambda _, error, __: errors.append(error))

    def show(window):
        windows.append(window)
        window.show()
        return window

    yield show
    while windows:
        windows.pop().close()
    gc.collect()  # here, not on some later test's thread
    assert not errors
