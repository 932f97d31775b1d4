"""Fit one person, and write the person file and Open-DPSM's tables."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from livepupil.analysis.fit.dpsm import PersonFit, fit_trials
from livepupil.analysis.fit.responses import START
from livepupil.analysis.folds import UnsupportedError
from livepupil.analysis.score import score_predictions
from livepupil.analysis.statistics import information_criterion
from livepupil.analysis.study.trial import Trial, require_changing_light
from livepupil.daemon.claims import claim_person_file
from livepupil.errors import LivepupilError
from livepupil.models.person import load_if_present
from livepupil.outputs.table import Cell, write_spreadsheet, write_table
from livepupil.pipeline.hindsight import fit_observations
from livepupil.settings import Settings

PARAMETERS_VERSION = 1
PREDICTION_COLUMNS = ("time_s", "pupil", "predicted", "luminance_part", "contrast_part")
MIN_VARIANCE_EXPLAINED = 0.02


def check_person_file(path: Path) -> None:
    """Refuse before the work what would be refused after it. Only a person file may be replaced by one."""
    load_if_present(path)
    if path.parent.is_dir():
        claim_person_file(path.resolve()).release()


def fit_and_write(
    settings: Settings, trials: Sequence[Trial], person_file: Path, folder: Path | None, map_name: str | None
) -> str:
    """Returns what was found and where it went, in words."""
    try:
        require_changing_light(trials)
        tables = _write_tables(folder, fit_trials(trials, map_name), trials) if folder else ""
    except UnsupportedError as reason:
        raise LivepupilError(f"Cannot fit, because {reason}. Check --video, --light and --map.") from reason
    fit = fit_observations(settings, [trial.observation for trial in trials])
    finding = f"explains {max(fit.variance_explained, 0):.0%} of the pupil's variance"
    if not fit.variance_explained >= MIN_VARIANCE_EXPLAINED:
        raise LivepupilError(
            f"The light {finding}, so {person_file} was not written. "
            f"Check that it is the light that this person saw, and that its times match the eye's.{tables}"
        )
    with ExitStack() as claim:  # a daemon that holds the file would save its own model over this one
        claim.callback(claim_person_file(person_file.resolve()).release)
        fit.person.save(person_file.resolve())
    return f"The {settings.model} model {finding}; saved to {person_file}.{tables}"


def _write_tables(folder: Path, fit: PersonFit, trials: Sequence[Trial]) -> str:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise LivepupilError(f"Cannot make the folder {folder}: {error.strerror}. Give -o another name.") from error
    predictions = []
    for trial in trials:
        luminance, contrast = fit.parts(trial)
        luminance += np.nanmean(trial.pupil - luminance - contrast)
        predictions.append(luminance + contrast)
        rows = np.column_stack([trial.time_s.round(6), trial.pupil, predictions[-1], luminance, contrast])
        write_table(folder / f"{trial.name}.prediction.csv", PREDICTION_COLUMNS, [rows])
    score = score_predictions([trial.pupil for trial in trials], predictions)
    count = len(START) + len(fit.fitted.weights) + len(trials)
    values: dict[str, Cell] = {
        "version": PARAMETERS_VERSION,
        "map": fit.map_name,
        "unit": trials[0].format.unit,
        "recordings": len(trials),
        "samples": score.samples,
        "r": score.r,
        "rmse": score.rmse,
        "bic": information_criterion(score.rmse, score.samples, count),
        **fit.parameters,
    }
    write_spreadsheet(folder / "parameters.csv", ("name", "value"), values.items())
    return f" Open-DPSM's model ({fit.map_name} map) gives r {score.r:.2f}, RMSE {score.rmse:.2f}; see {folder}."
