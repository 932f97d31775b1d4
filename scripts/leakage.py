"""Print how much light a probe finds in the raw pupil, in Fanourakis & Chanel's residuals and in the corrected pupil.

The data folder is laid out as for the scorer: {steps,flashes}/NAME.{eye,light}.csv.gz and film/PERSON_N.eye.csv.gz.
The films are rebuilt from their regional luminances by the scorer's own `recordings.py`, in ../score beside it.
"""

import argparse
import runpy
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from livepupil.analysis.evaluate.assessment import CORRECTED, LIGHT_TARGETS, PUBLISHED, RAW, assess, correct_opened
from livepupil.analysis.evaluate.pooling import combine
from livepupil.analysis.evaluate.probe import ProbeScore
from livepupil.analysis.study.batch import work_through
from livepupil.analysis.study.layout import Given, Source, find_people
from livepupil.settings import Settings

FILM_SETTINGS = Settings(screen_width_cm=145, distance_cm=75, white=212, black=0)
HEADER = ("Recordings (people)", "Target", "Raw", "Their steady", "Their dynamic", "Live", "Hindsight", "Chance")


def films(data: Path, scratch: Path) -> dict[str, list[Source]]:
    scorer = runpy.run_path(str(data.parent / "score" / "recordings.py"))
    people: dict[str, list[Source]] = {}
    for eye in sorted(data.glob("film/*.eye.csv.gz")):
        name = eye.name.split(".")[0]
        regions = scorer["read"](eye.with_name(f"{name}.regions.csv.gz"))
        video = scorer["render_film"](regions, scorer["read"](eye), scratch / f"{name}.mp4")
        person = name.split("_")[0]
        people.setdefault(person, []).append(Source(person, name, eye, video))
    return people


def probed(people: dict[str, list[Source]], settings: Settings, hindsight: bool) -> dict[str, dict[str, ProbeScore]]:
    correct = partial(correct_opened, None, hindsight)
    outcome = work_through(people, settings, correct, lambda _, completed, parts: assess(completed, parts, {}, True))
    outcome.raise_failures()
    return combine(outcome.results).probes


def print_rows(suite: str, people: dict[str, list[Source]], settings: Settings) -> None:
    live, hindsight = probed(people, settings, False), probed(people, settings, True)
    for target in LIGHT_TARGETS:
        scores = [*(live[target][signal] for signal in (RAW, *PUBLISHED, CORRECTED)), hindsight[target][CORRECTED]]
        figures = [*(score.median for score in scores), live[target][CORRECTED].chance]
        print_row([f"{suite} ({len(people)})", target, *(f"{figure:.2f}" for figure in figures)])


def print_row(cells: Sequence[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="folder of recordings")
    data = parser.parse_args().data.absolute()
    print_row(HEADER)
    print_row(["---"] * len(HEADER))
    for suite in ("steps", "flashes"):
        print_rows(suite, find_people(sorted(data.glob(f"{suite}/*.eye.csv.gz")), Given()), Settings())
    with tempfile.TemporaryDirectory() as scratch:
        print_rows("film", films(data, Path(scratch)), FILM_SETTINGS)


if __name__ == "__main__":
    main()
