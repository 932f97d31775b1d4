"""Commands and markers, from every stream named `<name>_control`."""

import threading
from collections import deque
from contextlib import suppress
from typing import NamedTuple

import pylsl
from pylsl.util import LostError
from pylsl.util import TimeoutError as LslTimeoutError

from livepupil.lsl.discovery import ANSWER_TIMEOUT_S, Sighting, is_local, visible_streams
from livepupil.outputs.streams import CONTROL_STREAM, STATE_STREAM

MAX_SENDERS = 32
MAX_TEXT_BYTES = 65_536
_MOST_WAITING = 10_000
_SEARCH_PAUSE_S = 0.35
_PLAUSIBLE_AGE_S = (-1.0, 60.0)


class Message(NamedTuple):
    time_s: float
    text: str


class ControlStreams:
    """A computer that runs its own daemon under this name is not obeyed: its commands are meant for that one."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._messages: deque[Message] = deque(maxlen=_MOST_WAITING)
        self._senders: set[str] = set()
        self._other_daemons_hosts: set[str] = set()
        self._closed = threading.Event()
        threading.Thread(target=self._look_for_senders, name="control", daemon=True).start()

    def take(self) -> list[Message]:
        return [self._messages.popleft() for _ in range(len(self._messages))]

    def close(self) -> None:
        self._closed.set()

    def _look_for_senders(self) -> None:
        while not self._closed.is_set():
            for sighting in visible_streams():
                stream = sighting.stream
                is_new = stream.uid not in self._senders and len(self._senders) < MAX_SENDERS
                if stream.name == STATE_STREAM.name(self._name) and not is_local(stream):
                    self._other_daemons_hosts.add(stream.host)
                elif stream.name == CONTROL_STREAM.name(self._name) and is_new:
                    self._senders.add(stream.uid)
                    threading.Thread(target=self._listen, args=[sighting], name="control", daemon=True).start()
            self._closed.wait(_SEARCH_PAUSE_S)

    def _listen(self, sighting: Sighting) -> None:
        with suppress(LostError, LslTimeoutError):
            inlet = pylsl.StreamInlet(sighting.info, max_chunklen=1, recover=False, as_numpy=True)
            # Subscribing comes last: a script may send one command and end as soon as it has a consumer.
            offset_s = inlet.time_correction(ANSWER_TIMEOUT_S)
            inlet.open_stream(ANSWER_TIMEOUT_S)
            while not self._closed.is_set():
                sample, stamp = inlet.pull_sample(1.0)
                if sample is None:
                    offset_s = inlet.time_correction(ANSWER_TIMEOUT_S)
                elif sighting.stream.host not in self._other_daemons_hosts:
                    self._messages.append(_message(stamp + offset_s, sample.tolist()))
        self._senders.discard(sighting.stream.uid)


def _message(time_s: float, channels: list[bytes | float]) -> Message:
    """A marker keeps its sender's time, unless that is on some other clock."""
    now_s = pylsl.local_clock()
    text = b" ".join(value if isinstance(value, bytes) else b"%.15g" % value for value in channels)
    plausible = _PLAUSIBLE_AGE_S[0] < now_s - time_s < _PLAUSIBLE_AGE_S[1]
    return Message(time_s if plausible else now_s, text[:MAX_TEXT_BYTES].decode(errors="replace"))
