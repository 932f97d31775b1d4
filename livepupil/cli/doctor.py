"""`livepupil doctor`: check a set-up."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from livepupil.cli.options import Local, with_settings
from livepupil.errors import LivepupilError
from livepupil.settings import Settings
from livepupil.settings.display import DisplaySettings
from livepupil.settings.tracker import TrackerSettings


@with_settings(TrackerSettings, DisplaySettings)
def doctor(
    settings: Settings,
    eye: Annotated[str | None, Option(help="The tracker to check, as for `run`.")] = None,
    light: Annotated[str | None, Option(help="The light source to try, as for `run`.")] = None,
    picture: Annotated[Path | None, Option(help="Save what the light source shows to this new PNG file.")] = None,
    seconds: Annotated[float, Option(min=0.5, max=60, help="How long to listen to the streams.")] = 2.0,
    local: Local = False,
) -> None:
    """List the LSL streams, try the tracker and the light source, and say what to mend. Exits with 1 if anything."""
    if picture and (picture.exists() or picture.suffix.lower() != ".png"):
        raise LivepupilError(f"Cannot save the picture as {picture}. Give the name of a new file that ends in .png.")
    from livepupil.doctor.report import report

    if not report(eye, light, picture, seconds, settings):
        raise typer.Exit(1)
