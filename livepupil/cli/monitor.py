"""`livepupil monitor`"""

from typing import Annotated

import typer

from livepupil.lsl.local import confine_to_this_computer


def monitor(
    name: Annotated[
        str | None, typer.Option(help="The daemon to watch: NAME or NAME@HOST. By default, one on this computer.")
    ] = None,
    local: Annotated[bool, typer.Option("--local", help="Keep LSL discovery on this computer.")] = False,
) -> None:
    """Watch a running daemon."""
    if local:
        confine_to_this_computer()
    from livepupil.monitor.application import run_until_closed, start_qt
    from livepupil.monitor.live import LiveWindow

    start_qt()
    run_until_closed(LiveWindow(name))
