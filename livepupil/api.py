"""The Python API: the daemon's pipeline, on arrays."""

from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from livepupil.errors import LivepupilError
from livepupil.light.grid import GridMeter
from livepupil.models.person import load_if_present
from livepupil.pipeline.hindsight import correct_with_hindsight
from livepupil.pipeline.offline import no_light
from livepupil.pipeline.pipeline import Pipeline
from livepupil.settings import Settings
from livepupil.signals import (
    EYE_COLUMNS,
    GAZE_X,
    GAZE_Y,
    OUTPUT_COLUMNS,
    PUPIL_LEFT,
    PUPIL_RIGHT,
    TIME,
    Event,
    EyeFormat,
    Floats,
    Light,
)

Unit = Literal["mm", "au"]


class Corrected(NamedTuple):
    """One value in each array for every eye sample."""

    time_s: Floats
    pupil: Floats
    predicted: Floats
    corrected: Floats
    quality: Floats
    arousal: Floats


class Feedback(NamedTuple):
    arousal: float
    tonic: float
    phasic: float
    level: float
    quality: float
    age_s: float


class Corrector:
    """Removes the light response chunk by chunk. Add light before the eye samples that follow it.

    `unit` is "mm", or "au" for a diameter in arbitrary units. Other keywords are settings, as in a configuration file.
    """

    def __init__(self, unit: Unit, config: Path | str | None = None, **settings: Any) -> None:
        self.settings = Settings.load(Path(config) if config else None, **settings)
        self._pipeline = Pipeline(self.settings, _format(unit), load_if_present(self.settings.person))
        self._meter: GridMeter | None = None

    def add_light(self, time_s: ArrayLike, cd_m2: ArrayLike, hold_s: float = float("inf")) -> None:
        """Luminances of the whole field (n,), or grids of the display (n, rows, columns), stale after `hold_s`."""
        self._pipeline.add_light(_light(time_s, cd_m2, hold_s))

    def add_frame(self, time_s: float, pixels: NDArray[np.uint8], hold_s: float = float("inf")) -> None:
        """A picture of the whole display: (height, width, 3) RGB, or (height, width, 4) BGRA, which is not copied."""
        if pixels.ndim == 3 and pixels.shape[2] == 3:
            pixels = pixels.take([2, 1, 0, 0], axis=2)
        self._meter = self._meter or GridMeter(self.settings)
        grid = self._meter.measure(pixels)
        self._pipeline.add_light(Light(np.array([time_s], float), grid[None], hold_s, pixels.shape[1] / len(pixels)))

    def process(
        self, time_s: ArrayLike, pupil: ArrayLike, gaze_x: ArrayLike = np.nan, gaze_y: ArrayLike = np.nan
    ) -> Corrected:
        """Correct one sample or many. `pupil` is (n,), or (n, 2) for two eyes, with NaN where it is lost."""
        return Corrected(*self._pipeline.process(_eye_rows(time_s, pupil, gaze_x, gaze_y)).T)

    def feedback(self, now_s: float) -> Feedback:
        return Feedback(*self._pipeline.feedback(now_s).tolist())

    def command(self, name: str) -> None:
        """One of the control commands, such as "baseline_start". It acts with the next samples."""
        self._pipeline.command(name)

    def take_events(self) -> list[Event]:
        return self._pipeline.take_events()

    def save_person(self, path: Path | str) -> None:
        self._pipeline.person().save(path)


def correct(
    time_s: ArrayLike,
    pupil: ArrayLike,
    gaze_x: ArrayLike = np.nan,
    gaze_y: ArrayLike = np.nan,
    *,
    unit: Unit,
    light: tuple[ArrayLike, ArrayLike] | None,
    hindsight: bool = False,
    **settings: Any,
) -> Corrected:
    """Correct a whole recording. `light` is (time_s, cd_m2) as for `Corrector.add_light`; None corrects nothing."""
    chosen, eye_rows = Settings.load(**settings), _eye_rows(time_s, pupil, gaze_x, gaze_y)
    seen, person = no_light() if light is None else _light(*light), load_if_present(chosen.person)
    if hindsight:
        rows = correct_with_hindsight(chosen, _format(unit), [eye_rows], [seen], person)
        return Corrected(*np.concatenate([np.empty((0, len(OUTPUT_COLUMNS))), *rows]).T)
    pipeline = Pipeline(chosen, _format(unit), person)
    pipeline.add_light(seen)
    return Corrected(*pipeline.process(eye_rows).T)


def _format(unit: Unit) -> EyeFormat:
    if unit not in ("mm", "au"):
        raise LivepupilError(f'The unit {unit!r} is unknown. Use "mm", or "au" (for an area, take its square root).')
    return EyeFormat(unit)


def _light(time_s: ArrayLike, cd_m2: ArrayLike, hold_s: float = float("inf")) -> Light:
    times, values = np.array(time_s, float, ndmin=1), np.asarray(cd_m2, np.float32)
    if np.ndim(time_s) == 0:
        values = values[None]
    if times.ndim != 1 or values.ndim not in (1, 3) or len(values) != len(times):
        raise LivepupilError(f"Light of shape {values.shape} does not suit {times.size} times. Give (n,) or (n, h, w).")
    if not np.isfinite(times).all() or (times[1:] < times[:-1]).any():
        raise LivepupilError("The light's times must be numbers that never fall. Sort the light by time.")
    return Light(times, values, hold_s, values.shape[2] / values.shape[1] if values.ndim == 3 else 16 / 9)


def _eye_rows(time_s: ArrayLike, pupil: ArrayLike, gaze_x: ArrayLike, gaze_y: ArrayLike) -> Floats:
    times, diameters = np.asarray(time_s, float), np.asarray(pupil, float)
    rows = np.full((times.size, len(EYE_COLUMNS)), np.nan)
    try:
        rows[:, TIME], rows[:, GAZE_X], rows[:, GAZE_Y] = times, gaze_x, gaze_y
        if diameters.shape == times.shape:
            rows[:, PUPIL_LEFT] = diameters
        elif diameters.shape == (*times.shape, 2):
            rows[:, PUPIL_LEFT : PUPIL_RIGHT + 1] = diameters
        else:
            raise ValueError
    except ValueError as error:
        raise LivepupilError(
            f"For times of shape {times.shape}, the pupil has shape {diameters.shape} and the gaze "
            f"{np.shape(gaze_x)} and {np.shape(gaze_y)}. Give each as (n,), or the pupil as (n, 2)."
        ) from error
    return rows
