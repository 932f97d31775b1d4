"""`livepupil capture`: publish this computer's light for a daemon on another."""

from typing import Annotated

from typer import Option

from livepupil.cli.options import Local, with_settings
from livepupil.daemon.stopping import stop_at_once_on_ctrl_c
from livepupil.settings import Settings
from livepupil.settings.display import DisplaySettings

_LIGHT_HELP = "screen, screen:N, window:TITLE, camera:N or video:FILE. By default, the only screen."


@with_settings(DisplaySettings)
def capture(
    settings: Settings,
    light: Annotated[str | None, Option(help=_LIGHT_HELP)] = None,
    name: Annotated[str, Option(help="The stream's name.")] = "livepupil_capture",
    local: Local = False,
) -> None:
    """Publish the display as a 64x36 luminance grid on LSL, for `run --light lsl:NAME@HOST` on another computer."""
    stop_at_once_on_ctrl_c()
    from livepupil.daemon.capture import publish_until_stopped

    publish_until_stopped(light, name, settings)
