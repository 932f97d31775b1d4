"""One run of the daemon, from launch to stop."""

import gc

from livepupil.daemon.loop import Loop
from livepupil.daemon.parts import Wiring, open_parts
from livepupil.daemon.stopping import StopRequest
from livepupil.errors import LivepupilError
from livepupil.monitor.launch import start_monitor
from livepupil.settings import Settings


def run_until_stopped(wiring: Wiring, settings: Settings, with_monitor: bool) -> None:
    with open_parts(wiring, settings) as parts:
        gc.freeze()  # a full collection of numba's objects would pause the loop
        gc.enable()
        stop, loop = StopRequest(), Loop(parts)
        monitor = start_monitor(wiring.name) if with_monitor else None
        try:
            loop.run(stop)
        except LivepupilError:
            if parts.recorder and not loop.has_met_tracker:  # the command will be mended and run again
                parts.recorder.discard()
            raise
        finally:
            if monitor:
                monitor.terminate()
    if failures := [part.failure for part in (parts.recorder, parts.person_file) if part and part.failure]:
        raise LivepupilError(" ".join(failures))
