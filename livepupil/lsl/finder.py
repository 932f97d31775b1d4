"""Find a stream in the background, and find it again when its sender restarts."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from pylsl import local_clock

from livepupil.errors import LivepupilError
from livepupil.lsl.connection import Connection
from livepupil.lsl.description import StreamDescription
from livepupil.lsl.discovery import Sighting, Unavailable, full_description, only_one, visible_streams

Reader = TypeVar("Reader")
Pick = Callable[[Sequence[Sighting]], Sighting]

SILENCE_S = 1.0  # trackers stall for a sixth of this in normal use
SURVEY_INTERVAL_S = 3.0
_MISSES_WHEN_GONE = 2  # one answer can be lost on the way
_TICK_S = 0.1


@dataclass
class Link(Generic[Reader]):
    connection: Connection
    stream: StreamDescription
    reader: Reader
    heard_s: float = -float("inf")  # when the last sample arrived
    missed_searches: int = 0

    def is_delivering(self) -> bool:
        return not self.connection.lost and local_clock() - self.heard_s < SILENCE_S

    def is_gone(self) -> bool:
        return self.connection.lost or self.missed_searches >= _MISSES_WHEN_GONE


class Finder(Generic[Reader]):
    """Keeps `link` on one sender. Only the first choice can end in an `error`: later it waits, and says why."""

    def __init__(self, wanted: str, pick: Pick, prepare: Callable[[StreamDescription], Reader]) -> None:
        self.link: Link[Reader] | None = None
        self.error: Exception | None = None
        self.problem = "Looking for the stream."
        self._wanted, self._pick, self._prepare = wanted, pick, prepare
        self._others: set[str] = set()  # streams that ran beside ours under its name, so are someone else's
        self._stop = threading.Event()
        # A search cannot be interrupted, so nothing waits for this thread.
        threading.Thread(target=self._run, name="lsl-finder", daemon=True).start()

    def close(self) -> None:
        self._stop.set()
        self.link = None

    def _run(self) -> None:
        survey_due_s = 0.0
        while self.error is None and not self._stop.is_set():
            link = self.link
            if link:
                link.connection.refresh_clock_offset()
            if link and link.is_delivering() and local_clock() < survey_due_s:
                self._stop.wait(_TICK_S)
                continue
            try:
                self._search(link)
            except LivepupilError as problem:
                self.problem = str(problem)
                self.error = None if link or isinstance(problem, Unavailable) else problem
            except Exception as error:  # a fault of the program: the reader's thread raises it
                self.error = error
            survey_due_s = local_clock() + SURVEY_INTERVAL_S

    def _search(self, link: Link[Reader] | None) -> None:
        seen = visible_streams()
        if link is None:
            chosen = self._pick(seen)
            self._note_others(chosen.stream, seen)
            self._connect(chosen)
            return
        if any(each.stream.uid == link.stream.uid for each in seen):
            # A stream seen just as ours ends may be its next run, so ours must outlive the search.
            self._stop.wait(_TICK_S)
            if not link.connection.lost:
                self._note_others(link.stream, seen)
        if link.is_delivering():
            link.missed_searches = 0
        else:
            self._connect(self._successor(link, seen))

    def _note_others(self, ours: StreamDescription, seen: Sequence[Sighting]) -> None:
        self._others |= {_identity(each.stream) for each in seen if each.stream.address == ours.address}
        self._others.discard(_identity(ours))

    def _connect(self, sighting: Sighting) -> None:
        if self._stop.is_set():
            return
        stream = full_description(sighting)
        reader = self._prepare(stream)
        link = Link(Connection(sighting), stream, reader)
        self.link = None if self._stop.is_set() else link
        self.problem = _silence(stream)

    def _successor(self, link: Link[Reader], seen: Sequence[Sighting]) -> Sighting:
        ours = link.stream
        candidates = [each for each in seen if self._could_be_ours(each.stream, ours)]
        candidates = [each for each in candidates if _identity(each.stream) == _identity(ours)] or candidates
        if not candidates:
            link.missed_searches += 1
            raise Unavailable(f"{ours.address} has gone. Start its sender again; livepupil reconnects by itself.")
        same_run = next((each for each in candidates if each.stream.uid == ours.uid), None)
        if same_run is None:
            return only_one(candidates, f"streams that could replace {ours.address}")
        if link.is_gone():
            return same_run
        # The connection is kept, and with it whatever is queued while the sender or this process is paused.
        link.missed_searches = 0
        raise Unavailable(_silence(ours))

    def _could_be_ours(self, stream: StreamDescription, ours: StreamDescription) -> bool:
        """On the same computer, under the same name, and nobody else's."""
        named_by_id = ours.source_id not in ("", ours.name) and ours.source_id in (
            self._wanted,
            self._wanted.rpartition("@")[0],
        )
        if named_by_id and stream.source_id != ours.source_id:
            return False
        return stream.address == ours.address and _identity(stream) not in self._others


def _identity(stream: StreamDescription) -> str:
    return stream.source_id or stream.uid


def _silence(stream: StreamDescription) -> str:
    return f"{stream.address} is there but sends nothing. Check its software and its cable."
