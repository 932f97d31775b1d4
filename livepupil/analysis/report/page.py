"""Write an evaluation as one self-contained page, and its figures as a table."""

from base64 import b64encode
from collections.abc import Iterator, Sequence
from math import nan
from pathlib import Path

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from livepupil import __version__
from livepupil.analysis.evaluate import locked
from livepupil.analysis.evaluate.assessment import APPLIED, AROUSAL_TARGETS, LIGHT_TARGETS
from livepupil.analysis.evaluate.pooling import Evaluation
from livepupil.analysis.report import plots
from livepupil.analysis.report.verdict import verdict
from livepupil.analysis.study.batch import Outcome
from livepupil.atomic import write_atomically
from livepupil.outputs.table import Cell, write_spreadsheet
from livepupil.settings import Settings

FIGURES_VERSION = 1
FIGURE_COLUMNS = ("section", "item", "person", "measure", "time_s", "value")
MAX_TRACES = 12


def figures_path(report: Path) -> Path:
    return report.with_name(f"{report.stem}.figures.csv")


def write_report(path: Path, evaluation: Evaluation, settings: Settings, hindsight: bool, outcome: Outcome) -> None:
    pages = Environment(loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined)
    pages.filters["embedded"] = lambda png: f"data:image/png;base64,{b64encode(png).decode()}"
    people = evaluation.people
    fits = {person: each.fit for person, each in people.items() if each.fit and each.fit.gain}
    weights = [list(fit.relative_weights.values()) for fit in fits.values() if fit.relative_weights]
    # One recording of each person first, since a large study's do not all fit on a page.
    traces = [(place, person, trace) for person, each in people.items() for place, trace in enumerate(each.traces)]
    page = pages.get_template("page.html").render(
        version=__version__,
        settings=settings.model_dump(exclude_none=True),
        evaluation=evaluation,
        verdict=verdict(evaluation),
        hindsight=hindsight,
        notes=outcome.notes,
        failures=outcome.failures,
        plots=plots,
        applied=APPLIED,
        light_targets=LIGHT_TARGETS,
        arousal_targets=AROUSAL_TARGETS,
        ladder={rung: [s.variance_removed for s in scores.values()] for rung, scores in evaluation.ladder.items()},
        fits=fits,
        mean_weights=np.mean(weights, axis=0) if weights else None,
        recordings=len(traces),
        traces=sorted(traces, key=lambda entry: entry[0])[:MAX_TRACES],
        figures=figures_path(path).name,
    )
    with write_atomically(path) as file:
        file.write(page.encode(errors="replace"))
        write_spreadsheet(figures_path(path), FIGURE_COLUMNS, _figures(evaluation))


def _figures(evaluation: Evaluation) -> Iterator[Sequence[Cell]]:
    yield "format", "", "", "version", nan, FIGURES_VERSION
    for rung, scores in evaluation.ladder.items():
        for person, score in scores.items():
            yield from (("ladder", rung, person, name, nan, value) for name, value in score._asdict().items())
    for target, signals in evaluation.probes.items():
        for signal, probe in signals.items():
            section = f"probe: {target.lower()}"
            yield from ((section, signal, person, "ccc", nan, value) for person, value in probe.by_person.items())
            yield section, signal, "", "median_ccc", nan, probe.median
            yield section, signal, "", "chance_ccc", nan, probe.chance
    for person, assessment in evaluation.people.items():
        if fit := assessment.fit:
            yield from (("fit", fit.map_name, person, name, nan, value) for name, value in fit.parameters.items())
        if assessment.published_latency_s is not None:
            yield "fit", "Fanourakis & Chanel", person, "latency_s", nan, assessment.published_latency_s
    for section, responses in (("after light", evaluation.after_light), ("after marker", evaluation.after_markers)):
        for name, response in responses.items():
            yield section, name, "", "events", nan, response.events
            measures = ("raw_percent", "corrected_percent", "raw_error", "corrected_error")
            for measure, curve in zip(measures, [*response.mean, *response.error], strict=True):
                yield from ((section, name, "", measure, *point) for point in zip(locked.SINCE_S, curve, strict=True))
