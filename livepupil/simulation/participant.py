"""A simulated participant before a simulated eye tracker."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from livepupil.settings.display import DisplaySettings
from livepupil.signals import (
    EYE_COLUMNS,
    GAZE_X,
    GAZE_Y,
    OPENNESS_LEFT,
    PUPIL_LEFT,
    PUPIL_RIGHT,
    TIME,
    EyeFormat,
    Floats,
    Light,
)
from livepupil.simulation.behaviour import RandomArousal, RoamingGaze, lid_openness
from livepupil.simulation.reflex import STEP_S, LightReflex, Physiology
from livepupil.simulation.schedule import Schedule

OfTime = Callable[[Floats], np.ndarray]

EYE_FORMAT = EyeFormat("mm", "simulated")
HIPPUS_MM = 0.05
ANISOCORIA_MM = 0.15
GAZE_NOISE = 0.003
LID_COVERS_PUPIL, LID_HIDES_PUPIL = 0.85, 0.35  # openness


@dataclass(frozen=True)
class Chunk:
    """What was shown and measured, and the truth at each eye sample: pupil = light_mm + arousal_mm + hippus + noise."""

    eyes: Floats
    light: Light
    light_mm: Floats
    arousal_mm: Floats


class Participant:
    """The clock starts at 0. `gaze` maps n times to (n, 2) places, and `arousal` to n dilations in mm.

    `display` gives the true size of the screen and the room's light; `noise_mm` is each eye's measurement noise.
    """

    def __init__(
        self,
        seed: int = 0,
        rate_hz: float = 120.0,
        *,
        gaze: OfTime | None = None,
        arousal: OfTime | None = None,
        display: DisplaySettings | None = None,
        physiology: Physiology | None = None,
        noise_mm: float = 0.015,
    ) -> None:
        self._rate_hz, self._noise_mm = rate_hz, noise_mm
        self._gaze, self._arousal = gaze or RoamingGaze(seed), arousal or RandomArousal(seed)
        self._reflex = LightReflex(physiology or Physiology.random(seed), display or DisplaySettings())
        self._blinks, self._hippus = Schedule(seed, "blinks", 4.5), Schedule(seed, "hippus", 1.2)
        self._random = np.random.default_rng(seed)
        self._samples_taken = 0
        self._last_steps: Floats = np.empty((0, 2))

    def watch(self, light: Light, until_s: float) -> Chunk:
        """Carry on up to `until_s`. The first value of `light` also stands for any time before it."""
        steps = np.concatenate([self._last_steps, self._step(light, until_s)])
        self._last_steps = steps[-2:]
        time_s = _ticks(self._samples_taken, until_s, self._rate_hz)
        self._samples_taken += len(time_s)
        # The light response is read one step late, so that a sample never needs a step that is yet to come.
        light_mm = np.interp(time_s - STEP_S, steps[:, 0], steps[:, 1])
        gaze, arousal_mm = self._gaze(time_s), np.asarray(self._arousal(time_s), np.float64)
        pupil_mm = light_mm + arousal_mm + HIPPUS_MM * self._hippus.drift(time_s)
        return Chunk(self._measure(time_s, gaze, pupil_mm), light, light_mm, arousal_mm)

    def watch_scene(
        self, scene: OfTime, seconds: float = math.inf, chunk_s: float = 10.0, frame_rate_hz: float = 30.0
    ) -> Iterator[Chunk]:
        """Watch from the start. `scene` maps n times to cd/m²: (n,) for the whole field, or (n, rows, columns)."""
        frames_shown, frames_per_chunk = 0, max(1, round(chunk_s * frame_rate_hz))
        while frames_shown / frame_rate_hz < seconds:
            until_s = min((frames_shown + frames_per_chunk) / frame_rate_hz, seconds)
            time_s = _ticks(frames_shown, until_s, frame_rate_hz)
            frames_shown += len(time_s)
            yield self.watch(Light(time_s, np.asarray(scene(time_s), np.float32)), until_s)

    def _step(self, light: Light, until_s: float) -> Floats:
        """Rows of time and light-driven diameter."""
        time_s = _ticks(self._reflex.steps_taken, until_s, 1 / STEP_S)
        gaze = self._gaze(time_s) if light.cd_m2.ndim > 1 else np.empty((0, 2))
        return np.column_stack([time_s, self._reflex.respond(light, time_s, np.ascontiguousarray(gaze, np.float64))])

    def _measure(self, time_s: Floats, gaze: Floats, pupil_mm: Floats) -> Floats:
        noise = self._random.standard_normal((len(time_s), 4))
        openness = lid_openness(self._blinks, time_s)
        # A lid that covers part of the pupil makes it seem smaller, until the tracker loses it altogether.
        seen_mm = pupil_mm * np.sqrt(np.minimum(openness / LID_COVERS_PUPIL, 1))
        eyes = np.empty((len(time_s), len(EYE_COLUMNS)))
        eyes[:, TIME] = time_s
        eyes[:, GAZE_X : GAZE_Y + 1] = gaze + GAZE_NOISE * noise[:, :2]
        eyes[:, PUPIL_LEFT] = seen_mm + ANISOCORIA_MM / 2 + self._noise_mm * noise[:, 2]
        eyes[:, PUPIL_RIGHT] = seen_mm - ANISOCORIA_MM / 2 + self._noise_mm * noise[:, 3]
        eyes[openness < LID_HIDES_PUPIL, GAZE_X : PUPIL_RIGHT + 1] = np.nan
        eyes[:, OPENNESS_LEFT:] = openness[:, None]
        return eyes


def _ticks(first: int, until_s: float, rate_hz: float) -> Floats:
    """The times of a regular clock, from tick number `first` up to, but not including, `until_s`."""
    time_s = np.arange(first, math.ceil(until_s * rate_hz) + 1) / rate_hz
    return time_s[time_s < until_s]


def joined(chunks: Iterator[Chunk]) -> Chunk:
    """A whole run as one chunk."""
    parts = [(c.eyes, c.light.time_s, c.light.cd_m2, c.light_mm, c.arousal_mm) for c in chunks]
    eyes, frame_time_s, cd_m2, light_mm, arousal_mm = (np.concatenate(part) for part in zip(*parts, strict=True))
    return Chunk(eyes, Light(frame_time_s, cd_m2), light_mm, arousal_mm)
