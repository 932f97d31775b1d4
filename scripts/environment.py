"""The checkout's own virtual environment, made and kept up to date on demand."""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def python_with(extras: str = "") -> str:
    """The path of a Python that has livepupil and the given extras installed."""
    folder = ROOT / f".venv-{sys.version_info.major}.{sys.version_info.minor}"
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    wanted, installed = (ROOT / "pyproject.toml").read_bytes(), folder / f"installed-{extras or 'plain'}"
    if not python.exists():
        venv.create(folder, with_pip=True)
    if not installed.exists() or installed.read_bytes() != wanted:
        print(f"Installing livepupil into {folder.name}; this takes a minute or two.", flush=True)
        target = f".[{extras}]" if extras else "."
        if subprocess.call(
            [python, "-m", "pip", "install", "-q", "--disable-pip-version-check", "-e", target], cwd=ROOT
        ):
            sys.exit("The installation failed; pip's message is above.")
        installed.write_bytes(wanted)
    return str(python)
