"""Say in plain words whether the correction worked."""

from typing import Literal, NamedTuple

from livepupil.analysis.evaluate.assessment import APPLIED, CORRECTED, LIGHT_TARGETS, RAW, Assessment
from livepupil.analysis.evaluate.locked import LockedResponse
from livepupil.analysis.evaluate.pooling import Evaluation
from livepupil.analysis.evaluate.probe import ProbeScore
from livepupil.analysis.score import Score

MIN_VARIANCE_REMOVED = 0.05
MAX_RESPONSE_LEFT = 0.2
MIN_LEAKAGE = 0.1  # a smaller CCC is not called leakage, even where it is above chance

Kind = Literal["good", "partial", "bad", "unknown"]


class Verdict(NamedTuple):
    kind: Kind
    headline: str
    findings: list[str]


def verdict(evaluation: Evaluation) -> Verdict:
    if APPLIED not in evaluation.ladder:
        return Verdict("unknown", "There was nothing to correct: the light never changed.", [])
    applied = evaluation.mean_score(APPLIED)
    findings = [
        f"The correction {_effect(applied.variance_removed)} the pupil's variance, "
        f"and {_effect(applied.fast_variance_removed)} the variance of its half-second changes.",
        *_locked_findings(evaluation),
        *_probe_findings(evaluation),
    ]
    failed = [
        person for person, score in evaluation.ladder[APPLIED].items() if _failed(score, evaluation.people[person])
    ]
    if failed:
        findings.append(
            f"The light does not explain the pupil of {', '.join(failed)}. Check that it is the light they saw, and "
            "that its times match the eye's. If it is, their pupil hardly answered it and needs no correction."
        )
    return Verdict(*_headline(evaluation, len(failed)), findings)


def _failed(score: Score, assessment: Assessment) -> bool:
    removed = max(score.variance_removed, score.fast_variance_removed)
    return removed < MIN_VARIANCE_REMOVED or all(trace.light_mismatch for trace in assessment.traces)


def _headline(evaluation: Evaluation, failed: int) -> tuple[Kind, str]:
    people = len(evaluation.ladder[APPLIED])
    probes = [evaluation.probes[target] for target in LIGHT_TARGETS if target in evaluation.probes]
    if failed == people:
        return "bad", "The correction did not work on these data."
    if failed:
        return "partial", f"The correction did not work for {failed} of {people} people."
    if any(_leaks(scores[CORRECTED]) for scores in probes):
        if evaluation.after_light and all(_is_flattened(each) for each in evaluation.after_light.values()):
            return "good", "The correction worked, though a probe still finds a trace of the light."
        return "partial", "The correction helped, but the corrected pupil still carries some of the light."
    if not any(_leaks(scores[RAW]) for scores in probes):  # a probe that misses it there proves nothing
        return "unknown", "The correction removed variance, but there are too few data to test what light is left."
    return "good", "The correction worked: a probe finds the light in the raw pupil, and not in the corrected."


def _is_flattened(response: LockedResponse) -> bool:
    raw, corrected = response.peaks
    return corrected < MAX_RESPONSE_LEFT * raw


def _leaks(score: ProbeScore) -> bool:
    return score.median > max(score.chance, MIN_LEAKAGE)


def _effect(removed: float) -> str:
    return f"removed {removed:.0%} of" if removed >= 0 else f"added {-removed:.0%} to"


def _locked_findings(evaluation: Evaluation) -> list[str]:
    findings = []
    for name, response in evaluation.after_light.items():
        raw, corrected = response.peaks
        findings.append(
            f"After a step to {name.lower()} light, the pupil moves by {raw:.1f}% of its size on average "
            f"before correction, and by {corrected:.1f}% after."
        )
    return findings


def _probe_findings(evaluation: Evaluation) -> list[str]:
    return [
        f"A probe recovers the {target.lower()} with a concordance of {scores[RAW].median:.2f} from the raw pupil, "
        f"and {scores[CORRECTED].median:.2f} from the corrected (chance reaches {scores[CORRECTED].chance:.2f})."
        for target, scores in evaluation.probes.items()
    ]
