"""Find people's recordings and the files that go with them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from livepupil.errors import LivepupilError
from livepupil.sources.files.light import VIDEO_ENDINGS

_EYE_ENDING = re.compile(r"(\.eye)?\.(csv|tsv|txt|asc|xdf|xdfz)(\.gz)?$", re.IGNORECASE)
# A recording's other tables, and those that an earlier `fit` or `evaluate` left beside it.
_OTHER_TABLE = re.compile(r"(\.(light|markers|rating|prediction|figures)|^parameters)\.csv(\.gz)?$", re.IGNORECASE)


@dataclass(frozen=True)
class Source:
    """The files of one recording."""

    person: str
    name: str
    eye: Path
    video: Path | None = None
    light: str | None = None
    video_start: str | None = None
    eye_stream: str | None = None
    daemon: str | None = None
    markers: Path | None = None
    rating: Path | None = None

    @property
    def files(self) -> list[Path | None]:
        return [self.eye, self.video, Path(self.light) if self.light else None, self.markers, self.rating]


@dataclass(frozen=True)
class Given:
    """What the user said of the recordings. A list has one entry for all, or one for each."""

    videos: Sequence[Path] | None = None
    lights: Sequence[str] | None = None
    video_starts: Sequence[str] | None = None
    markers: Sequence[Path] | None = None
    ratings: Sequence[Path] | None = None
    eye_stream: str | None = None
    daemon: str | None = None


def find_people(paths: Sequence[Path], given: Given, one_person: str | None = None) -> dict[str, list[Source]]:
    """`paths` are one study folder, or eye files: all of `one_person`, or else each of a person of their own."""
    finder = _Finder()
    if len(paths) == 1 and paths[0].is_dir():
        sources = finder.in_study(paths[0])
    else:
        sources = finder.among_files(paths, one_person)
    people: dict[str, list[Source]] = {}
    for source in _overridden(sources, given):
        people.setdefault(source.person, []).append(source)
    return people


class _Finder:
    def __init__(self) -> None:
        self._listing = cache(_listing)

    def in_study(self, study: Path) -> list[Source]:
        """Open-DPSM's layout: Input/Eyetracking/<person>/<film>.csv with Input/Movies/<film>.mp4."""
        inputs = self._listing(self._listing(study).get("input", study))
        if "eyetracking" not in inputs:
            raise LivepupilError(
                f"{study} has no Input/Eyetracking folder. Give a study folder in Open-DPSM's layout, or the eye files."
            )
        people = [folder for folder in self._listing(inputs["eyetracking"]).values() if folder.is_dir()]
        sources = [
            self._source(person.name, name, eye, inputs.get("movies", person))
            for person in people
            for eye, name in _named([path for path in self._listing(person).values() if _is_eye_file(path)])
        ]
        if not sources:
            raise LivepupilError(f"{inputs['eyetracking']} holds no recordings. Put each at <person>/<film>.csv.")
        return sources

    def among_files(self, paths: Sequence[Path], one_person: str | None) -> list[Source]:
        eyes = [path for path in paths if not _is_companion(path)] or list(paths)  # a wildcard catches those too
        for eye in eyes:
            if not eye.is_file():
                raise LivepupilError(f"{eye} is not a file. Give eye files, or one study folder alone.")
        if len({eye.resolve() for eye in eyes}) < len(eyes):
            raise LivepupilError("A recording is given twice, so it would be tested on itself. Give each once.")
        return [self._source(one_person or name, name, eye, eye.parent) for eye, name in _named(eyes)]

    def _source(self, person: str, name: str, eye: Path, videos: Path) -> Source:
        def find(folder: Path, *endings: str) -> Path | None:
            files = self._listing(folder)
            return next(filter(None, (files.get(f"{_stem(eye)}{ending}".casefold()) for ending in endings)), None)

        light, markers, rating = (
            find(eye.parent, f".{kind}.csv", f".{kind}.csv.gz") for kind in ("light", "markers", "rating")
        )
        # A study's film that is missing is named all the same, so that reading it says which file to add.
        expected = videos / f"{_stem(eye)}{VIDEO_ENDINGS[0]}" if videos != eye.parent else None
        video = None if light else find(videos, *VIDEO_ENDINGS) or expected
        return Source(person, name, eye, video, str(light) if light else None, markers=markers, rating=rating)


def _listing(folder: Path) -> dict[str, Path]:
    """By name in lower case, without the hidden files that macOS and spreadsheets leave behind."""
    try:
        return {path.name.casefold(): path for path in sorted(folder.iterdir()) if path.name[0] not in ".~"}
    except OSError as error:
        raise LivepupilError(f"Cannot look into {folder}: {error.strerror}. Check the folder's name.") from error


def _is_eye_file(path: Path) -> bool:
    return bool(_EYE_ENDING.search(path.name)) and not _is_companion(path)


def _is_companion(path: Path) -> bool:
    return bool(_OTHER_TABLE.search(path.name)) or path.suffix.lower() in VIDEO_ENDINGS


def _stem(eye: Path) -> str:
    return _EYE_ENDING.sub("", eye.name)


def _named(eyes: Sequence[Path]) -> list[tuple[Path, str]]:
    """Files are known by their stems, which are numbered if any two are the same."""
    stems = [_stem(eye) for eye in eyes]
    if len({stem.casefold() for stem in stems}) < len(stems):
        stems = [f"{number}_{stem}" for number, stem in enumerate(stems, 1)]
    return list(zip(eyes, stems, strict=True))


def _overridden(sources: list[Source], given: Given) -> list[Source]:
    if given.videos or given.lights:
        sources = [replace(source, video=None, light=None) for source in sources]
    elif not given.video_starts:  # an XDF file cannot use a video without one, and may hold its own light
        sources = [replace(each, video=None) if each.eye.suffix.lower() == ".xdf" else each for each in sources]
    sources = [replace(source, eye_stream=given.eye_stream, daemon=given.daemon) for source in sources]
    for name, values in (
        ("video", given.videos),
        ("light", given.lights),
        ("video_start", given.video_starts),
        ("markers", given.markers),
        ("rating", given.ratings),
    ):
        if values and len(values) not in (1, len(sources)):
            raise LivepupilError(
                f"--{name.replace('_', '-')} is given {len(values)} times for {len(sources)} recordings. "
                "Give it once for all, or once for each in their order."
            )
        if values:
            changes: list[dict[str, Any]] = [{name: values[index % len(values)]} for index in range(len(sources))]
            sources = [replace(source, **change) for source, change in zip(sources, changes, strict=True)]
    return sources
