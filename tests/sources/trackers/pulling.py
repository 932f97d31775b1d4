"""Drive a tracker in this process."""

import time

import numpy as np

from tests.support import wait_until


def pull_rows(tracker, count=1, timeout_s=100):
    chunks = []
    deadline_s = time.monotonic() + timeout_s
    while (received := sum(map(len, chunks))) < count:
        assert time.monotonic() < deadline_s, (received, tracker.dropped, tracker.describe(), tracker.take_events())
        chunks.append(tracker.pull(0.1))
    return np.concatenate(chunks)


def pull_until_problem(tracker, phrase):
    """What it says while it waits, once that has `phrase` in it."""

    def problem():
        tracker.pull(0.05)
        return phrase in (text := tracker.describe()["problem"]) and text

    return wait_until(problem)


def event_names(tracker):
    return [event.name for event in tracker.take_events()]
