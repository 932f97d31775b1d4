"""The daemon's five LSL outlets, and their copy in a recording."""

import socket
from collections.abc import Sequence

import numpy as np
import pylsl
from numpy.typing import NDArray

from livepupil import __version__
from livepupil.outputs import streams
from livepupil.outputs.recorder import RecordedStream, Recorder
from livepupil.signals import Floats


class Outlet:
    def __init__(self, stream: streams.Stream, daemon_name: str, backlog_samples: int) -> None:
        """Each consumer that stalls is kept up to `backlog_samples`; beyond that it loses the oldest."""
        name = stream.name(daemon_name)
        source_id = f"livepupil-{socket.gethostname()}-{name}"
        info = pylsl.StreamInfo(name, stream.type, len(stream.channels), pylsl.IRREGULAR_RATE, stream.format, source_id)
        info.set_channel_labels(list(stream.channels))
        acquisition = info.desc().append_child("acquisition")
        acquisition.append_child_value("application", "livepupil").append_child_value("version", __version__)
        self._outlet = pylsl.StreamOutlet(info, max_buffered=backlog_samples // 100)  # counted in hundreds
        self._recording: tuple[Recorder, RecordedStream] | None = None

    def record(self, recorder: Recorder) -> None:
        self._recording = recorder, recorder.stream(self._outlet.get_info().as_xml())

    def have_consumers(self) -> bool:
        return bool(self._outlet.have_consumers())

    def push_rows(self, rows: Floats) -> None:
        """Each row is a time, then the channels."""
        if len(rows) == 1:  # the usual case, and on the path of every eye sample
            time_s, *values = rows.tolist()[0]
            self._outlet.push_sample(values, time_s)
            if self._recording:
                self._copy(rows[:, 0], rows[:, 1:])
        else:
            self.push(rows[:, 0], rows[:, 1:])

    def push(self, time_s: Floats, values: NDArray) -> None:
        self._outlet.push_chunk(values, time_s.tolist())
        self._copy(time_s, values)

    def push_text(self, time_s: float, text: str) -> None:
        self._outlet.push_sample([text], time_s)
        self._copy(np.array([time_s]), [text])

    def _copy(self, time_s: Floats, values: NDArray | Sequence[str]) -> None:
        if self._recording:
            recorder, stream = self._recording
            recorder.add(stream, time_s, values)


class Outlets:
    def __init__(self, name: str) -> None:
        self.pupil = Outlet(streams.PUPIL_STREAM, name, backlog_samples=120_000)
        self.arousal = Outlet(streams.AROUSAL_STREAM, name, backlog_samples=10_000)
        self.light = Outlet(streams.LIGHT_STREAM, name, backlog_samples=10_000)
        self.events = Outlet(streams.EVENTS_STREAM, name, backlog_samples=10_000)
        self.state = Outlet(streams.STATE_STREAM, name, backlog_samples=100)

    def record(self, recorder: Recorder) -> None:
        for outlet in (self.pupil, self.arousal, self.light, self.events, self.state):
            outlet.record(recorder)
