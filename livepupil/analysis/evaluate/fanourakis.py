"""The two corrections of Fanourakis & Chanel (2022), as published: each is matched to the recording it corrects."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq, least_squares

from livepupil.analysis.folds import UnsupportedError
from livepupil.analysis.statistics import fill_gaps, z_score
from livepupil.analysis.study.trial import Trial, to_analysis_rate
from livepupil.models import pamplona, steady
from livepupil.signals import STEP_RATE_HZ, Floats

MAX_LATENCY_S = 1.2
ASSUMED_MEDIAN_MM = 4.0  # for a pupil in arbitrary units
LUMINANCE_LIMITS_CD_M2 = (1e-4, 1e5)


class Residuals(NamedTuple):
    """The z-scored pupil less each model's z-scored estimate."""

    steady: Floats
    dynamic: Floats
    latency_s: float


def published_residuals(trial: Trial) -> Residuals:
    pupil, lightness = trial.step_pupil, trial.step_lightness
    if np.ptp(lightness) < 1e-6:
        raise UnsupportedError(f"the light at the gaze never changes in {trial.name}")
    pupil_mm = pupil if trial.format.unit == "mm" else pupil * ASSUMED_MEDIAN_MM / np.nanmedian(pupil)
    lag = latency_samples(lightness, pupil_mm)
    delayed_lightness = lightness[(np.arange(len(lightness)) - lag).clip(0)]
    estimates = (
        fitted_exponential(delayed_lightness, pupil_mm),
        pamplona.simulate(matched_luminance(lightness, pupil_mm), STEP_RATE_HZ, lag / STEP_RATE_HZ),
    )
    lost = 0 * trial.pupil
    from_steady, from_dynamic = (z_score(trial.pupil) - z_score(to_analysis_rate(each) + lost) for each in estimates)
    return Residuals(from_steady, from_dynamic, lag / STEP_RATE_HZ)


def latency_samples(lightness: Floats, pupil: Floats) -> int:
    """The lag at which the two derivatives' cross-correlation is largest in size."""
    light_change, pupil_change = np.diff(lightness), np.diff(fill_gaps(pupil))
    lags = range(1, round(MAX_LATENCY_S * STEP_RATE_HZ))
    return max(lags, key=lambda lag: abs(light_change[:-lag] @ pupil_change[lag:]))


def matched_luminance(lightness: Floats, pupil_mm: Floats) -> Floats:
    """Stretch L* over the luminances at which the steady-state equation gives the largest and the smallest pupil."""
    darkest, brightest = _luminance_for(np.nanmax(pupil_mm)), _luminance_for(np.nanmin(pupil_mm))
    return np.interp(lightness, [lightness.min(), lightness.max()], [darkest, brightest])


def _luminance_for(diameter_mm: float) -> float:
    def settled_mm(log_cd_m2: float) -> float:
        return pamplona.diameter_mm(pamplona.settled_m(np.exp(log_cd_m2)))

    darkest, brightest = np.log(LUMINANCE_LIMITS_CD_M2)
    reachable_mm = np.clip(diameter_mm, settled_mm(brightest), settled_mm(darkest))
    return float(np.exp(brentq(lambda log_cd_m2: settled_mm(log_cd_m2) - reachable_mm, darkest, brightest)))


def fitted_exponential(lightness: Floats, pupil_mm: Floats) -> Floats:
    seen = np.isfinite(pupil_mm)
    light, pupil = lightness[seen], pupil_mm[seen]
    start = [pupil.min(), np.ptp(pupil), 2.0]
    best = least_squares(lambda values: steady.exponential(light, *values) - pupil, start, method="lm", max_nfev=200)
    return steady.exponential(lightness, *best.x)
