"""`livepupil calibrate`"""

from typing import Annotated

import typer

from livepupil.cli.options import Local, with_settings
from livepupil.errors import LivepupilError
from livepupil.settings import Settings


@with_settings()
def calibrate(
    settings: Settings,
    eye: Annotated[str | None, typer.Option(help="The tracker's stream; by default this computer's only one.")] = None,
    screen: Annotated[int, typer.Option(min=1, help="The screen that the participant watches.")] = 1,
    seconds: Annotated[int, typer.Option(min=15, max=60, help="Less is quicker, and less exact.")] = 60,
    local: Local = False,
) -> None:
    """Show a minute of greys and patches, and save this person's light response to the file named by --person."""
    if settings.person is None:
        raise LivepupilError("Say where to save the result, such as: livepupil calibrate --person p01.json")
    from livepupil.calibration.session import calibrate_into

    print(calibrate_into(settings.person.resolve(), eye, screen, seconds, settings))
