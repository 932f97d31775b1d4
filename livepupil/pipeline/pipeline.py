"""The pipeline as Python sees it."""

import math
from collections import deque
from typing import Any

import numpy as np

from livepupil.arousal.feedback import HOLD_S
from livepupil.errors import LivepupilError
from livepupil.models.parameters import LIGHT_LAG_S
from livepupil.models.person import Person
from livepupil.pipeline import setup, snapshot
from livepupil.pipeline.light_queue import LightQueue, as_rows
from livepupil.pipeline.quality import LIGHT_IN_A_MINUTE_OF_PLAY
from livepupil.pipeline.sampling import FINISHED, run
from livepupil.pipeline.state import DILATION, EVENTS, MAX_QUEUED, NEW_UNIT, OUTLOOK_STEPS, STATE, STEP
from livepupil.settings import Settings
from livepupil.signals import (
    COMMANDS,
    EYE_COLUMNS,
    OUTPUT_COLUMNS,
    STEP_RATE_HZ,
    Event,
    EyeFormat,
    Floats,
    Light,
    Luminances,
)

Steps = np.recarray  # with the fields of `state.STEP`

LOG_STEPS = 4096
MAX_UNREAD_EVENTS = 100_000
FRESH_S = 0.3  # feedback older than this loses quality, down to 0 at HOLD_S
DILATION_DETAILS = ("onset_s", "peak_s", "size", "size_sd")
_NO_EYE_ROWS, _NO_OUTPUTS = np.empty((0, len(EYE_COLUMNS))), np.empty((0, len(OUTPUT_COLUMNS)))


