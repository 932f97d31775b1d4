"""Open-DPSM's models (Cai et al. 2023): which regions count as events, and the fit to one person's trials."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from livepupil.analysis.fit.responses import Events, Objective, ResponseFit, fit_responses
from livepupil.analysis.folds import UnsupportedError, held_out_predictions
from livepupil.analysis.statistics import CHANGE_SPAN_S, change
from livepupil.analysis.study.cells import CELL_SHAPE
from livepupil.analysis.study.trial import Trial
from livepupil.signals import REGION_NAMES, Floats

REGULARISATION_S = 5.0


@dataclass(frozen=True)
class RegionMap:
    """Regions of the visual field, and the name of the weight that each takes. With no names, all take one weight."""

    light: Literal["regions", "screen_cells", "gaze_cells"]
    weight_of_region: tuple[str, ...] = ()
    regularisation_s: float = 0.0

    @property
    def weight_names(self) -> list[str]:
        return list(dict.fromkeys(self.weight_of_region))

    @property
    def shares(self) -> Floats:
        """Each region's share of the field, in the column of its weight."""
        regions = self.weight_of_region
        return np.equal.outer(regions, self.weight_names) / len(regions) if regions else np.ones((1, 1))

    def events(self, trial: Trial, only_increases: bool = False) -> Events:
        light, shares = self._light(trial) if self.weight_of_region else trial.mean_cd_m2[:, None], self.shares
        speed = change(light, CHANGE_SPAN_S) / CHANGE_SPAN_S
        return Events((light - light[0]) @ shares, (speed.clip(0) if only_increases else abs(speed)) @ shares)

    def _light(self, trial: Trial) -> Floats:
        light = trial.regions if self.light == "regions" else trial.cells.get(self.light)
        if light is None or np.allclose(light, light[:, :1]):
            raise UnsupportedError(f"regions need a video, and {trial.name} has none")
        if self.light == "gaze_cells" and not trial.has_gaze:
            raise UnsupportedError(f"this map needs gaze, and {trial.name} has none")
        return light

    def fit(self, events: Sequence[Events], pupils: Sequence[Floats]) -> ResponseFit:
        return fit_responses(Objective(events, pupils, self.regularisation_s))

    def held_out(self, trials: Sequence[Trial], only_increases: bool = False) -> list[Floats]:
        events = [self.events(trial, only_increases) for trial in trials]

        def learn(pupils: list[Floats], wanted: list[int]) -> list[Floats]:
            fitted = self.fit(events, pupils)
            return [fitted.predict(events[index]) for index in wanted]

        return held_out_predictions([trial.pupil for trial in trials], learn)


def _zone(row: int, column: int) -> str:
    """The middle 2 x 2 cells are central, and the cells around them are the middle zone."""
    down, across = row - (CELL_SHAPE[0] - 1) / 2, column - (CELL_SHAPE[1] - 1) / 2
    zone = ("central", "middle", "peripheral", "peripheral")[int(max(abs(down), abs(across)))]
    return f"{'top' if down < 0 else 'bottom'}_{zone}"


_ZONES = tuple(_zone(row, column) for row, column in np.ndindex(CELL_SHAPE))
_CELLS = tuple(f"row{row + 1}_column{column + 1}" for row, column in np.ndindex(CELL_SHAPE))

MAPS = {
    "polar": RegionMap("regions", REGION_NAMES, REGULARISATION_S),
    "grid": RegionMap("gaze_cells", _ZONES),
    "grid48": RegionMap("gaze_cells", _CELLS, REGULARISATION_S),
    "screen": RegionMap("screen_cells", _ZONES),
    "uniform": RegionMap("regions"),
}


@dataclass(frozen=True)
class PersonFit:
    map_name: str
    fitted: ResponseFit

    def parts(self, trial: Trial) -> tuple[Floats, Floats]:
        return self.fitted.parts(MAPS[self.map_name].events(trial))

    @property
    def parameters(self) -> dict[str, float]:
        """Each response under the names of both functions, then the weights."""
        dynamics = self.fitted.dynamics
        parameters: dict[str, float] = {}
        for name, response in (("luminance", dynamics.luminance), ("contrast", dynamics.contrast)):
            parameters |= {
                f"{name}_erlang_n": response.n,
                f"{name}_erlang_peak_s": response.peak_s,
                f"{name}_gamma_shape": response.shape,
                f"{name}_gamma_scale_s": response.scale_s,
            }
        parameters["contrast_weight_s"] = dynamics.contrast_weight_s
        parameters["gain_per_cd_m2"] = self.gain
        return parameters | {f"weight_{name}": weight for name, weight in self.relative_weights.items()}

    @property
    def relative_weights(self) -> dict[str, float]:
        """Each weight over the mean of all regions; there are none if the light explained nothing."""
        names = MAPS[self.map_name].weight_names
        return dict(zip(names, self.fitted.weights / self.gain, strict=True)) if names and self.gain else {}

    @property
    def gain(self) -> float:
        """The lasting constriction, in the pupil's unit, when every region brightens by 1 cd/m²."""
        return float(MAPS[self.map_name].shares.sum(axis=0) @ self.fitted.weights)


def fit_trials(trials: Sequence[Trial], map_name: str | None = None) -> PersonFit:
    """Fit to all of a person's trials. The default map is polar, or uniform for light that has no regions."""
    if map_name is None:
        try:
            return fit_trials(trials, "polar")
        except UnsupportedError:
            return fit_trials(trials, "uniform")
    events = [MAPS[map_name].events(trial) for trial in trials]
    return PersonFit(map_name, MAPS[map_name].fit(events, [trial.pupil for trial in trials]))
