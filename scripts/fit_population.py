"""Fit the population's constants (livepupil/models/population.json), and score them on people left out.

    python scripts/fit_population.py EVALUATION_FOLDER [--leave-one-out] [--write]

What is minimised is the error of the live pipeline itself, learning included.
"""

import argparse
import json
from collections.abc import Callable
from pathlib import Path
from types import ModuleType

import numpy as np
from real_cases import Case, load

from livepupil.models import population
from livepupil.signals import TIME, Floats

SECTIONS = {"values": population.VALUES, "spreads": population.SPREADS, "noise": population.NOISE}
# Where each fitted constant starts, and the factor (as a logarithm) by which it may plausibly be off.
START = {
    "values": {
        "latency_s": (0.26, 0.15),
        "strength": (1.0, 0.1),
        "midpoint": (1.0, 0.4),
        "sustained_gain": (1.0, 0.4),
        "transient_gain": (10.0, 0.4),
        "pamplona_gain": (0.8, 0.3),
        "constriction_s": (0.3, 0.3),
        "dilation_s": (0.7, 0.3),
        "slow_share": (0.35, 0.3),
        "room_cd_m2": (0.2, 0.7),
        "adaptation": (0.25, 0.4),
        "slow_dilation_s": (6.0, 0.3),
        "slow_constriction_s": (2.0, 0.4),
        "escape": (0.25, 0.4),
        "sustained_falloff_deg": (10.0, 0.3),
        "flux_share": (0.3, 0.3),
        "habituation": (6.0, 0.4),
        "smallest_mm": (2.2, 0.1),
        "dark_cd_m2": (0.2, 0.7),
        "contrast_s": (0.25, 0.4),
        "response_peak_s": (0.06, 0.4),
    },
    "spreads": {
        "latency_s": (0.03, 0.3),
        "strength": (0.12, 0.4),
        "midpoint": (0.2, 0.5),
        "sustained_gain": (0.1, 0.5),
        "constriction_s": (0.15, 0.5),
        "dilation_s": (0.15, 0.5),
        "slow_share": (0.07, 0.5),
        "adaptation": (0.05, 0.5),
    },
    "noise": {
        "sample_sd": (0.015, 0.5),
        "phasic_sd": (0.06, 0.4),
        "tonic_sd": (0.05, 0.4),
        "misfit": (0.3, 0.5),
        "easing": (0.1, 0.4),
    },
}
# The other constants are set from physiology, or so that the simulated games of scripts/games.py come out right.
FITTED = [(section, name, *start) for section, names in START.items() for name, start in names.items()]
PRIOR_WEIGHT, NUDGE, ITERATIONS = 0.13, 0.15, 4
# For each suite: the weights of its errors (whole signal, half-second changes, while still learning), and when the
# scored part begins.
SUITES = {"film": (1.4, 2.4, 0.0, 5.0), "steps": (1.3, 0.3, 0.4, 37.5), "flashes": (8.0, 0.0, 1.0, 450.0)}
LEARNING_S = 65.0


def errors(case: Case, score: ModuleType) -> tuple[Floats, Floats, Floats, float]:
    """Three sets of errors whose squares each sum to a share of variance left, and the share of pulses absorbed."""
    removed, absorbed = case.removed(), 0.0
    if case.suite != "flashes":  # there the averaging hides absorbed pulses anyway
        size, known = np.nanmedian(case.pupil), np.isfinite(case.pupil) & (case.grid_s > 5)
        moved = case.removed(size * score.pulses(case.eye_rows[:, TIME])) - removed
        absorbed = np.polyfit(size * score.pulses(case.grid_s)[known], moved[known], 1)[0]

    def left(times: np.ndarray, view: Callable[[Floats], Floats]) -> Floats:
        pupil = np.where(times, case.pupil, np.nan)
        before, after = view(pupil), view(pupil - removed)
        before, after = before[np.isfinite(before)], after[np.isfinite(before)]
        return (after - after.mean()) / before.std() / np.sqrt(len(before)) / min(1 - absorbed, 1)

    scored = case.grid_s >= SUITES[case.suite][-1]
    whole = left(scored, score.flash_average if case.suite == "flashes" else np.asarray)
    return whole, left(scored, score.change), left(case.grid_s < LEARNING_S, np.asarray), absorbed


def use(point: Floats) -> None:
    for (section, name, start, doubt), distance in zip(FITTED, point, strict=True):
        SECTIONS[section][name] = float(start * np.exp(doubt * distance))


def residuals(point: Floats, cases: list[Case], score: ModuleType) -> Floats:
    use(point)
    parts = [PRIOR_WEIGHT * point]
    for case in cases:
        *shares, absorbed = errors(case, score)
        parts += [weight * share for weight, share in zip(SUITES[case.suite][:-1], shares, strict=True)]
        parts.append(np.array([4 * absorbed]))
    return np.concatenate(parts)


def fit(cases: list[Case], score: ModuleType) -> Floats:
    """Gauss-Newton with a line search; each evaluation runs the pipeline over every recording."""
    point = np.zeros(len(FITTED))
    for _ in range(ITERATIONS):
        here = residuals(point, cases, score)
        slopes = [(residuals(point + nudge, cases, score) - here) / NUDGE for nudge in NUDGE * np.eye(len(point))]
        step = np.linalg.lstsq(np.transpose(slopes), -here)[0]
        tries = [point + share * step for share in (0, 0.25, 0.5, 1, 1.5)]
        point = min(tries, key=lambda tried: np.sum(residuals(tried, cases, score) ** 2))
    return point


def report(title: str, rows: list[tuple[Case, tuple[Floats, Floats, Floats, float]]]) -> None:
    print(f"{title}: variance left (whole signal, half-second changes, first minute), share of pulses absorbed")
    for suite in SUITES:
        figures = [[*(e @ e for e in shares), abs(lost)] for case, (*shares, lost) in rows if case.suite == suite]
        print(f"  {suite:8}", *(f"{mean:.4f}" for mean in np.mean(figures, axis=0)), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--leave-one-out", action="store_true", help="also fit without each person, and score them")
    parser.add_argument("--write", action="store_true", help="replace population.json")
    arguments = parser.parse_args()
    cases, score = load(arguments.folder)

    use(fit(cases, score))
    report("Fitted to everyone", [(case, errors(case, score)) for case in cases])
    rounded = {
        section: {name: float(f"{value:.3g}") for name, value in values.items()} for section, values in SECTIONS.items()
    }
    print(json.dumps(rounded))
    if arguments.write:
        population.POPULATION_FILE.write_text(json.dumps(rounded, indent=1) + "\n")
    if arguments.leave_one_out:
        rows = []
        for person in dict.fromkeys(case.person for case in cases):
            use(fit([case for case in cases if case.person != person], score))
            rows += [(case, errors(case, score)) for case in cases if case.person == person]
        report("Each person left out", rows)


if __name__ == "__main__":
    main()
