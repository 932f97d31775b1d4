"""What the daemon publishes: the outlets' names and channels, and the JSON of `_events` and `_state`."""

import json
import math
from typing import Any, Literal, NamedTuple, TypedDict, cast

from livepupil.errors import LivepupilError
from livepupil.signals import FEEDBACK_CHANNELS, LIGHT_CHANNELS, OUTPUT_COLUMNS, Event

STATE_VERSION = 1
FEEDBACK_RATE_HZ = 30
STATE_INTERVAL_S = 5.0
# In livepupil's own recordings, each stream's header has this element: the tracker's timestamps are already mended.
LOCAL_CLOCK_TAG = "on_local_clock"


class Stream(NamedTuple):
    """One stream of a daemon. All declare the rate 0: any can have gaps, which a reader's dejittering would smear."""

    suffix: str
    type: str
    format: Literal["double64", "float32", "string"]
    channels: tuple[str, ...]

    def name(self, daemon_name: str) -> str:
        return daemon_name + self.suffix


PUPIL_STREAM = Stream("_pupil", "CorrectedPupil", "double64", OUTPUT_COLUMNS[1:])
AROUSAL_STREAM = Stream("_arousal", "Arousal", "double64", FEEDBACK_CHANNELS)
LIGHT_STREAM = Stream("_light", "RetinalLight", "float32", LIGHT_CHANNELS)
EVENTS_STREAM = Stream("_events", "Markers", "string", ("event",))
STATE_STREAM = Stream("_state", "LivepupilState", "string", ("state",))
OUTLETS = (PUPIL_STREAM, AROUSAL_STREAM, LIGHT_STREAM, EVENTS_STREAM, STATE_STREAM)

# Published by others and read by the daemon: one of `signals.COMMANDS`, or any other text as a marker.
CONTROL_STREAM = Stream("_control", "Markers", "string", ("command",))


class Health(TypedDict):
    """Rates and shares cover the last few seconds; counts run from launch."""

    tracker: Literal["waiting", "receiving", "lost"]
    light: Literal["waiting", "receiving", "stale", "none"]
    eye_rate_hz: float
    light_rate_hz: float
    age_s: float | None  # of the newest eye sample
    samples: int  # published on `_pupil`
    dropped: int  # received but never published
    lost_share: float  # of the samples, those with no pupil
    quality: float
    learning_progress: float
    recording: Literal["off", "on", "failed"]
    warnings: list[str]  # what is wrong now, in words for the experimenter


class ReplayPoint(TypedDict):
    """Where the daemon stood in each stream, and what its pipeline held there."""

    first_eye_time_s: float  # of this run
    eye_time_s: float  # of the newest sample on `_pupil`, or of the first if that is about to be published
    samples_at_eye_time: int
    light_time_s: float  # later samples on `_light` are of steps that are still to run
    waiting_commands: int  # in the snapshot, and not yet acknowledged
    eye_format: dict[str, Any]
    snapshot: dict[str, Any]  # only the engine that wrote it can read it; all the rest outlasts releases


class State(TypedDict):
    version: int  # of this layout
    livepupil: str
    name: str
    host: str
    run: str  # differs at each launch
    started: str  # ISO 8601
    settings: dict[str, Any]
    sources: dict[str, dict[str, Any]]  # "tracker" and "light", as each describes itself
    pupil_unit: Literal["mm", "au"] | None  # None until a tracker is found
    health: Health
    replay: ReplayPoint | None  # None until a tracker is found


def encode_event(event: Event) -> str:
    """The time is not in the text: it is the sample's timestamp. JSON has no NaN, so such details are left out."""
    details = {key: value for key, value in event.details.items() if isinstance(value, str) or math.isfinite(value)}
    return json.dumps({"event": event.name, **details})


def decode_event(time_s: float, text: str) -> Event:
    details = _json_object(text, "event")
    return Event(time_s, details.pop("event"), details)


def encode_state(state: State) -> str:
    return json.dumps(state, separators=(",", ":"))


def decode_state(text: str) -> State:
    state = _json_object(text, "version")
    if state["version"] != STATE_VERSION:
        raise LivepupilError(
            f"The daemon's state has version {state['version']}; this livepupil reads {STATE_VERSION}. "
            "Upgrade livepupil."
        )
    return cast(State, state)


def _json_object(text: str, key: str) -> dict[str, Any]:
    try:
        value = json.loads(text)
    except ValueError:
        value = None
    if not isinstance(value, dict) or key not in value:
        raise LivepupilError(f"{text[:60]!r} is damaged or was not written by livepupil. Check the stream's name.")
    return value
