"""`livepupil bridge`: publish a tracker that has no LSL app."""

from typing import Annotated

import typer

from livepupil.cli.options import Local
from livepupil.errors import LivepupilError


def bridge(
    tracker: Annotated[str, typer.Argument(help="tobii; or, if there are several, tobii:SERIAL or tobii:ADDRESS.")],
    name: Annotated[str, typer.Option(help="Name of the stream.")] = "TobiiSDK",
    local: Local = False,
) -> None:
    """Publish a Tobii screen tracker on LSL, through Tobii's SDK (Python 3.10 only)."""
    vendor, _, which = tracker.partition(":")
    if vendor.lower() != "tobii":
        raise LivepupilError(f"There is no bridge for {vendor!r}. Give tobii, or use the tracker's own LSL app.")
    if not name.strip():
        raise LivepupilError("--name is empty. Give the stream a name.")
    from livepupil.daemon.stopping import StopRequest
    from livepupil.sources.trackers.bridge import publish_tobii

    stop = StopRequest()
    for notice in publish_tobii(which, name, lambda: stop.made):
        typer.echo(notice, err=True)
