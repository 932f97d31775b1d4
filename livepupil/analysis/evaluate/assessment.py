"""Everything that `evaluate` can work out about one person without the others."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np

from livepupil.analysis.evaluate import ladder, locked
from livepupil.analysis.evaluate.engine import Correction, correct
from livepupil.analysis.evaluate.fanourakis import published_residuals
from livepupil.analysis.evaluate.probe import cut_windows
from livepupil.analysis.fit.dpsm import PersonFit, fit_trials
from livepupil.analysis.folds import UnsupportedError
from livepupil.analysis.score import Score, score_predictions
from livepupil.analysis.statistics import RATE_HZ, change
from livepupil.analysis.study.annotations import Mark, detrended, indicator, read_marks, read_rating
from livepupil.analysis.study.batch import Opened
from livepupil.analysis.study.trial import Trial, require_changing_light, to_analysis_rate
from livepupil.models.person import Person
from livepupil.settings import Settings
from livepupil.signals import Floats

APPLIED = "As corrected"
RAW, CORRECTED, LIGHT = "Raw pupil", "Corrected pupil", "Light alone"
PUBLISHED = ("Fanourakis & Chanel, steady", "Fanourakis & Chanel, dynamic")
LUMINANCE, LUMINANCE_CHANGE = LIGHT_TARGETS = ("Luminance", "Change of luminance")
INDICATOR, RATING = AROUSAL_TARGETS = ("Arousal indicator", "Detrended rating")


@dataclass(frozen=True)
class Corrected:
    """A trial, with what the engine made of it and what is known to have happened during it."""

    trial: Trial
    correction: Correction
    marks: Sequence[Mark] = ()
    rating: Floats | None = None

    @property
    def pupil(self) -> Floats:
        return self.trial.pupil - self.correction.removed


@dataclass(frozen=True)
class Trace:
    name: str
    unit: str
    time_s: Floats
    cd_m2: Floats
    pupil: Floats
    corrected: Floats
    light_mismatch: bool


@dataclass
class Assessment:
    """Far smaller than the trials that it comes from, so that a whole study can be held at once."""

    traces: list[Trace]
    marker_labels: set[str]
    scores: dict[str, Score] = field(default_factory=dict)
    fit: PersonFit | None = None
    published_latency_s: float | None = None
    windows: dict[tuple[str, str], tuple[Floats, Floats]] = field(default_factory=dict)  # by target and signal
    after_light: dict[str, list[Floats]] = field(default_factory=lambda: defaultdict(list))
    after_markers: dict[str, list[Floats]] = field(default_factory=lambda: defaultdict(list))
    left_out: dict[str, str] = field(default_factory=dict)  # the reason for each step

    @contextmanager
    def step(self, name: str) -> Iterator[None]:
        try:
            yield
        except UnsupportedError as reason:
            self.left_out[name] = str(reason)


def correct_opened(person: Person | None, hindsight: bool, opened: Opened) -> Corrected:
    source, trial = opened.source, opened.trial
    marks = read_marks(source.markers, trial.time_s) if source.markers else [Mark(*marker) for marker in opened.markers]
    rating = read_rating(source.rating, trial.time_s) if source.rating else None
    return Corrected(trial, correct(opened.settings, person, trial, opened.eye_rows, hindsight), marks, rating)


def assess(
    settings: Settings, recordings: Sequence[Corrected], marker_weights: dict[str, float], published: bool
) -> Assessment:
    trials = [each.trial for each in recordings]
    result = Assessment(
        [_trace(each) for each in recordings], {mark.label for each in recordings for mark in each.marks}
    )
    pupils = [trial.pupil for trial in trials]
    with result.step("The ladder and the fitted responses"):
        require_changing_light(trials)
        result.fit = fit_trials(trials)
        for name, rung in ladder.rungs(settings).items():
            with result.step(name):
                result.scores[name] = score_predictions(pupils, rung(trials))
        result.scores[APPLIED] = score_predictions(pupils, [each.correction.removed for each in recordings])
    signals = {RAW: pupils, CORRECTED: [each.pupil for each in recordings]}
    if published:
        with result.step("Fanourakis & Chanel's method"):
            steady, dynamic, latencies_s = zip(*map(published_residuals, trials), strict=True)
            signals |= dict(zip(PUBLISHED, (list(steady), list(dynamic)), strict=True))
            result.published_latency_s = float(np.mean(latencies_s))
    result.windows = probe_windows(recordings, signals, marker_weights)
    for recording in recordings:
        _add_epochs(result, recording)
    return result


def probe_windows(
    recordings: Sequence[Corrected], signals: dict[str, list[Floats]], marker_weights: dict[str, float]
) -> dict[tuple[str, str], tuple[Floats, Floats]]:
    lightness = [to_analysis_rate(each.trial.step_lightness) for each in recordings]
    targets = {LUMINANCE: lightness, LUMINANCE_CHANGE: [change(each, 1 / RATE_HZ) for each in lightness]}
    if marker_weights:
        targets[INDICATOR] = [indicator(each.marks, marker_weights, each.trial.time_s) for each in recordings]
    if any(each.rating is not None for each in recordings):
        targets[RATING] = [
            each.pupil + np.nan if each.rating is None else detrended(each.rating) for each in recordings
        ]
    # The light is lost wherever the pupil is, so that every signal is judged on the same windows.
    light = {LIGHT: [values + 0 * each.pupil for values, each in zip(lightness, recordings, strict=True)]}
    return {
        (target, signal): cut_windows(traces, targets[target])
        for target in targets
        for signal, traces in (signals | light if target in AROUSAL_TARGETS else signals).items()
    }


def _trace(recording: Corrected) -> Trace:
    trial = recording.trial
    mismatch = recording.correction.light_mismatch
    return Trace(trial.name, trial.format.unit, trial.time_s, trial.mean_cd_m2, trial.pupil, recording.pupil, mismatch)


def _add_epochs(result: Assessment, recording: Corrected) -> None:
    trial, corrected = recording.trial, recording.pupil
    for name, onsets in locked.light_changes(trial.mean_cd_m2).items():
        result.after_light[name].append(locked.epochs(trial.pupil, corrected, onsets))
    for label, onsets in locked.marker_onsets(recording.marks, trial.time_s).items():
        result.after_markers[label].append(locked.epochs(trial.pupil, corrected, onsets))
