"""`livepupil demo`"""

import os
from contextlib import ExitStack
from typing import TYPE_CHECKING, Annotated

import typer

from livepupil.daemon.stopping import StopRequest, stop_at_once_on_ctrl_c
from livepupil.errors import LivepupilError
from livepupil.lsl.local import configure_lsl
from livepupil.monitor.launch import start_monitor

if TYPE_CHECKING:
    from livepupil.simulation.demo import Outcome

SEED, RATE_HZ = 0, 120.0
FAIR_RUN_S = 30


def demo(
    seconds: Annotated[int, typer.Option(min=5, max=3600, help="How long the participant plays.")] = 60,
    monitor: Annotated[bool, typer.Option("--monitor", help="Watch it in the live window.")] = False,
    name: Annotated[str | None, typer.Option(help="Name of the daemon's streams.", show_default="demo-PID")] = None,
    local: Annotated[
        bool, typer.Option("--local/--network", help="With --network, LabRecorder and other computers can see it.")
    ] = True,
) -> None:
    """Send a simulated participant through real LSL and the real daemon. Needs no tracker or screen."""
    stop_at_once_on_ctrl_c()
    configure_lsl(local)
    name = name or f"demo-{os.getpid()}"
    print("A simulated participant plays a generated game, and livepupil removes the")
    print("light from their pupil, learning as it goes. Ctrl-C stops early.")
    print(f"LSL streams: {name}_pupil, {name}_arousal", flush=True)
    if outcome := _run(name, seconds, monitor):
        _report(outcome)


def _run(name: str, seconds: int, monitor: bool) -> "Outcome | None":
    from rich.progress import Progress

    from livepupil.simulation.broadcast import Broadcast
    from livepupil.simulation.demo import connect, ended_on_exit, play, running_daemon

    broadcast = Broadcast(name, SEED, RATE_HZ)  # it may compile, which a StopRequest would have to wait for
    stop = StopRequest()
    with ExitStack() as stack:
        progress = stack.enter_context(Progress(transient=True))
        task = progress.add_task("Starting (the first start compiles for a minute)", total=None)
        check_daemon = stack.enter_context(running_daemon(name, broadcast))
        if monitor:
            stack.enter_context(ended_on_exit(start_monitor(name)))

        def carry_on(played_s: float = 0.0) -> bool:
            if not stop.made:  # Ctrl-C ends the daemon too
                check_daemon()
            progress.update(task, completed=played_s)
            return played_s < seconds and not stop.made

        if pupil := connect(name, broadcast, carry_on):
            progress.reset(task, description="Playing", total=seconds)
        outcome = play(broadcast, pupil, carry_on) if pupil else None
    if not (outcome or stop.made):
        raise LivepupilError("Too few usable samples came back to judge. Try more --seconds, or `livepupil doctor`.")
    return outcome


def _report(outcome: "Outcome") -> None:
    print(f"\nSimulated data: {outcome.samples} samples came back, {outcome.usable_samples} of them usable.")
    print("How well each follows the true (simulated) arousal, with no calibration:\n")
    print(f"{'':19}{'whole run':29}second half")
    for title, agreements in (("raw pupil", outcome.raw), ("corrected pupil", outcome.corrected)):
        cells = (f"r = {each.correlation:5.2f}  error {each.error_mm:.2f} mm" for each in agreements)
        print(f"  {title:17}{'     '.join(cells)}")
    left = outcome.corrected[0].error_mm / outcome.raw[0].error_mm
    print(f"\nOver the whole run, the corrected pupil has {left:.0%} of the raw pupil's error.")
    if outcome.samples < FAIR_RUN_S * RATE_HZ:
        print(f"In under {FAIR_RUN_S} s little is learned, and r is mostly chance. Try a longer run.")
    print("With a tracker of your own, go on to `livepupil doctor`, then `livepupil run`.")
