"""Processes with nothing of livepupil in them: `bare.py tracker NAME RATE` and `bare.py relay NAME OUTPUT`."""

import math
import sys
import threading
import time
from collections.abc import Iterator

import mss
import pylsl

LABELS = ["left_x", "left_y", "left_pupil", "right_x", "right_y", "right_pupil"]
FRAME_RATE_HZ = 60


def _paced(rate_hz: float) -> Iterator[float]:
    due_s = pylsl.local_clock()
    while True:
        due_s = max(due_s + 1 / rate_hz, pylsl.local_clock() - 0.01)
        time.sleep(max(0.0, due_s - pylsl.local_clock()))
        yield due_s


def tracker(name: str, rate_hz: str) -> None:
    """Each sample is stamped as it is pushed. The gaze jumps three times a second."""
    info = pylsl.StreamInfo(name, "Gaze", len(LABELS), float(rate_hz), "float32", name)
    info.set_channel_labels(LABELS)
    outlet = pylsl.StreamOutlet(info)
    for time_s in _paced(float(rate_hz)):
        fixation = int(3 * time_s)
        outlet.push_sample(
            [0.5 + 0.3 * math.sin(fixation), 0.5 + 0.3 * math.cos(7 * fixation), 4 + 0.2 * math.sin(time_s)] * 2
        )


def _grab() -> None:
    with mss.MSS() as screen:
        for _ in _paced(FRAME_RATE_HZ):
            screen.grab(screen.monitors[1])


def relay(name: str, output: str) -> None:
    """The fastest way to pass samples on with pylsl, while a thread grabs the screen and does nothing with it."""
    threading.Thread(target=_grab, daemon=True).start()
    inlet = pylsl.StreamInlet(pylsl.resolve_byprop("name", name)[0], max_chunklen=1)
    outlet = pylsl.StreamOutlet(pylsl.StreamInfo(output, "Relayed", len(LABELS), 0, "double64", output))
    while True:
        sample, stamp = inlet.pull_sample(0.1)
        if sample:
            outlet.push_sample(sample, stamp)


if __name__ == "__main__":
    {"tracker": tracker, "relay": relay}[sys.argv[1]](*sys.argv[2:])
