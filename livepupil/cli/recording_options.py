"""What the commands that open a recording share."""

import signal
import sys
from pathlib import Path
from typing import Annotated

import typer

Video = Annotated[Path | None, typer.Option(help="Video of what the display showed.")]
LightSource = Annotated[
    str | None,
    typer.Option(help="CSV of time_s and luminance_cd_m2; lsl:NAME for a stream of the XDF file; or none."),
]
VideoStart = Annotated[
    str | None,
    typer.Option(help="When the video's first frame was shown: seconds on the eye file's clock, or a marker's text."),
]
EyeStream = Annotated[str | None, typer.Option(help="The tracker's stream, in an XDF file that has several.")]
DaemonName = Annotated[str | None, typer.Option(help="The daemon to replay, in an XDF file that has several.")]


def exit_on_sigterm() -> None:
    """For a command that writes as it goes, so that its scratch file is removed."""
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
