"""The options of the commands that take many recordings."""

from pathlib import Path
from typing import Annotated

import typer

_REPEAT = "Once for all recordings, or once for each."

Recordings = Annotated[
    list[Path],
    typer.Argument(
        help="Eye files, or one study folder with Input/Eyetracking/<person>/<film>.csv and Input/Movies. "
        "NAME.mp4 or NAME.light.csv beside an eye file is taken for its light.",
        show_default=False,
    ),
]
Videos = Annotated[list[Path] | None, typer.Option(help=f"Video of what the display showed. {_REPEAT}")]
Lights = Annotated[
    list[str] | None, typer.Option(help=f"CSV of time_s and luminance_cd_m2, or lsl:NAME in an XDF file. {_REPEAT}")
]
VideoStarts = Annotated[
    list[str] | None, typer.Option(help=f"When the first frame was shown: seconds, or a marker's text. {_REPEAT}")
]
Markers = Annotated[list[Path] | None, typer.Option(help=f"CSV of time_s, marker and optional duration_s. {_REPEAT}")]
Ratings = Annotated[list[Path] | None, typer.Option(help=f"CSV of time_s and a continuous rating. {_REPEAT}")]
Jobs = Annotated[int | None, typer.Option(min=1, max=256, help="People to work on at once; by default up to 4.")]
