"""An inlet that lasts a day: it waits for its stream, reconnects, mends timestamps, and says what happened."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any, Generic

import numpy as np
from pylsl import local_clock

from livepupil.lsl.description import StreamDescription
from livepupil.lsl.discovery import pick_named
from livepupil.lsl.finder import Finder, Pick
from livepupil.lsl.link import Keeper, Link, Reader
from livepupil.lsl.timeline import Samples, Timeline
from livepupil.signals import Event

NOTHING = Samples(np.empty(0), np.empty((0, 0)))
REPORT_INTERVAL_S = 1.0
_IDLE_S = 0.02


class Receiver(Generic[Reader]):
    """Reads whatever link `keeper` has, from one thread.

    Events are `<role>_found`, `<role>_lost`, `clock_step` and `samples_dropped`. A second's silence is a loss; with
    `may_be_silent`, a stream of no declared rate is lost only when its sender stops answering.
    """

    def __init__(self, keeper: Keeper[Reader], role: str, may_be_silent: bool = False) -> None:
        self.link: Link[Reader] | None = None
        self._role = role
        self._may_be_silent = may_be_silent
        self._timeline = Timeline()
        self.receiving = False
        self._events: list[Event] = []
        self._reported_steps = self._reported_dropped = 0
        self._report_due_s = 0.0
        self._keeper = keeper

    @property
    def dropped(self) -> int:
        return self._timeline.dropped

    def pull(self, timeout_s: float) -> Samples:
        """Returns as soon as there is a sample, and may return nothing early. Times never go back."""
        link = self._keeper.link
        if link is not self.link:
            self._note_loss()
            self._timeline.restart()
            self.link = link
        if link is None or link.connection.lost:
            self._note_loss()
            if self._keeper.error:
                raise self._keeper.error
            time.sleep(min(timeout_s, _IDLE_S))
            return NOTHING
        stamps, values = link.connection.pull(timeout_s)
        if not len(stamps):
            sends_changes_only = self._may_be_silent and not link.stream.declared_rate_hz
            if not link.is_delivering() and (link.is_gone() or not sends_changes_only):
                self._note_loss()
            return NOTHING
        link.heard_s = now_s = local_clock()
        if not self.receiving:
            self.receiving = True
            self._note(f"{self._role}_found", stream=link.stream.address, source_id=link.stream.source_id)
        return self._timeline.admit(stamps, values, link.connection.clock_offset_s, now_s)

    def _note(self, name: str, **details: float | str) -> None:
        self._events.append(Event(local_clock(), name, details))

    def _note_loss(self) -> None:
        if self.receiving and self.link:
            self.receiving = False
            self._timeline.dropped += self.link.connection.unread
            cause = "closed" if self.link.connection.lost else "silent"
            self._note(f"{self._role}_lost", stream=self.link.stream.address, cause=cause)

    def take_events(self) -> list[Event]:
        timeline = self._timeline
        unreported = timeline.steps > self._reported_steps or timeline.dropped > self._reported_dropped
        if unreported and local_clock() >= self._report_due_s:
            self._report_due_s = local_clock() + REPORT_INTERVAL_S
            if timeline.steps > self._reported_steps:
                self._note("clock_step", source=self._role, shift_s=timeline.shift_s)
            if timeline.dropped > self._reported_dropped:
                self._note("samples_dropped", source=self._role, count=timeline.dropped - self._reported_dropped)
            self._reported_steps, self._reported_dropped = timeline.steps, timeline.dropped
        events, self._events = self._events, []
        return events

    def describe(self) -> dict[str, Any]:
        """`status` is waiting, receiving or lost; `problem` says what to check, as soon as that is known."""
        if self.link is None:
            return {"status": "waiting", "problem": self._keeper.problem}
        stream = self.link.stream
        return {
            "status": "receiving" if self.receiving else "lost" if self._timeline.last_s > -np.inf else "waiting",
            "problem": "" if self.receiving else self._keeper.problem,
            "stream": stream.name,
            "host": stream.host,
            "source_id": stream.source_id,
            "declared_rate_hz": stream.declared_rate_hz,
            "clock_offset_s": self.link.connection.clock_offset_s,
            "clock_shift_s": self._timeline.shift_s,
        }

    def close(self) -> None:
        self._keeper.close()
        self.link = None


class Inlet(Receiver[Reader]):
    """Reads the LSL stream that `wanted` names, or that `pick` chooses.

    `prepare` is given each run of the sender, on another thread. It raises LivepupilError if the stream is no use;
    what it returns is `link.reader` while that run's samples are pulled.
    """

    def __init__(
        self,
        wanted: str,
        role: str,
        prepare: Callable[[StreamDescription], Reader],
        pick: Pick | None = None,
        may_be_silent: bool = False,
    ) -> None:
        super().__init__(Finder(wanted, pick or partial(pick_named, wanted), prepare), role, may_be_silent)
