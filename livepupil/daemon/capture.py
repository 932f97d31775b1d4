"""The loop of `livepupil capture`: light in, a luminance grid out."""

import socket
import time
from contextlib import closing

from livepupil.daemon.claims import claim_name
from livepupil.daemon.status import StatusLine, describe_event
from livepupil.daemon.stopping import StopRequest
from livepupil.errors import LivepupilError
from livepupil.outputs.grid_outlet import GridOutlet
from livepupil.settings import Settings
from livepupil.sources.light.live import LiveLight, default_light, open_light

POLL_S = 0.01


def publish_until_stopped(source: str | None, name: str, settings: Settings) -> None:
    if source and source.partition(":")[0] in ("lsl", "none"):
        raise LivepupilError(f"{source} is not a picture, so there is nothing to capture. Give it to `livepupil run`.")
    with (
        closing(StatusLine()) as status,
        claim_name(name),
        closing(open_light(source or default_light(), settings)) as light,
    ):
        stop = StopRequest()
        status.notice(f"Give the daemon --light lsl:{name}@{socket.gethostname()}. Ctrl-C stops.")
        if (state := light.describe())["status"] == "waiting" and state["problem"]:
            status.notice(state["problem"])
        _publish(light, name, status, stop)


def _publish(source: LiveLight, name: str, status: StatusLine, stop: StopRequest) -> None:
    outlet = None
    while not stop.made:
        for light in source.take():
            # A stream's description is fixed, so a picture of another shape needs a new outlet.
            if light.cd_m2.ndim == 3 and (outlet is None or outlet.aspect != light.aspect):
                outlet = GridOutlet(name, light.aspect, light.hold_s)
            if outlet:
                outlet.push(light)
        for event in source.take_events():
            status.notice(describe_event(event))
        time.sleep(POLL_S)
