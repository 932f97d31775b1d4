"""Publish the simulated participant, their scene and the truth on LSL, in real time."""

import socket
from collections.abc import Sequence

import numpy as np
import pylsl

from livepupil.outputs.grid_outlet import GridOutlet
from livepupil.signals import GAZE_X, PUPIL_RIGHT, TIME, Light
from livepupil.simulation.participant import Chunk, Participant
from livepupil.simulation.scene import GameScene

FRAME_RATE_HZ = 30.0
LIGHT_HOLD_S = 0.5
# Label, type, eye and unit, as the XDF Gaze convention has them.
GAZE_CHANNELS = (
    ("gaze_x", "ScreenX", "both", "normalized"),
    ("gaze_y", "ScreenY", "both", "normalized"),
    ("pupil_left", "Diameter", "left", "mm"),
    ("pupil_right", "Diameter", "right", "mm"),
)
TRUTH_CHANNELS = (("arousal_mm", "Truth", "both", "mm"), ("light_mm", "Truth", "both", "mm"))


class Broadcast:
    """Three streams: `<name>_gaze`, `<name>_scene` and `<name>_truth`. Time 0 is the first call of `send_due`."""

    def __init__(self, name: str, seed: int, rate_hz: float) -> None:
        self.gaze_name, self.scene_name, self.truth_name = (f"{name}_{part}" for part in ("gaze", "scene", "truth"))
        self._chunks = Participant(seed, rate_hz).watch_scene(GameScene(seed), chunk_s=0.2, frame_rate_hz=FRAME_RATE_HZ)
        self._chunk = next(self._chunks)
        self._samples_sent = self._frames_sent = 0
        self._start_s: float | None = None
        self._gaze = _outlet(self.gaze_name, "Gaze", rate_hz, GAZE_CHANNELS)
        self._truth = _outlet(self.truth_name, "SimulatedTruth", rate_hz, TRUTH_CHANNELS)
        self._scene = GridOutlet(self.scene_name, self._chunk.light.aspect, LIGHT_HOLD_S)
        self.pause_s = min(max(1 / rate_hz, 0.002), 0.01)

    def is_read(self) -> bool:
        return bool(self._gaze.have_consumers()) and self._scene.have_consumers()

    def send_due(self) -> np.ndarray:
        """Send what has happened by now; call it every `pause_s`. Returns rows of the time and TRUTH_CHANNELS."""
        start_s = self._start_s = self._start_s or pylsl.local_clock()
        now_s = pylsl.local_clock() - start_s
        sent = [self._send(self._chunk, start_s, now_s)]
        while now_s >= self._chunk.light.time_s[-1] + 1 / FRAME_RATE_HZ:
            self._chunk, self._samples_sent, self._frames_sent = next(self._chunks), 0, 0
            sent.append(self._send(self._chunk, start_s, now_s))
        return np.concatenate(sent)

    def _send(self, chunk: Chunk, start_s: float, now_s: float) -> np.ndarray:
        frames = slice(self._frames_sent, int(np.searchsorted(chunk.light.time_s, now_s, "right")))
        samples = slice(self._samples_sent, int(np.searchsorted(chunk.eyes[:, TIME], now_s, "right")))
        self._frames_sent, self._samples_sent = frames.stop, samples.stop
        if frames.stop > frames.start:
            self._scene.push(Light(start_s + chunk.light.time_s[frames], chunk.light.cd_m2[frames]))
        time_s = start_s + chunk.eyes[samples, TIME]
        truth = np.column_stack([time_s, chunk.arousal_mm[samples], chunk.light_mm[samples]])
        if len(time_s):
            for outlet, values in (
                (self._gaze, chunk.eyes[samples, GAZE_X : PUPIL_RIGHT + 1]),
                (self._truth, truth[:, 1:]),
            ):
                outlet.push_chunk(values.astype(np.float32), time_s.tolist())
        return truth


def _outlet(name: str, kind: str, rate_hz: float, channels: Sequence[tuple[str, ...]]) -> pylsl.StreamOutlet:
    source_id = f"livepupil-simulated-{name}@{socket.gethostname()}"
    info = pylsl.StreamInfo(name, kind, len(channels), rate_hz, "float32", source_id)
    listed = info.desc().append_child("channels")
    for channel in channels:
        entry = listed.append_child("channel")
        for key, value in zip(("label", "type", "eye", "unit"), channel, strict=True):
            entry.append_child_value(key, value)
    return pylsl.StreamOutlet(info)
