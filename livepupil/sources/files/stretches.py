"""Cut a recording of a daemon at each `_state` sample, into stretches that hold all that the daemon took in."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from livepupil.errors import LivepupilError
from livepupil.models.parameters import LIGHT_LAG_S
from livepupil.outputs import streams
from livepupil.outputs.streams import ReplayPoint, State
from livepupil.settings import Settings
from livepupil.signals import COMMANDS, STEP_RATE_HZ, Event, EyeFormat, Floats
from livepupil.sources.files.pairing import UNPAIRED, Pairing
from livepupil.sources.files.xdf import Samples, XdfFile, XdfStream
from livepupil.sources.trackers.catalogue import profile_for
from livepupil.sources.trackers.decoder import Decoder


@dataclass(frozen=True)
class Stretch:
    run: str
    snapshot: dict[str, Any]
    waiting_commands: int  # the first so many of `commands` are in the snapshot already
    eye_format: EyeFormat
    eye_rows: Floats
    published: Floats  # the channels of `_pupil`, for each eye row
    light: Samples
    commands: list[Event]


class DaemonStreams:
    """One daemon's streams, on that daemon's clock."""

    def __init__(self, xdf: XdfFile, state_stream: XdfStream) -> None:
        self.xdf, self.state_stream = xdf, state_stream
        self.name = state_stream.name.removesuffix(streams.STATE_STREAM.suffix)
        self.states = [streams.decode_state(text) for (text,) in self._load(streams.STATE_STREAM).values]
        self.pupil, self._light = self._load(streams.PUPIL_STREAM), self._load(streams.LIGHT_STREAM)
        times, texts = self._load(streams.EVENTS_STREAM)
        self.events = [
            streams.decode_event(time_s, text) for time_s, (text,) in zip(times.tolist(), texts, strict=True)
        ]
        self._commands = [event for event in self.events if event.name in COMMANDS]
        self._command_times = np.array([command.time_s for command in self._commands])

    def stretches(self, settings: Settings) -> Iterator[Stretch]:
        points = [(state, point) for state in self.states if (point := state["replay"])]
        reader_of = cache(lambda index: _RawReader(self.xdf, self.xdf.streams[index], settings))
        for place, (state, start) in enumerate(points):
            later_state, end = points[place + 1] if place + 1 < len(points) else (state, None)
            first, first_light_s = self._position(start, same_run=True)
            last, last_light_s = self._position(end, later_state["run"] == state["run"]) if end else (None, np.inf)
            time_s, published = (part[first:last] for part in self.pupil)
            readings = [reader_of(index).read(time_s, [state, later_state]) for index in self._raw_streams(state)]
            found, eye_rows, eye_format = max(readings, key=lambda reading: len(reading[1]))
            light = slice(*np.searchsorted(self._light.time_s, [first_light_s, last_light_s], "right"))
            steps_s = np.array([first_light_s, last_light_s]) + LIGHT_LAG_S + 0.5 / STEP_RATE_HZ
            commands = self._commands[slice(*np.searchsorted(self._command_times, steps_s))]
            lights = Samples(self._light.time_s[light], self._light.values[light])
            snapshot, waiting = dict(start["snapshot"]), int(start["waiting_commands"])
            yield Stretch(state["run"], snapshot, waiting, eye_format, eye_rows, published[found], lights, commands)

    def _position(self, point: ReplayPoint, same_run: bool) -> tuple[int, float]:
        """The index in `_pupil` and the time in `_light` of a state; seen from an earlier run, of its run's start."""
        if not same_run:
            start_s = point["first_eye_time_s"]
            return int(np.searchsorted(self.pupil.time_s, start_s)), start_s - 2 * LIGHT_LAG_S
        first, end = (np.searchsorted(self.pupil.time_s, point["eye_time_s"], side) for side in ("left", "right"))
        return int(min(first + point["samples_at_eye_time"], end)), point["light_time_s"]

    def _raw_streams(self, state: State) -> list[int]:
        tracker = state["sources"]["tracker"]
        wanted = tracker["stream"], tracker["host"], tracker["source_id"]
        found = [i for i, each in enumerate(self.xdf.streams) if (each.name, each.host, each.source_id) == wanted]
        if not found:
            raise LivepupilError(self._lacks(f"the tracker's stream {tracker['stream']}"))
        return found

    def _load(self, outlet: streams.Stream) -> Samples:
        name = outlet.name(self.name)
        found = [each for each in self.xdf.streams if (each.name, each.host) == (name, self.state_stream.host)]
        if not found:
            raise LivepupilError(self._lacks(name))
        stream = max(found, key=lambda each: each.sample_count)
        if stream.channel_count != len(outlet.channels):
            raise LivepupilError(f"{name} has other channels than this release knows. Replay it with the one that ran.")
        return self.xdf.load(stream, synchronize=False)

    def _lacks(self, what: str) -> str:
        return (
            f"{self.xdf.path} cannot be replayed, because {what} was not recorded. Record the tracker and all of "
            f"livepupil's streams, or correct this file afresh with --video or --light. It holds:{self.xdf.listing()}"
        )


class _RawReader:
    def __init__(self, xdf: XdfFile, stream: XdfStream, settings: Settings) -> None:
        self._decoder = Decoder(profile_for(stream, settings), stream, settings)
        stamps, self._values = xdf.load(stream, synchronize=False)
        self._pairing = Pairing(stamps)
        self._is_shifted = f"<{streams.LOCAL_CLOCK_TAG}>" in stream.xml

    def read(self, time_s: Floats, states: list[State]) -> tuple[np.ndarray, Floats, EyeFormat]:
        """Which of the times have a raw sample, the eye rows of those, and what their pupils mean."""
        trackers = [state["sources"]["tracker"] for state in states]
        shifts_s = [tracker.get("clock_offset_s", 0.0) + tracker.get("clock_shift_s", 0.0) for tracker in trackers]
        indices = self._pairing.pair(time_s, [0.0] if self._is_shifted else shifts_s)
        found = indices != UNPAIRED
        return found, self._decoder.decode(time_s[found], self._values[indices[found]]), self._decoder.format
