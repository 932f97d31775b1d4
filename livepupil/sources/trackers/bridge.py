"""Publish a Tobii tracker on LSL."""

import socket
from collections.abc import Callable, Iterator
from contextlib import closing

import pylsl

from livepupil.lsl.inlet import Receiver
from livepupil.sources.trackers.tobii import TobiiKeeper, stream_info


def publish_tobii(which: str, name: str, stop_requested: Callable[[], bool]) -> Iterator[str]:
    """Run until asked to stop, yielding a notice whenever the tracker's state changes."""
    outlet, told = None, None
    with closing(Receiver(TobiiKeeper(which, lambda stream: None), "tracker")) as receiver:
        while not stop_requested():
            samples = receiver.pull(0.1)
            if outlet is None and receiver.link:  # it then outlasts lost connections, so that recorders stay attached
                outlet = pylsl.StreamOutlet(stream_info(name, receiver.link.stream.source_id))
            if outlet and len(samples.time_s):
                outlet.push_chunk(samples.values, samples.time_s.tolist())
            receiver.take_events()  # the notices below say the same
            state = receiver.describe()
            notice = state["problem"]
            if receiver.receiving:
                notice = f"Publishing {state['source_id']} as {name}@{socket.gethostname()}."
            if notice and notice != told:
                yield (told := notice)
