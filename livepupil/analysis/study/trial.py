"""One recording, with its light extracted in a single pass and everything on one regular clock."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import minimum_filter1d

from livepupil.analysis.folds import UnsupportedError
from livepupil.analysis.statistics import RATE_HZ
from livepupil.analysis.study import cells
from livepupil.errors import LivepupilError
from livepupil.models.convolution import RESPONSE_S
from livepupil.models.steady import lightness
from livepupil.pipeline.eye_history import GAZE_RANGE
from livepupil.pipeline.observation import Observation, observe
from livepupil.settings import Settings
from livepupil.signals import GAZE_X, GAZE_Y, RING_EDGES_DEG, STEP_RATE_HZ, TIME, WEDGES, EyeFormat, Floats, Light

STEPS_PER_SAMPLE = STEP_RATE_HZ // RATE_HZ
MAX_STALE_S = 0.2
MIN_GOOD_S = 10.0
CENTRAL_REGIONS = 1 + WEDGES * RING_EDGES_DEG.index(18.0)


@dataclass(frozen=True)
class Trial:
    """Traces run at RATE_HZ for as long as the light is known; those named `step_` run at the engine's rate.

    The pupil is NaN where it was lost, and where it may still be answering light that is not known.
    """

    name: str
    observation: Observation
    has_gaze: bool
    time_s: Floats
    regions: Floats  # cd/m² in the engine's regions around the gaze
    cells: dict[str, Floats]  # cd/m² in `screen_cells` and `gaze_cells`, if the light came as pictures
    pupil: Floats
    step_pupil: Floats
    step_lightness: Floats  # foveal L*

    @property
    def format(self) -> EyeFormat:
        return self.observation.eye_format

    @property
    def mean_cd_m2(self) -> Floats:
        """Over the screen, or over the middle of the visual field when there is no picture."""
        return self.cells.get("screen_cells", self.regions[:, :CENTRAL_REGIONS]).mean(axis=1)


def extract_trial(
    name: str, settings: Settings, eye_format: EyeFormat, eye_rows: Floats, lights: Iterable[Light]
) -> Trial:
    meter = _CellMeter(settings, eye_rows)
    observation = observe(settings, eye_format, [eye_rows], meter.measuring(lights))
    known = observation.stale_s < MAX_STALE_S
    size = round(RESPONSE_S * STEP_RATE_HZ) | 1
    settled = minimum_filter1d(known, size, mode="constant", cval=False, origin=size // 2)
    pupil = np.where(settled, observation.pupil, np.nan)
    if np.isfinite(to_analysis_rate(pupil)).sum() < MIN_GOOD_S * RATE_HZ:
        raise LivepupilError(
            f"It has under {MIN_GOOD_S:g} s of pupil with known light. "
            "Check that the eye was tracked, and that the eye's times overlap the light's (see --video-start)."
        )
    if np.nanmin(pupil) == np.nanmax(pupil):
        raise LivepupilError("Its pupil never changes. Check that the tracker measured the pupil's size.")
    first, last = np.flatnonzero(known)[[0, -1]]
    span = slice(first, last + 1)
    step_s, regions = observation.time_s[span], observation.regions[span]
    pictures = meter.at_steps(step_s)
    foveal = pictures.pop("lightness") if pictures else lightness(regions[:, 0].astype(float) / settings.white)
    return Trial(
        name=name,
        observation=observation,
        has_gaze=meter.has_gaze,
        time_s=to_analysis_rate(step_s),
        regions=to_analysis_rate(regions),
        cells={kind: to_analysis_rate(values) for kind, values in pictures.items()},
        pupil=to_analysis_rate(pupil[span]),
        step_pupil=pupil[span],
        step_lightness=foveal.astype(float),
    )


def require_changing_light(trials: Sequence[Trial]) -> None:
    if all(np.allclose(trial.regions, trial.regions[0]) for trial in trials):
        raise UnsupportedError("the light never changes")


def to_analysis_rate(steps: np.ndarray) -> Floats:
    whole = steps[: len(steps) // STEPS_PER_SAMPLE * STEPS_PER_SAMPLE]
    return whole.reshape(-1, STEPS_PER_SAMPLE, *steps.shape[1:]).mean(axis=1, dtype=float)


class _CellMeter:
    """Measures the papers' regions on each frame as it passes on its way to the engine."""

    def __init__(self, settings: Settings, eye_rows: Floats) -> None:
        gaze = eye_rows[:, GAZE_X : GAZE_Y + 1]
        seen = eye_rows[(gaze.clip(*GAZE_RANGE) == gaze).all(axis=1), TIME : GAZE_Y + 1]
        self.has_gaze = bool(len(seen))
        self._gaze = np.ascontiguousarray(seen.T) if self.has_gaze else np.array([[0.0], [0.5], [0.5]])
        self._settings = settings
        self._frame_s: list[Floats] = []
        self._measured: dict[str, list[Floats]] = {"screen_cells": [], "gaze_cells": [], "lightness": []}

    def measuring(self, lights: Iterable[Light]) -> Iterator[Light]:
        for light in lights:
            if light.cd_m2.ndim == 3 and (known := np.isfinite(light.cd_m2).all(axis=(1, 2))).any():
                self._measure(Light(light.time_s[known], light.cd_m2[known], aspect=light.aspect))
            yield light

    def _measure(self, light: Light) -> None:
        gaze = np.column_stack([np.interp(light.time_s, self._gaze[TIME], self._gaze[k]) for k in (GAZE_X, GAZE_Y)])
        self._frame_s.append(light.time_s)
        self._measured["screen_cells"].append(cells.screen_cells(light))
        self._measured["gaze_cells"].append(cells.gaze_cells(light, gaze, self._settings))
        self._measured["lightness"].append(cells.foveal_lightness(light, gaze, self._settings))

    def at_steps(self, step_s: Floats) -> dict[str, Floats]:
        if not self._frame_s:
            return {}
        showing = (np.searchsorted(np.concatenate(self._frame_s), step_s + 1e-6) - 1).clip(0)
        return {kind: np.concatenate(parts)[showing] for kind, parts in self._measured.items()}
