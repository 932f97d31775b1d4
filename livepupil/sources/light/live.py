"""Live light: a source read in its own thread, reopened whenever it fails."""

import threading
from collections import deque
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from importlib import import_module
from typing import Any, TypeVar

import numpy as np
from pylsl import local_clock

from livepupil.errors import LivepupilError
from livepupil.settings import Settings
from livepupil.signals import Event, Light
from livepupil.sources.light.feed import AbsentError, Feed, event_now
from livepupil.sources.light.watch import PictureWatch

Item = TypeVar("Item")

CHOICES = "screen, screen:N, window:TITLE, camera:N, video:FILE, lsl:NAME or none"
# For each kind of source, the module that holds `<kind>_feed`. Each is imported only if it is used.
FEED_MODULES = {"screen": "screen", "window": "window", "camera": "camera", "video": "playback", "lsl": "stream"}
STATUS_AFTER = {"light_found": "ok", "light_normal": "ok"} | {
    f"light_{fault}": fault for fault in ("lost", "late", "black", "clipped")
}
FAILED = "Capture failed ({!r}). Check that the display or camera is still there."
RETRY_S = 0.25
SILENCE_S = 1.0
MAX_QUEUED = 4096


def default_light(gaze_on: str | None = None) -> str:
    """The source to use when none was named. `gaze_on` is what the tracker's gaze refers to, if that is known yet."""
    from livepupil.sources.light.desktop import list_monitors, monitor_choices

    if gaze_on in ("headset", "scene"):
        raise LivepupilError(f"This tracker is worn, so the screen may not be what is seen. Give --light: {CHOICES}.")
    if len(monitors := list_monitors()) > 1:
        raise LivepupilError(
            f"There are {len(monitors)} monitors. Give --light the one that is watched: {monitor_choices(monitors)}."
        )
    return "screen"


def open_light(source: str, settings: Settings) -> "LiveLight":
    """Start reading `source`. A window or stream that is not there yet is waited for."""
    kind, _, argument = source.partition(":")
    if kind not in FEED_MODULES or not (argument or kind == "screen"):
        raise LivepupilError(f"{source!r} is not a light source. Choose {CHOICES}.")
    feed = getattr(import_module(f"livepupil.sources.light.{FEED_MODULES[kind]}"), f"{kind}_feed")
    return LiveLight(source, lambda: feed(argument, settings), None if kind == "lsl" else PictureWatch(settings))


class LiveLight:
    """Events: light_found, light_lost, light_late, light_black, light_clipped, and light_normal after the last three.

    Those that report a problem have a `message`. A fault that the user must mend raises LivepupilError, but only
    before the first light has come: from then on nothing may end a recording.
    """

    def __init__(self, source: str, start_feed: Callable[[], Feed], watch: PictureWatch | None) -> None:
        self._source, self._start_feed, self._watch = source, start_feed, watch
        self._lights: deque[Light] = deque(maxlen=MAX_QUEUED)
        self._events: deque[Event] = deque(maxlen=MAX_QUEUED)
        self._found: dict[str, float | str] = {}
        self._announced = False  # light_found is reported with the first light, since found is not yet delivering
        self._status, self._problem = "waiting", ""
        self._frames, self._latest_s, self._silent_at_s = 0, -np.inf, np.inf
        self._refusal: LivepupilError | None = None
        self._opened, self._stopped = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._read_until_stopped, name="light", daemon=True)
        self._thread.start()
        self._opened.wait()
        if self._refusal:
            raise self._refusal

    def take(self) -> list[Light]:
        """The light that has come since the last call."""
        if self._refusal:
            raise self._refusal
        return _drain(self._lights)

    def take_events(self) -> list[Event]:
        # Checked here, because a frozen source blocks the thread that reads it.
        if local_clock() > self._silent_at_s:
            self._report_lost("It has stopped delivering. Check that it is still running.")
        return _drain(self._events)

    def describe(self) -> dict[str, Any]:
        """`status` is waiting, ok, lost, late, black or clipped. `frames` and `age_s` change all the time."""
        age_s = local_clock() - self._latest_s if self._frames else None
        state = {"status": self._status, "problem": self._problem, "frames": self._frames, "age_s": age_s}
        return {"source": self._source, **self._found, **state}

    def close(self) -> None:
        self._stopped.set()
        self._thread.join(0.3)

    def _read_until_stopped(self) -> None:
        while not self._stopped.is_set():
            try:
                self._read_feed()
                self._stopped.set()
                self._lose("It has ended.")
            except Exception as error:  # capture libraries fail with anything, down to a bare AssertionError
                problem = str(error) if isinstance(error, LivepupilError) else FAILED.format(error)
                if not (self._frames or isinstance(error, AbsentError)):
                    self._refusal = LivepupilError(problem)
                    self._stopped.set()
                self._lose(problem)
            self._opened.set()
            self._stopped.wait(RETRY_S)

    def _read_feed(self) -> None:
        with closing(self._start_feed()) as feed:
            for item in feed:
                if isinstance(item, Light):
                    self._accept(item)
                elif item and item.name == "light_lost":
                    self._lose(str(item.details["message"]))
                elif item and item.name == "light_found":
                    self._found, self._announced = item.details, False
                    self._silent_at_s = local_clock() + 2 * SILENCE_S
                elif item:
                    self._report(item)
                if not self._opened.is_set():
                    self._opened.set()
                if self._stopped.is_set():
                    return

    def _accept(self, light: Light) -> None:
        self._frames += len(light.time_s)
        self._queue(light)
        if np.isnan(light.cd_m2[-1].max()):
            self._report_lost("The sender's values are NaN, negative or absurd. Check the sender.")
            return
        self._silent_at_s = local_clock() + light.hold_s + SILENCE_S
        if not self._announced:
            self._announced = True
            self._report(event_now("light_found", **self._found))
            if self._watch:
                self._watch.restart()
        if self._watch and (event := self._watch.look(light)):
            self._report(event)

    def _queue(self, light: Light) -> None:
        if light.time_s[0] <= self._latest_s:  # a source that has come back must not rewrite the past
            light = replace(light, time_s=np.maximum(light.time_s, self._latest_s + 1e-5))
        self._latest_s = float(light.time_s[-1])
        self._lights.append(light)

    def _lose(self, problem: str) -> None:
        if self._announced:
            self._queue(Light(np.array([local_clock()]), np.full(1, np.nan, np.float32)))
        self._report_lost(problem)

    def _report_lost(self, problem: str) -> None:
        self._silent_at_s, self._announced, self._problem = np.inf, False, problem
        if self._status not in ("waiting", "lost"):
            self._report(event_now("light_lost", message=problem))

    def _report(self, event: Event) -> None:
        if event.name in STATUS_AFTER:
            self._status = STATUS_AFTER[event.name]
            self._problem = str(event.details.get("message") or self._found.get("message", ""))
        self._events.append(event._replace(details=event.details | {"source": self._source}))


def _drain(queue: deque[Item]) -> list[Item]:
    return [queue.popleft() for _ in range(len(queue))] if queue else []
