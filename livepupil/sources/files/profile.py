"""The description of a kind of eye table: a tracker profile, and which columns hold the time and the markers."""

from functools import cache
from pathlib import Path
from typing import Literal

from pydantic import Field

from livepupil.descriptions import DEVICES_FOLDER, read_toml, validated
from livepupil.sources.trackers.catalogue import tracker_profiles
from livepupil.sources.trackers.profile import OneOrMore, Profile, Selector, Table

TICKS_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "100ns": 10**7, "ns": 10**9}
READINGS = ("pupil", "gaze", "openness")


class Time(Selector):
    """Of several `ticks`, the one that gives a possible sampling rate is taken."""

    ticks: OneOrMore[Literal["s", "ms", "us", "100ns", "ns"]] = Field(("s",), min_length=1)


class RowTest(Selector):
    """Holds for the rows that have `text` in this column, and for all rows where the file lacks the column."""

    text: str


class Resolution(Table):
    width: Selector
    height: Selector
    rows: RowTest | None = None


class FileProfile(Profile):
    """`time` lists alternatives. A marker's text is that of the `markers` columns, where the first is not empty."""

    time: OneOrMore[Time] = Field((Time(label=("time_s",)),), min_length=1)
    samples: RowTest | None = None
    markers: OneOrMore[Selector] = ()
    resolution: Resolution | None = None

    def labels(self) -> list[str]:
        """Some of the labels that a header of this kind has."""
        pupils = [channel for reading in self.pupil for channel in (*reading.left, *reading.right, *reading.both)]
        return [label for selector in (*self.time, *pupils) for label in selector.label]


def read_file_profile(path: Path) -> FileProfile:
    """`tracker` names a tracker profile whose channels the file has as columns."""
    entries = read_toml(path)
    tracker = next((each for each in tracker_profiles() if each.name == entries.get("tracker")), None)
    if tracker:
        del entries["tracker"]
        entries = {key: getattr(tracker, key) for key in READINGS} | entries
    return validated(FileProfile, {"name": path.stem, **entries}, f"Bad profile {path}")


@cache
def file_profiles() -> tuple[FileProfile, ...]:
    return tuple(read_file_profile(path) for path in sorted((DEVICES_FOLDER / "files").glob("*.toml")))
