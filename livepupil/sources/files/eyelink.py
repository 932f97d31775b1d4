"""Eye samples and messages from an EyeLink ASC file, as edf2asc writes it."""

import re
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from livepupil.errors import LivepupilError
from livepupil.lsl.description import StreamDescription
from livepupil.settings import Settings
from livepupil.sources.files.eye import EyeBlock, EyeFile, Marker, with_defaults, without_needless_gaze
from livepupil.sources.files.table import parse_numbers, split_lines
from livepupil.sources.files.text import open_text, read_block
from livepupil.sources.trackers.catalogue import profile_for
from livepupil.sources.trackers.decoder import Decoder

# The columns take the labels of the live stream's channels, so that one tracker profile reads both.
_COLUMNS = {eye.upper(): [f"{eye}EyeX", f"{eye}EyeY", f"{eye}PupilArea"] for eye in ("left", "right")}
_CHANNELS = [*_COLUMNS["LEFT"], *_COLUMNS["RIGHT"]]
_SAMPLE_TIME = r"^\d+(\.\d+)?$"
_SET_UP_LINE = re.compile(r"\n((?:SAMPLES|PUPIL)\t.*)")
_COORDINATES = re.compile(r"(?:GAZE|DISPLAY)_COORDS[ =]+0[.0]* 0[.0]* (\d{1,4})[.0]* (\d{1,4})")
# A number before a message's text says how many milliseconds earlier the event was. `!` starts the tracker's own.
_MESSAGE = re.compile(r"\nMSG\t(\d{1,15}(?:\.\d+)?) +(?:(-?\d{1,6}) +(?=\S))?(.*)")


@dataclass(frozen=True)
class _SetUp:
    eyes: tuple[str, ...] = ()
    gaze_on_screen: bool = False
    pupil_unit: str | None = None


class _Stretch(NamedTuple):
    """Lines that were recorded with one set-up."""

    set_up: _SetUp
    text: str
    first_line: int


def is_eyelink(path: Path) -> bool:
    return path.name.lower().endswith((".asc", ".asc.gz"))


def open_eyelink(path: Path, settings: Settings, needs_gaze: bool) -> EyeFile:
    set_up, screen_pixels = _read_preamble(path)
    settings = with_defaults(settings, pupil_unit=set_up.pupil_unit, screen_pixels=screen_pixels)
    if set_up.pupil_unit is None and settings.pupil_unit is None:
        raise LivepupilError(f"{path} has no PUPIL line. Give --pupil-unit area or diameter, as the tracker was set.")
    if not set_up.gaze_on_screen:
        settings = settings.model_copy(update={"gaze": "none"})
    stream = StreamDescription.from_labels(str(path), _CHANNELS)
    profile = profile_for(stream, settings)
    settings = without_needless_gaze(profile, stream, settings, needs_gaze)
    decoder = Decoder(profile, stream, settings)
    return EyeFile(decoder, settings, lambda: _blocks(path, decoder, set_up))


def _read_preamble(path: Path) -> tuple[_SetUp, str | None]:
    """The set-up of the first samples, and the screen's resolution."""
    screen_pixels = None
    with closing(_stretches(path)) as stretches:
        for set_up, text, _ in stretches:
            if set_up.eyes:
                return set_up, screen_pixels
            for right, bottom in _COORDINATES.findall(text):
                screen_pixels = f"{int(right) + 1}x{int(bottom) + 1}"
    raise LivepupilError(
        f"{path} has no SAMPLES line, so it is not a whole EyeLink ASC file. "
        "Convert the EDF file again with edf2asc, keeping both samples and events."
    )


def _stretches(path: Path) -> Generator[_Stretch, None, None]:
    set_up, line = _SetUp(), 1
    with open_text(path) as file:
        while block := read_block(file, path):
            # Each part starts with a line end, so its first line is the last of the part before.
            for index, part in enumerate(_SET_UP_LINE.split("\n" + block[:-1])):
                if index % 2:
                    set_up, line = _changed(set_up, part.split()), line + 1
                elif part:
                    yield _Stretch(set_up, part, line - 1)
                    line += part.count("\n")


def _changed(set_up: _SetUp, words: list[str]) -> _SetUp:
    if words[0] == "PUPIL":
        unit = next((word.lower() for word in words if word in ("AREA", "DIAMETER")), None)
        return _SetUp(set_up.eyes, set_up.gaze_on_screen, unit)
    return _SetUp(tuple(eye for eye in _COLUMNS if eye in words), "GAZE" in words, set_up.pupil_unit)


def _blocks(path: Path, decoder: Decoder, first: _SetUp) -> Iterator[EyeBlock]:
    for set_up, text, first_line in _stretches(path):
        if set_up.eyes and (set_up.pupil_unit, set_up.gaze_on_screen) != (first.pupil_unit, first.gaze_on_screen):
            raise LivepupilError(f"{path}, line {first_line}: the pupil's or the gaze's unit changes. Split the file.")
        names = ["time", *(name for eye in set_up.eyes for name in _COLUMNS[eye])]
        cells = split_lines(text + "\n", "\t", {name: place for place, name in enumerate(names)}, first_line)
        cells = cells.filter(pl.col("time").str.contains(_SAMPLE_TIME) & bool(set_up.eyes))
        samples = parse_numbers(cells.with_columns(pl.col(names).str.strip_chars()), names, path)
        values = np.full((len(samples), len(_CHANNELS)), np.nan)
        for name in names[1:]:
            values[:, _CHANNELS.index(name)] = samples[name].to_numpy()
        yield EyeBlock(decoder.decode(samples["time"].to_numpy() / 1000, values), _markers(text))


def _markers(text: str) -> list[Marker]:
    return [
        Marker((float(time_ms) - int(delay_ms or 0)) / 1000, message.strip())
        for time_ms, delay_ms, message in _MESSAGE.findall(text)
        if not message.startswith("!")
    ]
