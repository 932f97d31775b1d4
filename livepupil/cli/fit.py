"""`livepupil fit`: learn a person's light response from recordings."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from livepupil.cli.options import with_settings
from livepupil.cli.recording_options import DaemonName, EyeStream
from livepupil.cli.study_options import Jobs, Lights, Recordings, Videos, VideoStarts
from livepupil.errors import LivepupilError
from livepupil.settings import Settings

if TYPE_CHECKING:
    from livepupil.analysis.study.trial import Trial

MapName = Literal["polar", "grid", "grid48", "screen", "uniform"]


@with_settings()
def fit(
    recordings: Recordings,
    settings: Settings,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="Folder for the tables; for a study, Output/livepupil by default."),
    ] = None,
    video: Videos = None,
    light: Lights = None,
    video_start: VideoStarts = None,
    region_map: Annotated[
        MapName | None, typer.Option("--map", help="Regional weights; by default polar, or uniform with no video.")
    ] = None,
    jobs: Jobs = None,
    eye: EyeStream = None,
    name: DaemonName = None,
) -> None:
    """Fit one person's recordings, or a study's: write the person file (--person) and Open-DPSM's tables (-o)."""
    from livepupil.analysis.fit.export import check_person_file, fit_and_write
    from livepupil.analysis.study.batch import work_through
    from livepupil.analysis.study.layout import Given, find_people
    from livepupil.outputs.table import check_folder_of

    people = find_people(recordings, Given(video, light, video_start, eye_stream=eye, daemon=name), "this person")
    study = recordings[0] if recordings[0].is_dir() else None
    places = {person: _places(study, person, output, settings.person) for person in people}
    if (tables := output or (study and study / "Output")) and not tables.exists():
        check_folder_of(tables)
    if settings.person and settings.person.parent != output:
        check_folder_of(settings.person)
    for person_file, _ in places.values():
        check_person_file(person_file)

    def fit_one(person: str, completed: Settings, trials: Sequence["Trial"]) -> str:
        return fit_and_write(completed, trials, *places[person], region_map)

    outcome = work_through(people, settings, lambda opened: opened.trial, fit_one, jobs)
    findings = [f"{person}: {finding}" if study else finding for person, finding in outcome.results.items()]
    for line in [*outcome.notes, *findings]:
        print(line, file=sys.stderr)
    outcome.raise_failures()


def _places(study: Path | None, person: str, output: Path | None, person_file: Path | None) -> tuple[Path, Path | None]:
    """Where one person's file goes, and their tables."""
    if output and (output.is_file() or output.suffix.lower() in (".json", ".csv")):
        raise LivepupilError(f"-o takes a folder for the tables, not {output}. Name the person file with --person.")
    if study and person_file:
        raise LivepupilError("A study gets one person file for each person, in the output folder. Leave --person out.")
    folder = (output or study / "Output" / "livepupil") / person if study else output
    if person_file:
        return person_file, folder
    if folder:
        return folder / "person.json", folder
    raise LivepupilError("Say where the fit goes: --person FILE for the person file, -o FOLDER for the tables too.")
