"""The daemon's loop. An eye sample is pulled, corrected and pushed; all other work waits for a tick between samples."""

import math
import time

import numpy as np
from pylsl import local_clock

from livepupil.daemon.light import check_light_suits
from livepupil.daemon.parts import Parts
from livepupil.daemon.reporter import Reporter
from livepupil.daemon.stopping import StopRequest
from livepupil.errors import LivepupilError
from livepupil.outputs.recorder import RecordedStream
from livepupil.outputs.streams import FEEDBACK_RATE_HZ
from livepupil.signals import COMMANDS, TIME, Event, EyeFormat, Floats

TICK_S = 1 / FEEDBACK_RATE_HZ
TICK_PATIENCE_S = 0.005  # a tick waits this long for a sample, because just after one it is in nobody's way
REPORT_INTERVAL_S = 0.5
SAVE_INTERVAL_S = 60.0
STEP_AHEAD_S = 0.03  # steps this far past the newest sample need nothing that is still to come
LIGHT_LASTS_S = 0.05  # light that was fetched at one time serves the samples up to this much later
SILENCE_S = 0.5  # after this the model goes on without the tracker
STALL_S = 0.25
RESUMING_S = 0.1


class Loop:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self._reporter = Reporter(parts)
        self._eye_format: EyeFormat | None = None
        self._measured_display: dict[str, float] = {}
        self._raw_stream: RecordedStream | None = None
        self._stepped_eye_s = self._report_due_s = -math.inf
        self._fetched_s = self._heard_s = local_clock()
        self._save_due_s = self._fetched_s + SAVE_INTERVAL_S

    @property
    def has_met_tracker(self) -> bool:
        return self._reporter.has_begun

    def run(self, stop: StopRequest) -> None:
        pull, tick_due_s = self._parts.tracker.pull, local_clock()
        self._reporter.announce(Event(tick_due_s, "daemon_started", {}))
        try:
            while not stop.made:
                now_s = local_clock()
                if now_s >= tick_due_s:
                    self._tick()
                    tick_due_s = (tick_due_s if now_s - tick_due_s < TICK_S else now_s) + TICK_S
                eye_rows = pull(tick_due_s + TICK_PATIENCE_S - now_s)
                if len(eye_rows):
                    self._answer(eye_rows)
        finally:
            self._save_person()
        self._reporter.announce(Event(local_clock(), "daemon_stopped", {}))
        self._report(local_clock(), with_state=True)

    def _answer(self, eye_rows: Floats) -> None:
        parts = self._parts
        if parts.tracker.format is not self._eye_format:
            self._meet_tracker(float(eye_rows[0, TIME]))
        if eye_rows[-1, TIME] > self._fetched_s + LIGHT_LASTS_S:
            self._fetch_light()
        output_rows = parts.pipeline.process(eye_rows)
        parts.outlets.pupil.push_rows(output_rows)
        self._reporter.meter.published.append(output_rows)
        if parts.recorder and self._raw_stream:
            parts.recorder.add(self._raw_stream, eye_rows[:, TIME], parts.tracker.raw.values)

    def _meet_tracker(self, first_eye_s: float) -> None:
        """Each connection has a format object of its own. Replay needs a state from just before its first sample."""
        parts, tracker, pipeline = self._parts, self._parts.tracker, self._parts.pipeline
        if not self.has_met_tracker:
            check_light_suits(parts.wiring.light, tracker.gaze_on, pipeline.settings)
            self._reporter.begin(first_eye_s)
        self._eye_format = tracker.format
        if tracker.format:
            pipeline.set_eye_format(tracker.format)
        if parts.recorder:
            self._raw_stream = parts.recorder.stream(tracker.raw.xml)
        self._report(local_clock(), with_state=True)

    def _fetch_light(self) -> None:
        if (away_s := local_clock() - self._fetched_s) > STALL_S:
            self._resume(away_s)
        self._fetched_s = local_clock()
        for light in self._parts.light.take():
            self._parts.pipeline.add_light(light)

    def _resume(self, away_s: float) -> None:
        """The process has been held up. The light that came meanwhile must be read before the eye samples are."""
        time.sleep(RESUMING_S)
        self._heard_s = local_clock()  # the tracker was not silent: its samples are waiting
        if away_s > 1:
            self._reporter.announce(Event(self._heard_s, "daemon_stalled", {"seconds": round(away_s, 2)}))

    def _tick(self) -> None:
        self._fetch_light()
        parts, now_s = self._parts, self._fetched_s
        for time_s, text in parts.control.take():
            self._obey(time_s, text)
        self._step(now_s)

        feedback = parts.pipeline.feedback(now_s)
        parts.outlets.arousal.push_rows(np.array([[now_s, *feedback.tolist()]]))
        if parts.osc:
            parts.osc.send_feedback(feedback)
        if now_s >= self._report_due_s:
            self._report(now_s)
        else:
            self._publish_steps_and_events()
        if now_s >= self._save_due_s:
            self._save_due_s = now_s + SAVE_INTERVAL_S
            self._save_person()

    def _step(self, now_s: float) -> None:
        """Run the model ahead, so that the next samples find their predictions ready."""
        pipeline = self._parts.pipeline
        if (eye_s := pipeline.last_eye_time_s) > self._stepped_eye_s:
            self._stepped_eye_s, self._heard_s = eye_s, now_s
            self._reporter.eye_delay_s = now_s - eye_s
            pipeline.advance(eye_s + STEP_AHEAD_S)
        elif now_s - self._heard_s > SILENCE_S:
            pipeline.advance(now_s - SILENCE_S)

    def _obey(self, time_s: float, text: str) -> None:
        command = text.strip().lower()
        if command not in COMMANDS:
            self._reporter.announce(Event(time_s, "marker", {"text": text}))
            return
        if command == "new_person" and self._parts.person_file:
            self._save_person()
            self._parts.person_file.let_go()
        try:
            self._parts.pipeline.command(command)
            self._reporter.waiting_commands += 1
        except LivepupilError as error:
            self._reporter.announce(Event(time_s, "command_refused", {"command": command, "cause": str(error)}))

    def _save_person(self) -> None:
        parts = self._parts
        if parts.person_file and self.has_met_tracker and parts.wiring.light != "none":
            parts.person_file.save(parts.pipeline.person())

    def _publish_steps_and_events(self) -> None:
        parts = self._parts
        if len(steps := parts.pipeline.take_steps()):
            time_s = steps["time_s"]
            parts.outlets.light.push(time_s, steps["light"])
            self._reporter.light_time_s = float(time_s[-1])
        for source in (parts.tracker, parts.light, parts.pipeline):
            for event in source.take_events():
                self._reporter.announce(event)

    def _report(self, now_s: float, with_state: bool = False) -> None:
        self._report_due_s = now_s + REPORT_INTERVAL_S - TICK_S / 2
        pipeline, measured = self._parts.pipeline, self._parts.tracker.display_overrides
        if measured != self._measured_display:
            self._measured_display, with_state = measured, True
            pipeline.settings = pipeline.settings.model_copy(update=measured)
        self._publish_steps_and_events()
        self._reporter.report(now_s, with_state)
