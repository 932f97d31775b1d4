"""Real recordings, from a folder that holds `recordings/` and the `score/` code that reads them.

docs/accuracy.md names their sources.
"""

import sys
import tempfile
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import ModuleType

import numpy as np

from livepupil.pipeline.observation import Observation, observe
from livepupil.pipeline.pipeline import Pipeline
from livepupil.settings import Settings
from livepupil.signals import CORRECTED, EYE_COLUMNS, GAZE_X, GAZE_Y, PUPIL, PUPIL_LEFT, TIME, EyeFormat, Floats, Light
from livepupil.sources.light.video import read_video

SUITES = ("film", "steps", "flashes")


@dataclass
class Case:
    suite: str
    person: str
    eye_rows: Floats
    observation: Observation
    grid_s: Floats
    pupil: Floats  # the scorer's own cleaning, on the grid

    def corrected(self, added: Floats | float = 0.0) -> Floats:
        """The live pipeline's rows that hold a value, with `added` on top of the recorded pupil."""
        rows = self.eye_rows.copy()
        rows[:, PUPIL_LEFT] += added
        pipeline = Pipeline(Settings(), self.observation.eye_format)
        pipeline.add_recorded_light(self.observation.time_s, self.observation.light)
        output = pipeline.process(rows)
        return output[np.isfinite(output[:, CORRECTED])]

    def removed(self, added: Floats | float = 0.0) -> Floats:
        output = self.corrected(added)
        return np.interp(self.grid_s, output[:, TIME], output[:, PUPIL] - output[:, CORRECTED])


def load(folder: Path) -> tuple[list[Case], ModuleType]:
    """The recordings with light that was really seen, and the scorer's module."""
    sys.path.insert(0, str(folder / "score"))
    score, cases = import_module("score"), []
    for path in sorted(path for suite in SUITES for path in folder.glob(f"recordings/{suite}/*.eye.csv.gz")):
        with tempfile.TemporaryDirectory() as scratch:
            source = score.Case(path.with_name(path.name.split(".")[0]), None, Path(scratch))
            rows = np.full((len(source.eye), len(EYE_COLUMNS)), np.nan)
            rows[:, TIME], rows[:, PUPIL_LEFT] = source.eye["time_s"], score.rec.pupil_of(source.eye)
            settings = Settings()
            if source.is_film:
                rows[:, GAZE_X], rows[:, GAZE_Y] = source.eye["gaze_x"], source.eye["gaze_y"]
                flags = score.rec.FILM_DISPLAY
                settings = Settings(
                    **{f[2:].replace("-", "_"): v for f, v in zip(flags[::2], flags[1::2], strict=True)}
                )
                lights = read_video(Path(source.light_arguments[1]), settings)
            else:
                lights = iter([Light(source.light["time_s"], source.light["luminance_cd_m2"])])
            observation = observe(settings, EyeFormat("au"), [rows], lights)
        person = f"{path.parent.name}/{source.stem.name.split('_')[0]}"
        cases.append(Case(path.parent.name, person, rows, observation, source.grid, source.pupil))
    return cases, score
