"""`livepupil simulate`"""

import math
import time
from typing import Annotated

import typer

from livepupil.cli.options import Local
from livepupil.daemon.stopping import StopRequest, stop_at_once_on_ctrl_c


def simulate(
    name: Annotated[str, typer.Option(help="The streams are NAME_gaze, NAME_scene and NAME_truth.")] = "simulated",
    rate: Annotated[int, typer.Option(min=20, max=2000, help="Eye samples a second.")] = 120,
    seed: Annotated[int, typer.Option(min=0, help="Another seed gives another participant and scene.")] = 0,
    seconds: Annotated[int | None, typer.Option(min=1, help="Stop after this long.", show_default="never")] = None,
    local: Local = False,
) -> None:
    """Publish a simulated participant, the scene they see and their true arousal, to test your own set-up."""
    stop_at_once_on_ctrl_c()
    from livepupil.daemon.claims import check_name
    from livepupil.simulation.broadcast import Broadcast

    check_name(name)
    broadcast, stop = Broadcast(name, seed, rate), StopRequest()
    sources = f"--eye {broadcast.gaze_name} --light lsl:{broadcast.scene_name}"
    print(f"Sending simulated data until Ctrl-C. The true arousal is on {broadcast.truth_name}. In another terminal:")
    print(f"  livepupil run {sources}{' --local' if local else ''}", flush=True)
    end_s = time.monotonic() + (seconds or math.inf)
    while not stop.made and time.monotonic() < end_s:
        broadcast.send_due()
        time.sleep(broadcast.pause_s)
