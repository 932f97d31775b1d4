"""`livepupil evaluate`: did the correction work on these recordings?"""

import sys
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from livepupil.cli.options import with_settings
from livepupil.cli.recording_options import DaemonName, EyeStream
from livepupil.cli.study_options import Jobs, Lights, Markers, Ratings, Recordings, Videos, VideoStarts
from livepupil.settings import Settings


@with_settings()
def evaluate(
    recordings: Recordings,
    output: Annotated[Path, typer.Option("--output", "-o", help="HTML report; NAME.figures.csv goes beside it.")],
    settings: Settings,
    video: Videos = None,
    light: Lights = None,
    video_start: VideoStarts = None,
    hindsight: Annotated[
        bool, typer.Option("--hindsight", help="Judge `correct --hindsight`, not the live correction.")
    ] = False,
    same_person: Annotated[
        bool, typer.Option("--same-person", help="The eye files are all of one person, not one each.")
    ] = False,
    fanourakis: Annotated[
        bool, typer.Option("--fanourakis", help="Compare with Fanourakis & Chanel's two corrections, as published.")
    ] = False,
    markers: Markers = None,
    marker_weight: Annotated[
        list[str] | None, typer.Option(help="LABEL=NUMBER: how arousing a marker is, for the arousal test. Repeatable.")
    ] = None,
    rating: Ratings = None,
    jobs: Jobs = None,
    eye: EyeStream = None,
    name: DaemonName = None,
) -> None:
    """Report how well the light response is removed from recordings, beside the published models."""
    from livepupil.analysis.evaluate.assessment import assess, correct_opened
    from livepupil.analysis.evaluate.pooling import combine
    from livepupil.analysis.report.page import figures_path, write_report
    from livepupil.analysis.report.verdict import verdict
    from livepupil.analysis.study.annotations import parse_weights
    from livepupil.analysis.study.batch import work_through
    from livepupil.analysis.study.layout import Given, find_people
    from livepupil.models.person import Person
    from livepupil.outputs.table import check_output

    given = Given(video, light, video_start, markers, rating, eye, name)
    people = find_people(recordings, given, "the person" if same_person else None)
    inputs = [settings.person, *(path for sources in people.values() for source in sources for path in source.files)]
    check_output(output, inputs, (".html", ".htm"))
    check_output(figures_path(output), inputs)
    weights, person = parse_weights(marker_weight or ()), Person.load(settings.person) if settings.person else None

    outcome = work_through(
        people,
        settings,
        partial(correct_opened, person, hindsight),
        lambda _, completed, corrected: assess(completed, corrected, weights, fanourakis),
        jobs,
    )
    if outcome.results:
        evaluation = combine(outcome.results, weights)
        write_report(output, evaluation, settings, hindsight, outcome)
        _, headline, findings = verdict(evaluation)
        print(
            *outcome.notes,
            headline,
            *findings,
            f"Wrote {output} and {figures_path(output)}.",
            sep="\n",
            file=sys.stderr,
        )
    outcome.raise_failures()
