"""The live window's share of a core, while a real daemon corrects a 1200 Hz tracker. Needs Xvfb."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

import psutil

from benchmarks.comparison import Comparison
from livepupil.monitor.feed import HISTORY_S
from livepupil.simulation.broadcast import Broadcast
from livepupil.simulation.demo import connect, ended_on_exit, play, running_daemon


@contextmanager
def screen(size: str) -> Iterator[dict[str, str]]:
    """The environment of a program that is to draw on a screen of this size."""
    arguments = ["Xvfb", "-displayfd", "1", "-screen", "0", f"{size}x24", "-nolisten", "tcp"]
    with ended_on_exit(subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)) as server:
        yield os.environ | {"DISPLAY": f":{int(server.stdout.readline())}", "QT_QPA_PLATFORM": "xcb"}


def measure(quick: bool) -> Iterator[Comparison]:
    name = f"bench-monitor-{os.getpid()}"
    broadcast = Broadcast(name, seed=0, rate_hz=1200)
    with running_daemon(name, broadcast) as check_daemon:
        pupil = connect(name, broadcast, lambda: check_daemon() or True)

        def cpu_share(process: psutil.Process, seconds: float) -> float:
            start_s, before_s = time.monotonic(), sum(process.cpu_times()[:2])
            play(broadcast, pupil, lambda played_s: played_s < seconds)
            return (sum(process.cpu_times()[:2]) - before_s) / (time.monotonic() - start_s)

        for size in ["1920x1080"] if quick else ["1920x1080", "3840x2160"]:
            command = [sys.executable, "-m", "livepupil", "monitor", "--name", name]
            with screen(size) as environment, ended_on_exit(subprocess.Popen(command, env=environment)) as window:
                process = psutil.Process(window.pid)
                cpu_share(process, 8 if quick else HISTORY_S + 5)  # until the plots are full
                share = cpu_share(process, 5 if quick else 20)
            yield Comparison(f"Monitor at {size}, 1200 Hz tracker", "one core", 100 * share, 100, "%", 0.15)
