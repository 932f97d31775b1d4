"""Find a stream in the background, and find it again when its sender restarts."""

from collections.abc import Callable, Sequence

from pylsl import local_clock

from livepupil.lsl.connection import Connection
from livepupil.lsl.description import StreamDescription
from livepupil.lsl.discovery import Sighting, Unavailable, full_description, only_one, visible_streams
from livepupil.lsl.link import TICK_S, Keeper, Link, Reader, silence_message

Pick = Callable[[Sequence[Sighting]], Sighting]

SURVEY_INTERVAL_S = 3.0


class Finder(Keeper[Reader]):
    def __init__(self, wanted: str, pick: Pick, prepare: Callable[[StreamDescription], Reader]) -> None:
        self._wanted, self._pick, self._prepare = wanted, pick, prepare
        self._others: set[str] = set()  # streams that ran beside ours under its name, so are someone else's
        self._survey_due_s = 0.0
        super().__init__()

    def _tend(self, link: Link[Reader] | None) -> None:
        if link and link.is_delivering() and local_clock() < self._survey_due_s:
            return
        seen = visible_streams()
        self._survey_due_s = local_clock() + SURVEY_INTERVAL_S
        if link is None:
            chosen = self._pick(seen)
            self._note_others(chosen.stream, seen)
            self._connect(chosen)
            return
        if any(each.stream.uid == link.stream.uid for each in seen):
            # A stream seen just as ours ends may be its next run, so ours must outlive the search.
            self._stop.wait(TICK_S)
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
        connection = Connection(sighting)  # first, as `prepare` may have to wait for kernels to load
        self.link, self.problem = Link(connection, stream, self._prepare(stream)), ""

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
        raise Unavailable(silence_message(ours))

    def _could_be_ours(self, stream: StreamDescription, ours: StreamDescription) -> bool:
        """On the same computer, under the same name, and nobody else's."""
        named_by_id = self._wanted.lower() not in ("", ours.name.lower(), ours.address.lower())
        if named_by_id and stream.source_id != ours.source_id:
            return False
        return stream.address == ours.address and _identity(stream) not in self._others


def _identity(stream: StreamDescription) -> str:
    return stream.source_id or stream.uid
