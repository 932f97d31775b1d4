"""Where the simulated participant looks, when they blink and what excites them: all functions of time."""

import numpy as np

from livepupil.signals import Floats
from livepupil.simulation.schedule import Schedule, ease

SACCADE_S = 0.045
LID_CLOSING_S, LID_OPENING_S = 0.06, 0.12


class RoamingGaze:
    """Called with n times, it gives (n, 2) places on the display: short fixations around a spot that jumps about."""

    def __init__(self, seed: int = 0, reach: float = 0.33) -> None:
        self._moves = ((Schedule(seed, "spots", 2.0), reach), (Schedule(seed, "fixations", 0.4), 0.05))

    def __call__(self, time_s: Floats) -> Floats:
        gaze = np.full((len(time_s), 2), 0.5)
        for schedule, reach in self._moves:
            numbers, since_s = schedule.latest(time_s)
            for column, axis in enumerate("xy"):
                start, end = (schedule.draw(fixation, axis, -reach, reach) for fixation in (numbers - 1, numbers))
                gaze[:, column] += start + (end - start) * ease(since_s / SACCADE_S)
        return gaze


class RandomArousal:
    """Called with n times, it gives n dilations in mm: events of 0.25 to 0.6 mm on a slow drift."""

    def __init__(self, seed: int = 0, mean_gap_s: float = 11.0, drift_mm: float = 0.15) -> None:
        self.events = Schedule(seed, "arousal", mean_gap_s)
        self._mood, self._drift_mm = Schedule(seed, "mood", 40.0), drift_mm

    def __call__(self, time_s: Floats) -> Floats:
        latest, _ = self.events.latest(time_s)
        arousal_mm = self._drift_mm * self._mood.drift(time_s)
        for numbers in (latest, latest - 1, latest - 2):
            size_mm = self.events.draw(numbers, "size", 0.25, 0.6)
            arousal_mm += size_mm * dilation_shape(time_s - self.events.onsets_s(numbers))
        return arousal_mm


def dilation_shape(since_s: Floats) -> Floats:
    """The response to an arousing event: it starts after 0.3 s, peaks at 1 at 1.8 s and has all but gone by 8 s."""
    scaled = np.maximum(since_s - 0.3, 0) / 1.5
    return (scaled * np.exp(1 - scaled)) ** 2


def lid_openness(blinks: Schedule, time_s: Floats) -> Floats:
    """1 when open and 0 when shut. Lids close quickly and open slowly."""
    numbers, since_s = blinks.latest(time_s)
    reopens_s = LID_CLOSING_S + blinks.draw(numbers, "shut", 0.04, 0.2)
    return 1 - ease(since_s / LID_CLOSING_S) + ease((since_s - reopens_s) / LID_OPENING_S)
