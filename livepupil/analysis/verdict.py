"""Say in plain words whether the correction worked."""

from typing import Literal, NamedTuple

import numpy as np

from livepupil.analysis.assessment import CORRECTED, LIGHT_TARGETS, LIVE, RAW, Assessment
from livepupil.analysis.evaluation import Evaluation
from livepupil.analysis.ladder import Score
from livepupil.analysis.probe import ProbeScore

MIN_VARIANCE_REMOVED = 0.05
MIN_LEAKAGE = 0.1  # a smaller CCC is not called leakage, even where it is above chance

Kind = Literal["good", "partial", "bad", "unknown"]


class Verdict(NamedTuple):
    kind: Kind
    headline: str
    findings: list[str]


def verdict(evaluation: Evaluation) -> Verdict:
    if LIVE not in evaluation.ladder:
        return Verdict("unknown", "There was nothing to correct: the light never changed.", [])
    live = evaluation.mean_score(LIVE)
    findings = [
        f"The correction {_removed(live.variance_removed)} of the pupil's variance, "
        f"and {_removed(live.fast_variance_removed)} of the variance of its half-second changes.",
        *_locked_findings(evaluation),
        *_probe_findings(evaluation),
    ]
    failed = [person for person, score in evaluation.ladder[LIVE].items() if _failed(score, evaluation.people[person])]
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
    people = len(evaluation.ladder[LIVE])
    leakage = [evaluation.probes[target][CORRECTED] for target in LIGHT_TARGETS if target in evaluation.probes]
    if failed == people:
        return "bad", "The correction did not work on these data."
    if failed:
        return "partial", f"The correction did not work for {failed} of {people} people."
    if not leakage:
        return "unknown", "The correction removed variance, but there are too few data to test what light is left."
    if any(_leaks(score) for score in leakage):
        return "partial", "The correction helped, but the corrected pupil still carries some of the light."
    return "good", "The correction worked: the probe finds no light in the corrected pupil."


def _leaks(score: ProbeScore) -> bool:
    return score.median > max(score.chance, MIN_LEAKAGE)


def _removed(share: float) -> str:
    return f"removed {share:.0%}" if share >= 0 else f"added {-share:.0%}"


def _locked_findings(evaluation: Evaluation) -> list[str]:
    findings = []
    for name, response in evaluation.after_light.items():
        raw, corrected = np.nanmax(abs(response.mean), axis=1)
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
