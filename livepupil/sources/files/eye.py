"""What the readers of eye files have in common, and the checks that every eye file passes before it is used."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from livepupil.errors import LivepupilError
from livepupil.lsl.description import StreamDescription
from livepupil.settings import Settings
from livepupil.signals import GAZE_X, GAZE_Y, PUPIL_LEFT, PUPIL_RIGHT, TIME, Floats
from livepupil.sources.trackers.decoder import Decoder
from livepupil.sources.trackers.profile import Profile, first_present

MIN_RATE_HZ, MAX_RATE_HZ = 9.0, 5500.0  # a tenth beyond the stated limits, for jitter
MAX_DURATION_S = 100 * 3600
MAX_REORDERING_S = 1.0  # trackers with a camera for each eye send a little out of order
_MAX_TIME_S = 1e11  # seconds since the year 1, as .NET counts them, still fit
_POSSIBLE_MM = (1.0, 10.0)


class Marker(NamedTuple):
    time_s: float
    text: str


class EyeBlock(NamedTuple):
    rows: Floats
    markers: list[Marker]


class EyeFile(NamedTuple):
    decoder: Decoder
    settings: Settings  # the user's, and what the file adds to them
    blocks: Callable[[], Iterator[EyeBlock]]


def without_needless_gaze(
    profile: Profile, stream: StreamDescription, settings: Settings, needs_gaze: bool
) -> Settings:
    """Nobody is asked for the screen's resolution when the light is the same everywhere."""
    gaze = first_present(profile.gaze, stream)
    if gaze and gaze.unit == "pixels" and not (needs_gaze or gaze.pixels or settings.screen_pixels):
        return settings.model_copy(update={"gaze": "none"})
    return settings


def with_defaults(settings: Settings, **from_file: str | None) -> Settings:
    """What the user gives outranks what the file says."""
    return settings.model_copy(update={key: getattr(settings, key) or value for key, value in from_file.items()})


def sampling_step(time: Floats) -> float:
    """The usual step from one time to the next; NaN if there is none. Samples may share a time."""
    steps = np.diff(time)
    steps = steps[steps > 0]
    return float(np.median(steps)) if len(steps) else np.nan


def is_tracker_step(step_s: float) -> bool:
    return 1 / MAX_RATE_HZ <= step_s <= 1 / MIN_RATE_HZ


@dataclass
class Survey:
    """What one pass through an eye file shows. Counts after `sample_count` are of samples that have a pupil."""

    start_s: float = np.inf
    end_s: float = -np.inf
    sample_count: int = 0
    with_pupil: int = 0
    possible_in_mm: int = 0
    gaze_on_display: int = 0
    markers: list[Marker] = field(default_factory=list)


def survey_eye_file(path: Path, eye: EyeFile) -> Survey:
    """Read the whole file once, so that a fault at its end is found before any slow work starts."""
    survey = Survey()
    for rows, markers in eye.blocks():
        survey.markers += markers
        if len(rows):
            _check_times(path, rows[:, TIME], survey)
            _count(rows, survey)
    if not survey.sample_count:
        raise LivepupilError(f"{path} has no samples. Export it again, with the samples included.")
    if survey.sample_count > 100 and survey.start_s == survey.end_s:
        raise LivepupilError(f"All the samples of {path} have the same time. Save the times with all their digits.")
    if not survey.with_pupil:
        raise LivepupilError(f"{path} has no valid pupil size in any sample. Check the pupil column or channel.")
    if eye.decoder.format.unit == "mm" and survey.possible_in_mm < survey.with_pupil / 2:
        raise LivepupilError(
            f"Most pupil sizes in {path} lie outside {_POSSIBLE_MM[0]:g} to {_POSSIBLE_MM[1]:g}, so they are not "
            "millimetres. Say what they are with --pupil-unit diameter or --pupil-unit area."
        )
    return survey


def _check_times(path: Path, time_s: Floats, survey: Survey) -> None:
    if not (abs(time_s) < _MAX_TIME_S).all():
        raise LivepupilError(f"{path} has the time {abs(time_s).max():.3g}, too large to be seconds. Check its unit.")
    latest_s = np.maximum.accumulate(np.maximum(time_s, survey.end_s))
    if len(back := np.flatnonzero(time_s < latest_s - MAX_REORDERING_S)):
        raise LivepupilError(
            f"{path}: time goes back from {latest_s[back[0]]:.3f} to {time_s[back[0]]:.3f} s at sample "
            f"{survey.sample_count + back[0] + 1}. Give one recording at a time, in time order."
        )
    # A short block at the end of a file says little about the rate.
    step_s = sampling_step(time_s) if len(time_s) > 100 or not survey.sample_count else np.nan
    if not (np.isnan(step_s) or is_tracker_step(step_s)):
        raise LivepupilError(
            f"The times in {path} are {step_s:.3g} s apart, but livepupil reads trackers of 10 to 5000 Hz. "
            "Check that the times are in seconds, not milliseconds or frames, and were saved with all their digits."
        )
    survey.start_s, survey.end_s = min(survey.start_s, float(time_s.min())), float(latest_s[-1])
    if survey.end_s - survey.start_s > MAX_DURATION_S:
        raise LivepupilError(
            f"{path} runs from {survey.start_s:.3f} to {survey.end_s:.3f} s, over the limit of "
            f"{MAX_DURATION_S // 3600} hours. Look for a wrong time, or split the recording."
        )


def _count(rows: Floats, survey: Survey) -> None:
    pupil = np.fmax(rows[:, PUPIL_LEFT], rows[:, PUPIL_RIGHT])
    found = np.isfinite(pupil)
    on_display = (abs(rows[:, GAZE_X] - 0.5) <= 0.5) & (abs(rows[:, GAZE_Y] - 0.5) <= 0.5)
    survey.sample_count += len(rows)
    survey.with_pupil += int(found.sum())
    survey.possible_in_mm += int(((pupil >= _POSSIBLE_MM[0]) & (pupil <= _POSSIBLE_MM[1])).sum())
    survey.gaze_on_display += int((found & on_display).sum())
