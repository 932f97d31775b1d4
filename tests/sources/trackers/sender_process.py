"""A tracker in a process of its own, to be killed or frozen: NAME SOURCE_ID RATE_HZ MEAN_PUPIL_MM."""

import sys
import threading
import time

import numpy as np
import pylsl

from tests.daemon.harness import EyeSender, tobii_values


def command(name, source_id, rate_hz=120, mean_mm=4.0):
    return [sys.executable, "-m", __name__, name, source_id, str(rate_hz), str(mean_mm)]


def true_pupil_mm(time_s, mean_mm=4.0):
    """A function of the time of day, which all computers share, so values show whether their stamps are right."""
    readings = [(pylsl.local_clock(), time.time(), pylsl.local_clock()) for _ in range(3)]
    before_s, day_s, _ = min(readings, key=lambda reading: reading[2] - reading[0])
    return mean_mm + 0.3 * np.sin(3 * (time_s - before_s + day_s))


if __name__ == "__main__":
    name, source_id, rate_hz, mean_mm = sys.argv[1:]
    EyeSender(name, float(rate_hz), lambda time_s: tobii_values(true_pupil_mm(time_s, float(mean_mm))), source_id)
    threading.Event().wait(300)
