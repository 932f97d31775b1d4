import shutil
import subprocess
import sys

from tests.support import ROOT, require


def test_the_short_soak():
    require(shutil.which("Xvfb"), "Xvfb is not installed")
    command = [sys.executable, ROOT / "scripts" / "soak.py", "--hours", "0.2", "--minutes", "0.15", "--seed", "1"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "counted as dropped" in result.stdout
