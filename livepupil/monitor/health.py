"""Judge, in plain words, whether all is well."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from livepupil.monitor.series import between
from livepupil.outputs.streams import Health
from livepupil.signals import PUPIL, QUALITY, Floats

RECENT_S = 5.0
TITLES = ("Tracker", "Light", "Data age", "Samples lost", "Quality", "Learning", "Recording")


class Grade(IntEnum):
    NEUTRAL = 0
    GOOD = 1
    CAUTION = 2
    BAD = 3


class Finding(NamedTuple):
    """`value` goes on a tile, and `advice` on the banner if nothing is worse."""

    grade: Grade
    value: str
    advice: str = ""


UNKNOWN = Finding(Grade.NEUTRAL, "–")


def examine(health: Health, outputs: Floats, now_s: float, age_s: float) -> list[Finding]:
    """One finding for each of TITLES. What the samples can tell is taken from them, since `health` is seconds old."""
    recent = between(outputs, now_s - RECENT_S, np.inf)
    learning = Finding(Grade.NEUTRAL, f"{health['learning_progress']:.0%}")
    samples = [_age(age_s), _losses(health, recent), _quality(recent)] if np.isfinite(age_s) else [UNKNOWN] * 3
    return [_tracker(health), _light(health), *samples, learning, _recording(health)]


def verdict(findings: list[Finding], warnings: list[str]) -> Finding:
    """The first of the worst findings, with the daemon's own warnings."""
    worst = max(findings, key=lambda finding: finding.grade)
    if worst.grade > Grade.GOOD:
        return Finding(worst.grade, worst.advice, " ".join(warnings))
    return (
        Finding(Grade.CAUTION, "Check the set-up.", " ".join(warnings))
        if warnings
        else Finding(Grade.GOOD, "All is well")
    )


def _graded(amount: float, caution: float, bad: float) -> Grade:
    return Grade.BAD if amount > bad else Grade.CAUTION if amount > caution else Grade.GOOD


def _receiving(rate_hz: float) -> Finding:
    """A source that was only just found has no rate yet, nor has light that is sent only when it changes."""
    return Finding(Grade.GOOD, f"{rate_hz:.0f} Hz" if rate_hz >= 1 else "on")


def _tracker(health: Health) -> Finding:
    return {
        "receiving": _receiving(health["eye_rate_hz"]),
        "waiting": Finding(Grade.BAD, "waiting", "Waiting for the eye tracker."),
        "lost": Finding(Grade.BAD, "lost", "The eye tracker is lost."),
    }[health["tracker"]]


def _light(health: Health) -> Finding:
    return {
        "receiving": _receiving(health["light_rate_hz"]),
        "none": Finding(Grade.CAUTION, "none", "No light source: nothing is corrected."),
        "waiting": Finding(Grade.BAD, "waiting", "Waiting for the light source."),
        "stale": Finding(Grade.BAD, "stale", "The light source has stopped."),
    }[health["light"]]


def _age(age_s: float) -> Finding:
    value = f"{max(age_s, 0) * 1000:.0f} ms" if age_s < 1 else f"{age_s:.0f} s"
    return Finding(_graded(age_s, 0.3, 1.0), value, "The eye samples are late.")


def _losses(health: Health, recent: Floats) -> Finding:
    if not len(recent):
        return UNKNOWN
    share = float(np.isnan(recent[:, PUPIL]).mean())
    dropped = f", {health['dropped']} dropped" if health["dropped"] else ""
    advice = "The tracker cannot see the pupils well. Check the participant's position."
    return Finding(_graded(share, 0.35, 0.7), f"{share:.0%}{dropped}", advice)


def _quality(recent: Floats) -> Finding:
    seen = recent[np.isfinite(recent[:, PUPIL])]
    if not len(seen):
        return UNKNOWN
    quality = float(seen[:, QUALITY].mean())
    advice = (
        "Quality is low. That is normal for the first seconds." if quality else "Quality is 0: do not use the values."
    )
    return Finding(_graded(1 - quality, 0.6, 0.999), f"{quality:.2f}", advice)


def _recording(health: Health) -> Finding:
    return {
        "off": Finding(Grade.NEUTRAL, "off"),
        "on": Finding(Grade.GOOD, "on"),
        "failed": Finding(Grade.BAD, "failed", "The recording has failed."),
    }[health["recording"]]
