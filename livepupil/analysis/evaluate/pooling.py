"""Put people's assessments together: the ladder, the probes and the locked responses of the whole study."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from livepupil.analysis.evaluate import locked
from livepupil.analysis.evaluate.assessment import AROUSAL_TARGETS, RAW, Assessment
from livepupil.analysis.evaluate.probe import ProbeScore, probe
from livepupil.analysis.folds import UnsupportedError
from livepupil.analysis.score import Score
from livepupil.signals import Floats

MAX_MARKER_LABELS = 12


@dataclass(frozen=True)
class Evaluation:
    people: dict[str, Assessment]
    ladder: dict[str, dict[str, Score]]  # by rung and person
    probes: dict[str, dict[str, ProbeScore]]  # by target and signal
    after_light: dict[str, locked.LockedResponse]
    after_markers: dict[str, locked.LockedResponse]
    left_out: list[tuple[str, str]]  # step and reason

    def mean_score(self, rung: str) -> Score:
        return Score(*np.mean(list(self.ladder[rung].values()), axis=0))


def combine(people: dict[str, Assessment], weighted_labels: Iterable[str] = ()) -> Evaluation:
    left_out = _reasons(people)
    for label in weighted_labels:
        if not any(label in each.marker_labels for each in people.values()):
            left_out.append((f"The weight of {label}", "no marker has exactly that text"))
    ladder: dict[str, dict[str, Score]] = defaultdict(dict)
    for person, assessment in sorted(people.items(), key=lambda item: -len(item[1].scores)):  # keeps the rungs' order
        for rung, score in assessment.scores.items():
            ladder[rung][person] = score
    probes = _probes(people, left_out)
    if not any(target in AROUSAL_TARGETS for each in people.values() for target, _ in each.windows):
        left_out.append(("The arousal test", "it needs markers with --marker-weight, or a rating"))
    after_light = _averaged([each.after_light for each in people.values()])
    if not after_light:
        reason = f"the light steps by {locked.MIN_CHANGE_CD_M2:g} cd/m² fewer than {locked.MIN_EVENTS} times"
        left_out.append(("Responses to light changes", reason))
    after_markers = _averaged([each.after_markers for each in people.values()])
    if not after_markers:
        left_out.append(("Responses to markers", f"no marker occurs {locked.MIN_EVENTS} times amid good data"))
    elif len(after_markers) > MAX_MARKER_LABELS:
        left_out.append(("Responses to rarer markers", f"only the {MAX_MARKER_LABELS} commonest are shown"))
        after_markers = dict(sorted(after_markers.items(), key=lambda item: -item[1].events)[:MAX_MARKER_LABELS])
    return Evaluation(people, dict(ladder), probes, after_light, after_markers, left_out)


def _reasons(people: dict[str, Assessment]) -> list[tuple[str, str]]:
    """One line for all the steps that the same people lack for the same reason; the first person's is given."""
    counts = Counter(step for each in people.values() for step in each.left_out)
    first = {step: reason for each in reversed(people.values()) for step, reason in each.left_out.items()}
    steps: dict[tuple[int, str], list[str]] = defaultdict(list)
    for step, count in counts.items():
        steps[count, first[step]].append(step)
    return [
        (", ".join(names) + f" ({count} of {len(people)} people)" * (count < len(people)), reason)
        for (count, reason), names in steps.items()
    ]


def _probes(people: dict[str, Assessment], left_out: list[tuple[str, str]]) -> dict[str, dict[str, ProbeScore]]:
    probes: dict[str, dict[str, ProbeScore]] = {}
    for pair in dict.fromkeys(pair for each in people.values() for pair in each.windows):
        target, signal = pair
        try:
            score = probe({person: each.windows[pair] for person, each in people.items() if pair in each.windows})
            probes.setdefault(target, {})[signal] = score
        except UnsupportedError as reason:
            if signal == RAW:
                left_out.append((f"The probe for the {target.lower()}", str(reason)))
    return probes


def _averaged(people: Sequence[dict[str, list[Floats]]]) -> dict[str, locked.LockedResponse]:
    pooled: dict[str, list[Floats]] = defaultdict(list)
    for epochs in people:
        for name, parts in epochs.items():
            pooled[name] += parts
    return {name: response for name, parts in pooled.items() if (response := locked.average(parts))}
