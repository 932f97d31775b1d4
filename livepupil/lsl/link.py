"""A live connection to a sender, and the thread that keeps it up."""

import threading
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

from numpy.typing import NDArray
from pylsl import local_clock

from livepupil.errors import LivepupilError
from livepupil.lsl.description import StreamDescription
from livepupil.lsl.discovery import Unavailable
from livepupil.signals import Floats

Reader = TypeVar("Reader")

SILENCE_S = 1.0  # trackers stall for a sixth of this in normal use
TICK_S = 0.1
_MISSES_WHEN_GONE = 2  # one answer can be lost on the way


class Subscription(Protocol):
    lost: bool
    clock_offset_s: float

    @property
    def unread(self) -> int:
        """Samples that had come, but were lost with the connection."""

    def refresh_clock_offset(self) -> None: ...

    def pull(self, timeout_s: float) -> tuple[Floats, NDArray]: ...


@dataclass
class Link(Generic[Reader]):
    connection: Subscription
    stream: StreamDescription
    reader: Reader
    heard_s: float = -float("inf")  # when the last sample arrived
    missed_searches: int = 0

    def is_delivering(self) -> bool:
        return not self.connection.lost and local_clock() - self.heard_s < SILENCE_S

    def is_gone(self) -> bool:
        return self.connection.lost or self.missed_searches >= _MISSES_WHEN_GONE


class Keeper(ABC, Generic[Reader]):
    """Keeps `link` on one sender. Only the first connection can end in an `error`: later it waits, and says why."""

    def __init__(self) -> None:
        self.link: Link[Reader] | None = None
        self.error: Exception | None = None
        self.problem = ""  # why nothing is coming, once that is known
        self._stop = threading.Event()
        # A search cannot be interrupted, so nothing waits for this thread.
        threading.Thread(target=self._run, name="keeper", daemon=True).start()

    @abstractmethod
    def _tend(self, link: Link[Reader] | None) -> None:
        """Connect or reconnect if that is needed, or raise LivepupilError to say why not."""

    def _run(self) -> None:
        while self.error is None and not self._stop.is_set():
            try:
                self._tend(self.link)
            except LivepupilError as problem:
                self.problem = str(problem)
                self.error = None if self.link or isinstance(problem, Unavailable) else problem
            except Exception as error:  # a fault of the program: the reader's thread raises it
                self.error = error
            if link := self.link:
                link.connection.refresh_clock_offset()
                self.problem = "" if link.is_delivering() else self.problem
            self._stop.wait(TICK_S)
        if self._stop.is_set():
            self.link = None

    def close(self) -> None:
        self._stop.set()
        self.link = None


def silence_message(stream: StreamDescription) -> str:
    return f"{stream.address} is there but sends nothing. Check its software and its cable."
