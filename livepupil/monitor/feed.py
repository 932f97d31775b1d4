"""Find the daemons that are streaming, and read the chosen one's outlets."""

import socket
import threading
import uuid
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np
import pylsl

from livepupil.errors import LivepupilError
from livepupil.lsl.connection import Connection
from livepupil.lsl.discovery import Sighting, Unavailable, pick_named, visible_streams
from livepupil.monitor.series import between, thinned
from livepupil.outputs import streams
from livepupil.outputs.streams import AROUSAL_STREAM, LIGHT_STREAM, PUPIL_STREAM, STATE_STREAM, State, Stream
from livepupil.signals import TIME, Event, Floats

HISTORY_S = 30.0
SEARCH_PAUSE_S = 1.0


def no_rows() -> dict[Stream, Floats]:
    return {stream: np.empty((0, 1 + len(stream.channels))) for stream in (PUPIL_STREAM, AROUSAL_STREAM, LIGHT_STREAM)}


def has_namesake(address: str, addresses: Sequence[str]) -> bool:
    """Commands go by name, so those for another computer's daemon would reach any other of that name."""
    name, _, host = address.rpartition("@")
    return host != socket.gethostname() and sum(each.startswith(f"{name}@") for each in addresses) > 1


class Player:
    """The recent past of one run of one daemon. Each row starts with its time on this computer's clock."""

    def __init__(self, address: str, seen: Sequence[Sighting]) -> None:
        self.address = address
        name, _, host = address.rpartition("@")
        found = {stream: pick_named(f"{stream.name(name)}@{host}", seen) for stream in streams.OUTLETS}
        if any(each.stream.channel_count != len(stream.channels) for stream, each in found.items()):
            raise LivepupilError(f"{address} is another version of livepupil. Install the same one on both sides.")
        self.uid = found[STATE_STREAM].stream.uid
        self._connections = {stream: Connection(sighting) for stream, sighting in found.items()}
        self.rows = no_rows()
        self.events: deque[Event] = deque(maxlen=200)
        self.state: State | None = None
        self.newest_sample_s = -np.inf
        control = streams.CONTROL_STREAM
        source_id = f"livepupil-monitor-{uuid.uuid4().hex}"
        self._control = pylsl.StreamOutlet(
            pylsl.StreamInfo(control.name(name), control.type, 1, 0, "string", source_id)
        )

    @property
    def closed(self) -> bool:
        return any(connection.lost for connection in self._connections.values())

    @property
    def listening(self) -> bool:
        return not self.closed and bool(self._control.have_consumers())

    def send(self, text: str) -> None:
        """A command, or any other text as a marker."""
        self._control.push_sample([text])

    def read(self) -> None:
        for stream, kept in self.rows.items():
            rows = np.concatenate([kept, *(np.column_stack(chunk) for chunk in self._chunks(stream))])
            if stream is PUPIL_STREAM and len(rows) > len(kept):
                self.newest_sample_s = rows[-1, TIME]
            self.rows[stream] = thinned(between(rows, pylsl.local_clock() - HISTORY_S, np.inf))
        self.events.extend(streams.decode_event(*sample) for sample in self._texts(streams.EVENTS_STREAM))
        for _, text in self._texts(STATE_STREAM):
            self.state = streams.decode_state(text)

    def _chunks(self, stream: Stream) -> Iterator[tuple[Floats, np.ndarray]]:
        connection = self._connections[stream]
        connection.refresh_clock_offset()
        while not connection.lost and len((chunk := connection.pull(0.0))[0]):
            yield chunk[0] + connection.clock_offset_s, chunk[1]

    def _texts(self, stream: Stream) -> Iterator[tuple[float, str]]:
        for time_s, values in self._chunks(stream):
            yield from zip(time_s.tolist(), (text.decode(errors="replace") for text in values[:, 0]), strict=True)


class Feed:
    """Keeps `player` on the daemon at the address `wanted`, through restarts.

    With no name it takes the first daemon of this computer; another computer's must be named or picked.
    """

    def __init__(self, name: str | None) -> None:
        self.wanted = name if name is None or "@" in name else f"{name}@{socket.gethostname()}"
        self.addresses: list[str] = []
        self.problem = ""
        self._player: Player | None = None
        self._stop = threading.Event()
        # Searching and connecting block, so they have a thread. Nothing waits for it, as a search cannot be cut short.
        threading.Thread(target=self._search_until_closed, name="monitor-search", daemon=True).start()

    @property
    def player(self) -> Player | None:
        player = self._player
        return player if player and player.address == self.wanted else None

    def read(self) -> None:
        try:
            if player := self.player:
                player.read()
        except LivepupilError as error:
            self.problem = str(error)

    def close(self) -> None:
        self._stop.set()
        self._player = None

    def _search_until_closed(self) -> None:
        while not self._stop.is_set():
            try:
                with suppress(Unavailable):  # a daemon that is starting or stopping
                    self._search(visible_streams())
            except LivepupilError as error:
                self.problem = str(error)
            self._stop.wait(SEARCH_PAUSE_S if self.player else 0)

    def _search(self, seen: Sequence[Sighting]) -> None:
        runs = {
            f"{stream.name.removesuffix(STATE_STREAM.suffix)}@{stream.host}": stream.uid
            for stream, _ in seen
            if stream.type == STATE_STREAM.type
        }
        self.addresses = list(runs)
        self.wanted = self.wanted or next((each for each in runs if each.endswith(f"@{socket.gethostname()}")), None)
        wanted, player = self.wanted, self.player
        if wanted in runs and (player is None or player.closed or player.uid != runs[wanted]):
            player = Player(wanted, seen)
            self._player, self.problem = None if self._stop.is_set() else player, ""
