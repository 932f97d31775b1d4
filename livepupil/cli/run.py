"""`livepupil run`: the daemon."""

import gc
from pathlib import Path
from typing import Annotated

from typer import Option

from livepupil.cli.options import Local, with_settings
from livepupil.daemon.stopping import stop_at_once_on_ctrl_c
from livepupil.settings import Settings

_EYE_HELP = "The tracker's stream: NAME, NAME@HOST, a source_id, or tobii-sdk. By default, this computer's only one."
_LIGHT_HELP = "screen, screen:N, window:TITLE, camera:N, video:FILE, lsl:NAME or none. By default, the only screen."


@with_settings()
def run(
    settings: Settings,
    eye: Annotated[str | None, Option(help=_EYE_HELP)] = None,
    light: Annotated[str | None, Option(help=_LIGHT_HELP)] = None,
    name: Annotated[str, Option(help="What the outlets' names begin with.")] = "livepupil",
    local: Local = False,
    record: Annotated[Path | None, Option(help="Record the tracker and the outlets to this new XDF file.")] = None,
    monitor: Annotated[bool, Option("--monitor", help="Open the monitor window.")] = False,
    osc: Annotated[str | None, Option(help="Also send feedback over OSC: PORT on this computer, or HOST:PORT.")] = None,
) -> None:
    """Correct a live eye tracker for light, and publish pupil and arousal on LSL until Ctrl-C."""
    stop_at_once_on_ctrl_c()
    gc.disable()  # until the loop starts: collecting takes a fifth of the launch, and finds next to nothing
    from livepupil.lsl.discovery import visible_streams

    visible_streams.start_ahead()  # while numba is imported
    from livepupil.daemon.parts import Wiring
    from livepupil.daemon.session import run_until_stopped

    run_until_stopped(Wiring(name, eye, light, record, osc), settings, monitor)
