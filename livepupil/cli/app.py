"""The entry point. Command modules import numba, pylsl and Qt inside their functions, so `--help` is quick."""

import io
import sys
from importlib import import_module
from typing import Annotated

import typer

from livepupil import __version__
from livepupil.errors import LivepupilError

# Each is a module of this package that holds a function of the same name.
COMMANDS = (
    "demo",
    "run",
    "monitor",
    "doctor",
    "correct",
    "calibrate",
    "fit",
    "evaluate",
    "predict",
    "capture",
    "bridge",
    "simulate",
)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"livepupil {__version__}")
        raise typer.Exit


def _overview(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Live arousal from the pupil, with the response to light removed. Start with `livepupil demo`."""


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # on Windows a pipe has a code page, and many lack the ² of cd/m²
        sys.stdout.reconfigure(errors="replace")
    app = typer.Typer(callback=_overview, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    asked = [name for name in sys.argv[1:2] if name in COMMANDS]
    for name in asked or COMMANDS:
        app.command()(getattr(import_module(f"livepupil.cli.{name}"), name))
    try:
        app(prog_name="livepupil")
    except LivepupilError as error:
        sys.exit(f"livepupil: {error}")
