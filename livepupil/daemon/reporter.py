"""Tell the world about the daemon: `_events`, `_state` and the status line."""

import math
import socket
import uuid
from dataclasses import asdict
from datetime import datetime
from typing import Any, cast

from pylsl import local_clock

from livepupil import __version__
from livepupil.daemon.health import HealthMeter
from livepupil.daemon.parts import Parts
from livepupil.daemon.status import describe_event, describe_health
from livepupil.models.parameters import LIGHT_LAG_S
from livepupil.outputs.streams import (
    STATE_INTERVAL_S,
    STATE_VERSION,
    Health,
    ReplayPoint,
    State,
    encode_event,
    encode_state,
)
from livepupil.signals import COMMANDS, Event

# A recorder connects to all its streams at once, and must have the others before it has the state.
_GREETING_DELAY_S = 0.4
_LATE_S = 0.3
_REPORTS_BEFORE_PRINTING = 3  # a warning that passes within a second is not worth reading
_TOO_FREQUENT_TO_PRINT = ("dilation", "marker", "samples_dropped", "clock_step")
_LIGHT_HEALTH = {"none": "none", "ok": "receiving", "black": "receiving", "clipped": "receiving"}


class Reporter:
    """The loop keeps `light_time_s`, `waiting_commands` and `eye_delay_s` up to date."""

    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self.has_begun = False
        self._first_eye_s = -math.inf
        self.light_time_s = -math.inf
        self.waiting_commands = 0
        self.eye_delay_s = 0.0
        self.meter = HealthMeter(local_clock(), parts.light.describe()["frames"])
        self._run, self._started = uuid.uuid4().hex, datetime.now().astimezone().isoformat(timespec="seconds")
        self._condition: tuple[object, ...] = ()
        self._reports_with: dict[str, int] = {}  # how long each warning has stood
        self._state_due_s = -math.inf
        self._state_is_read = False

    def begin(self, first_eye_s: float) -> None:
        self.has_begun, self._first_eye_s = True, first_eye_s
        self.meter.newest_s, self.light_time_s = first_eye_s, first_eye_s - 2 * LIGHT_LAG_S

    def announce(self, event: Event) -> None:
        parts = self._parts
        parts.outlets.events.push_text(event.time_s, encode_event(event))
        self.meter.note(event)
        self.waiting_commands -= event.name in COMMANDS
        if parts.osc:
            parts.osc.send_event(event)
        if event.name not in _TOO_FREQUENT_TO_PRINT and "message" not in event.details:  # that becomes a warning
            parts.status.notice(describe_event(event))

    def report(self, now_s: float, with_state: bool = False) -> None:
        """Call it only when all the pipeline's steps and events are published, so that the state agrees with them."""
        parts = self._parts
        tracker, light = parts.tracker.describe(), parts.light.describe()
        health = self._health(now_s, tracker, light)
        condition = (health["tracker"], health["light"], health["recording"], health["warnings"])
        changed, self._condition = condition != self._condition, condition
        self._reports_with = {warning: self._reports_with.get(warning, 0) + 1 for warning in health["warnings"]}
        for warning, reports in self._reports_with.items():
            if reports == _REPORTS_BEFORE_PRINTING:
                parts.status.notice(warning)
        tracker_name = tracker.get("stream") or parts.wiring.eye or "an eye tracker"
        parts.status.show(describe_health(health, tracker_name, light["source"]), now_s, changed)

        was_read, self._state_is_read = self._state_is_read, parts.outlets.state.have_consumers()
        if with_state or changed or now_s >= self._state_due_s:
            self._state_due_s = now_s + STATE_INTERVAL_S - 0.25  # reports are half a second apart
            parts.outlets.state.push_text(now_s, encode_state(self._state(health, tracker, light)))
        if self._state_is_read and not was_read:
            self._state_due_s = now_s + _GREETING_DELAY_S

    def _health(self, now_s: float, tracker: dict[str, Any], light: dict[str, Any]) -> Health:
        parts, recorder = self._parts, self._parts.recorder
        measured = self.meter.measure(now_s, light["frames"])
        warnings = [tracker["problem"], light["problem"], *self.meter.warnings()]
        if tracker["status"] == "receiving" and self.eye_delay_s > _LATE_S:
            warnings.append("Eye samples arrive late, so feedback lags. Check the load on the computer and network.")
        warnings += [part.failure for part in (recorder, parts.person_file) if part]
        conditions = {
            "tracker": tracker["status"],
            "light": _LIGHT_HEALTH.get(light["status"], "stale" if light["frames"] else "waiting"),
            "dropped": parts.tracker.dropped,
            "learning_progress": round(parts.pipeline.learning_progress, 3),
            "recording": "off" if recorder is None else "failed" if recorder.failure else "on",
            "warnings": [warning for warning in warnings if warning],
        }
        return cast(Health, measured | conditions)

    def _state(self, health: Health, tracker: dict[str, Any], light: dict[str, Any]) -> State:
        parts = self._parts
        settings = parts.pipeline.settings.model_dump(mode="json")
        if parts.person_file and not parts.person_file.held:
            settings["person"] = None
        return State(
            version=STATE_VERSION,
            livepupil=__version__,
            name=parts.wiring.name,
            host=socket.gethostname(),
            run=self._run,
            started=self._started,
            settings=settings,
            sources={"tracker": tracker, "light": light},
            pupil_unit=parts.pipeline.eye_format.unit if self.has_begun else None,
            health=health,
            replay=self._replay_point() if self.has_begun else None,
        )

    def _replay_point(self) -> ReplayPoint:
        return ReplayPoint(
            first_eye_time_s=self._first_eye_s,
            eye_time_s=self.meter.newest_s,
            samples_at_eye_time=self.meter.samples_at_newest,
            light_time_s=self.light_time_s,
            waiting_commands=self.waiting_commands,
            eye_format=asdict(self._parts.pipeline.eye_format),
            snapshot=self._parts.pipeline.snapshot(),
        )
