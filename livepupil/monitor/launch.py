"""Open the live window in a process of its own, so that closing or crashing it never touches the data."""

import subprocess
import sys


def start_monitor(name: str) -> "subprocess.Popen[bytes]":
    return subprocess.Popen([sys.executable, "-m", "livepupil", "monitor", f"--name={name}"], stdin=subprocess.DEVNULL)
