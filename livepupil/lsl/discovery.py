"""See which streams there are, and pick the one that the user means.

Names are compared here and never put into an LSL query, so any text is safe.
"""

import socket
import threading
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

import pylsl
from pylsl.util import LostError
from pylsl.util import TimeoutError as LslTimeoutError

from livepupil.errors import LivepupilError
from livepupil.lsl.description import StreamDescription
from livepupil.outputs.streams import OUTLETS

# liblsl asks its KnownPeers 0.5 s into a search.
SEARCH_S = 0.65
AHEAD_LASTS_S = 2.0
ANSWER_TIMEOUT_S = 2.0
NETWORK_ADVICE = (
    "For another computer, open UDP 16571 and TCP and UDP 16572-16604 in both firewalls, "
    "or list it under KnownPeers in lsl_api.cfg."
)


class Unavailable(LivepupilError):
    """The stream is not there or does not answer; it may do so later."""


class Sighting(NamedTuple):
    """A stream as a search returns it: without its channels' metadata."""

    stream: StreamDescription
    info: pylsl.StreamInfo


def sightings(infos: Iterable[pylsl.StreamInfo]) -> list[Sighting]:
    seen = []
    for info in infos:
        with suppress(LivepupilError):  # one stream with a damaged description must not hide the others
            seen.append(Sighting(StreamDescription.from_xml(info.as_xml()), info))
    return sorted(seen, key=lambda each: (each.stream.address, each.stream.source_id))


class _SharedSearch:
    """A search holds two of the 32 ports that this computer's outlets need, so threads that ask together share one."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._finished = 0
        self._seen: list[Sighting] = []
        self._ahead_until_s = 0.0
        self._served: set[int] = set()

    def start_ahead(self) -> None:
        """Search while the program is still loading. Each thread's first call, if it comes soon, gets that result."""

        def search() -> None:
            self()
            self._ahead_until_s = pylsl.local_clock() + AHEAD_LASTS_S

        threading.Thread(target=search, name="search", daemon=True).start()

    def __call__(self, search_s: float = SEARCH_S) -> list[Sighting]:
        finished_before = self._finished
        with self._lock:
            found_ahead = pylsl.local_clock() < self._ahead_until_s and threading.get_native_id() not in self._served
            if self._finished == finished_before and not found_ahead:
                self._seen = sightings(pylsl.resolve_streams(search_s))
                self._finished += 1
            self._served.add(threading.get_native_id())
            return list(self._seen)


visible_streams = _SharedSearch()


def full_description(sighting: Sighting) -> StreamDescription:
    """Ask the sender for its channels' metadata, without subscribing to its samples."""
    inlet = pylsl.StreamInlet(sighting.info, max_buflen=1, recover=False)
    try:
        return StreamDescription.from_xml(inlet.info(ANSWER_TIMEOUT_S).as_xml())
    except (LostError, LslTimeoutError) as error:
        raise not_answering(sighting.stream) from error


def not_answering(stream: StreamDescription) -> Unavailable:
    return Unavailable(f"{stream.address} is listed but does not answer. {NETWORK_ADVICE}")


def is_local(stream: StreamDescription) -> bool:
    return stream.host.lower() == socket.gethostname().lower()


def could_be_input(stream: StreamDescription) -> bool:
    """Text is neither eye nor light, and nor is what a daemon publishes."""
    return not stream.is_text and all(stream.type != outlet.type for outlet in OUTLETS)


def is_named(stream: StreamDescription, wanted: str) -> bool:
    """A bare name means this computer's stream: at a LAN event, the neighbour's has the same name."""
    name, _, host = wanted.rpartition("@")
    if name and name in (stream.name, stream.source_id) and host.lower() == stream.host.lower():
        return True
    return wanted == stream.source_id or (wanted == stream.name and is_local(stream))


def listing(streams: Sequence[StreamDescription], at_most: int = 12) -> str:
    """The streams, each in words that select it."""
    addresses = [stream.address for stream in streams]
    names = [
        f"{stream.source_id}@{stream.host} (named {stream.name})"
        if stream.source_id and addresses.count(stream.address) > 1
        else stream.address
        for stream in streams[:at_most]
    ]
    return ", ".join(names) + (f" and {len(streams) - at_most} more" if len(streams) > at_most else "") or "none"


def only_one(candidates: Sequence[Sighting], what: str) -> Sighting:
    if len(candidates) > 1:
        raise LivepupilError(
            f"There are several {what}: {listing([each.stream for each in candidates])}. Name one as NAME@HOST or "
            "SOURCE_ID@HOST; if they are all alike, stop the others."
        )
    return candidates[0]


def pick_named(wanted: str, seen: Sequence[Sighting]) -> Sighting:
    """The stream that `wanted` names: NAME, NAME@HOST, SOURCE_ID or SOURCE_ID@HOST."""
    if named := [each for each in seen if is_named(each.stream, wanted)]:
        return only_one(named, f"streams called {wanted!r}")
    if elsewhere := [each.stream for each in seen if each.stream.name == wanted]:
        raise Unavailable(
            f"No stream {wanted!r} on this computer. To use another computer's, name it in full: {listing(elsewhere)}."
        )
    visible = listing([each.stream for each in seen if could_be_input(each.stream)])
    raise Unavailable(f"No stream {wanted!r} yet (visible: {visible}). Start its sender. {NETWORK_ADVICE}")