class Pipeline:
    """Timestamped light and eye samples in, corrected samples out.

    The output does not depend on how the input is cut into chunks, so long as light is added before the eye samples
    that follow it by LIGHT_LAG_S.
    """

    def __init__(
        self, settings: Settings, eye_format: EyeFormat, person: Person | None = None, keep_steps: bool = False
    ) -> None:
        self.settings, self.eye_format = settings, eye_format
        self._states = np.zeros(1, STATE)
        self.state = self._states[0]
        self._parameters = setup.prepare(self.state, settings)
        self._known_person = person
        if person:
            setup.use_person(self.state, settings, self._parameters, person)
        setup.use_format(self.state, settings, eye_format, person)
        self._light = LightQueue()
        self._log = np.zeros(LOG_STEPS if keep_steps else 0, STEP)
        self._logged: list[np.ndarray] = []
        self._events: deque[Event] = deque(maxlen=MAX_UNREAD_EVENTS)
        self._run(_NO_EYE_ROWS, _NO_OUTPUTS, math.nan)  # load the kernels now, not at the first sample

    def add_light(self, light: Light) -> None:
        if len(light.time_s):
            view = self.settings.field_of_view(light.aspect)
            self._light.append(np.asarray(light.time_s, float), as_rows(light), light.hold_s, view)

    def add_recorded_light(self, time_s: Floats, channels: Luminances) -> None:
        """Take rows of LIGHT_CHANNELS as an earlier run's steps gave them."""
        if len(time_s):
            self._light.append(np.asarray(time_s, float), np.asarray(channels, np.float32), 0.0, (0.0,) * 4)

    def process(self, eye_rows: Floats) -> Floats:
        """One row of OUTPUT_COLUMNS for each row of EYE_COLUMNS."""
        if eye_rows.ndim != 2 or eye_rows.shape[1] != len(EYE_COLUMNS):
            raise ValueError(f"Eye rows need the columns {EYE_COLUMNS}, but their shape is {eye_rows.shape}.")
        if not (eye_rows.flags.carray and eye_rows.dtype == np.float64):
            eye_rows = np.array(eye_rows, np.float64, order="C")  # any other layout would compile a second kernel
        outputs = np.empty((len(eye_rows), len(OUTPUT_COLUMNS)))
        self._run(eye_rows, outputs, math.nan)
        return outputs

    def advance(self, time_s: float, next_eye_s: float | None = None) -> None:
        """Let time pass with no eye samples. `next_eye_s` promises that none comes before then.

        Up to 0.03 s past the newest sample this changes no result. Later steps do without the eye, and say so.
        """
        if math.isnan(self.state["origin_s"]):
            self._light.drop_before(time_s - 2.0)
            return
        if next_eye_s is not None:
            self.state["newest_eye_s"] = max(self.state["newest_eye_s"], next_eye_s)
        self._run(_NO_EYE_ROWS, _NO_OUTPUTS, float(time_s))
        if next_eye_s is not None:  # a long gap is skipped, not stepped through
            self._light.drop_before(self._step_time_s() - 2 * LIGHT_LAG_S)

    def command(self, name: str, at_s: float | None = None) -> None:
        """Queue one of COMMANDS for the next step, or for the step at `at_s`. Commands act in the order given."""
        if name not in COMMANDS:
            raise LivepupilError(f"There is no command {name!r}. The commands are {', '.join(COMMANDS)}.")
        if name == "new_person":
            self._known_person = None
        self._queue(COMMANDS.index(name), at_s)

    def set_eye_format(self, eye_format: EyeFormat) -> None:
        """Go on with another tracker. The parameters stay; a size and baseline on another scale cannot."""
        if eye_format != self.eye_format:
            self.eye_format = eye_format
            setup.use_format(self.state, self.settings, eye_format, self._known_person)
            self._queue(NEW_UNIT, None)

    def feedback(self, now_s: float) -> Floats:
        """FEEDBACK_CHANNELS as of `now_s`."""
        feedback, outlook = self.state["feedback"], self.state["outlook"][self.state["step"] % OUTLOOK_STEPS]
        good_s, _, smooth, tonic, level = feedback.item()
        _, _, quality, centre, spread = outlook.item()
        age_s = now_s - good_s
        if not (age_s <= HOLD_S and spread > 0):
            return np.array([math.nan] * 4 + [0.0, age_s if math.isfinite(age_s) else math.nan])
        quality *= min((HOLD_S - age_s) / (HOLD_S - FRESH_S), 1.0)
        arousal, tonic = (smooth - centre) / spread, (tonic - centre) / spread
        return np.array([arousal, tonic, arousal - tonic, level[1], quality, age_s])

    def take_events(self) -> list[Event]:
        if self.state["event_count"]:
            self._collect_events()
        events = list(self._events)
        self._events.clear()
        return events

    def take_steps(self) -> Steps:
        """The steps since the last call, if `keep_steps` was set."""
        self._collect_steps()
        logged, self._logged = self._logged, []
        return (logged[0] if len(logged) == 1 else np.concatenate(logged)).view(np.recarray)

    @property
    def last_eye_time_s(self) -> float:
        return float(self.state["newest_eye_s"])

    @property
    def parameter_names(self) -> list[str]:
        return [parameter.name for parameter in self._parameters]

    @property
    def learning_progress(self) -> float:
        """From 0 to 1, by how much response to light there has been to learn from. Steady light teaches nothing."""
        return -math.expm1(-self.state["light_learned"] / LIGHT_IN_A_MINUTE_OF_PLAY)

    def person(self) -> Person:
        """What is known about the person. What a light that does not fit has taught is left out."""
        state = self.state
        if state["mismatch"]["raised"] or not state["size_updates"]:
            if self._known_person:
                return self._known_person
            state = np.zeros(1, STATE)[0]
            setup.prepare(state, self.settings)
        return setup.read_person(state, self.settings, self._parameters, self.eye_format)

    def snapshot(self) -> dict[str, Any]:
        return snapshot.encode(self._states)

    def restore(self, stored: dict[str, Any]) -> None:
        self._states = snapshot.decode(stored)
        self.state = self._states[0]

    def _step_time_s(self) -> float:
        return float(self.state["origin_s"] + self.state["step"] / STEP_RATE_HZ)

    def _queue(self, code: int, at_s: float | None) -> None:
        state = self.state
        if state["commands_queued"] - state["commands_done"] >= MAX_QUEUED // 2:
            raise LivepupilError(f"{MAX_QUEUED // 2} commands are already waiting for eye samples. Send fewer.")
        state["commands"][state["commands_queued"] % MAX_QUEUED] = -math.inf if at_s is None else at_s, code
        state["commands_queued"] += 1

    def _run(self, eye_rows: Floats, outputs: Floats, until_s: float) -> None:
        light, row = self._light, 0
        while (
            row := run(self._states, eye_rows, outputs, row, until_s, light.info, light.values, light.cursor, self._log)
        ) != FINISHED:
            self._collect_events()
            if len(self._log):
                self._collect_steps()

    def _collect_events(self) -> None:
        for time_s, code, details in self.state["events"][: self.state["event_count"]].tolist():
            named = dict(zip(DILATION_DETAILS, details.tolist(), strict=True)) if code == DILATION else {}
            self._events.append(Event(time_s, EVENTS[code], named))
        self.state["event_count"] = 0

    def _collect_steps(self) -> None:
        self._logged.append(self._log[: self.state["logged_steps"]].copy())
        self.state["logged_steps"] = 0
