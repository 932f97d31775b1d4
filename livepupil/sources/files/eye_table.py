"""Eye samples from a CSV or TSV file, by the profile that fits its columns."""

from collections.abc import Iterator
from contextlib import closing
from itertools import chain
from pathlib import Path

import numpy as np
import polars as pl

from livepupil.errors import LivepupilError
from livepupil.lsl.description import StreamDescription
from livepupil.settings import Settings
from livepupil.sources.files.eye import (
    EyeBlock,
    EyeFile,
    Marker,
    is_tracker_step,
    sampling_step,
    with_defaults,
    without_needless_gaze,
)
from livepupil.sources.files.profile import (
    READINGS,
    TICKS_PER_SECOND,
    FileProfile,
    RowTest,
    file_profiles,
    read_file_profile,
)
from livepupil.sources.files.table import LINE, Table, plain_name, require_finite
from livepupil.sources.trackers.catalogue import recognise, requested_profile, tracker_profiles
from livepupil.sources.trackers.decoder import Decoder
from livepupil.sources.trackers.profile import Profile, Selector

_MAX_VALUES = 2**22  # in one array for the decoder, which has a column for each of the file's
_MIN_STRAY_S = 1.0


def open_eye_table(path: Path, settings: Settings, needs_gaze: bool) -> EyeFile:
    requested = _requested(settings)
    expected = [*file_profiles(), *([_for_files(requested)] if requested else [])]
    table = Table.open(path, {plain_name(label) for profile in expected for label in profile.labels()})
    reader = _Reader(table, *_profile_for(table, requested))
    settings = with_defaults(settings, screen_pixels=reader.resolution())
    settings = without_needless_gaze(reader.profile, reader.stream, settings, needs_gaze)
    decoder = Decoder(reader.profile, reader.stream, settings)
    return EyeFile(decoder, settings, lambda: reader.blocks(decoder))


def _requested(settings: Settings) -> Profile | None:
    if settings.device and settings.device.lower().endswith(".toml") and not settings.pupil_channels:
        return read_file_profile(Path(settings.device).expanduser())
    return requested_profile(settings, [*file_profiles(), *tracker_profiles()])


def _for_files(profile: Profile, recognised: FileProfile | None = None) -> FileProfile:
    """A tracker profile or a map made by hand, with the time of the recognised kind of file, or else `time_s`."""
    if isinstance(profile, FileProfile):
        return profile
    readings = {key: getattr(profile, key) for key in ("name", *READINGS)}
    return recognised.model_copy(update=readings) if recognised else FileProfile(**readings)


def _profile_for(table: Table, requested: Profile | None) -> tuple[FileProfile, StreamDescription]:
    """Labels are tried as they are written, then as plain names."""
    spellings = (table.labels, table.names) if table.has_header else (table.labels,)
    streams = [StreamDescription.from_labels(str(table.path), labels) for labels in spellings]
    for stream in streams:
        recognised = recognise(stream, [each for each in file_profiles() if _has_time(each, stream)])
        chosen = requested or recognised or recognise(stream, tracker_profiles())
        profile = _for_files(chosen, recognised) if chosen else None
        if profile and _has_time(profile, stream) and not profile.missing_from(stream):
            return profile, stream
    raise _unrecognised(table, streams[0], requested)


def _unrecognised(table: Table, stream: StreamDescription, requested: Profile | None) -> LivepupilError:
    for name in table.names:
        if name.startswith(("time_s", "pupil_")):
            table.place_of(name)  # a column that is there twice is explained as such
    near = [each for each in file_profiles() if len(set(map(plain_name, each.labels())) & set(table.names)) > 1]
    if profile := _for_files(requested) if requested else next(iter(near), None):
        missing = f"{profile.missing_from(stream) or profile.time[0]}, which the profile {profile.name} needs"
    else:
        missing = "pupil_mm or pupil_au" if "time_s" in table.names else "time_s"
    return LivepupilError(
        f"{table.path} has no column with {missing}; {table.describe_columns()}. An eye table has time_s (seconds), "
        "pupil_mm or pupil_au, and optionally gaze_x and gaze_y; or it is a tracker's export, unchanged. Rename the "
        "columns, or name the pupil's with --pupil-channels."
    )


def _has_time(profile: FileProfile, stream: StreamDescription) -> bool:
    return any(time.find(stream) is not None for time in profile.time)


class _Reader:
    def __init__(self, table: Table, profile: FileProfile, stream: StreamDescription) -> None:
        self.table, self.profile, self.stream = table, profile, stream
        time = next(time for time in profile.time if time.find(stream) is not None)
        (self._time,) = self._names(time)
        self._ticks_per_s = self._choose_ticks([TICKS_PER_SECOND[ticks] for ticks in time.ticks])

    def resolution(self) -> str | None:
        """The screen's size in pixels, where the file's first rows give it."""
        where = self.profile.resolution
        if where is None or len(size := self._names(where.width, where.height)) < 2:
            return None
        known = self._first_rows(size, where.rows).filter(pl.all_horizontal(pl.col(size).is_between(1, 99999)))
        return "x".join(f"{known[name][0]:.0f}" for name in size) if len(known) else None

    def blocks(self, decoder: Decoder) -> Iterator[EyeBlock]:
        used = decoder.channels_used
        channels = [self.table.names[index] for index in used]
        marker_names = self._names(*self.profile.markers)
        is_sample = self._holds(self.profile.samples)
        if marker_names:  # a marker may have a row to itself
            is_sample &= pl.col(marker_names[0]).is_null() | pl.any_horizontal(pl.col(channels).is_not_null())
        numbers, texts = list(dict.fromkeys([self._time, *channels])), marker_names + self._names(self.profile.samples)
        most_rows = _MAX_VALUES // self.stream.channel_count
        blocks = self.table.blocks(numbers, texts, never_grouped=True)
        ends = pl.DataFrame()  # the first sample so far, and the last two
        for block in chain.from_iterable(whole.iter_slices(most_rows) for whole in blocks):
            require_finite(block, self._time, self.table.path)
            samples = block.filter(is_sample)
            ends = pl.concat([ends, samples.select(LINE, self._time)], how="diagonal")
            ends = pl.concat([ends[:1], ends[1:][-2:]])
            values = np.zeros((len(samples), self.stream.channel_count))
            values[:, used] = samples.select(channels).to_numpy()
            time_s = samples[self._time].to_numpy() / self._ticks_per_s
            yield EyeBlock(decoder.decode(time_s, values), self._markers(block, marker_names, is_sample))
        self._refuse_totals(ends)

    def _refuse_totals(self, ends: pl.DataFrame) -> None:
        """A row of totals passes for a sample when its label is in a column that is not read, but its time does not."""
        if len(ends) == 3:
            first_s, before_s, last_s = ends[self._time] / self._ticks_per_s
            if last_s - before_s > max(before_s - first_s, _MIN_STRAY_S):
                raise LivepupilError(
                    f"{self.table.path}, line {ends[LINE][-1]}: the last row is {last_s - before_s:.0f} s after the "
                    "one before, which is longer than all the rest. If it holds totals, remove it."
                )

    def _markers(self, block: pl.DataFrame, names: list[str], is_sample: pl.Expr) -> list[Marker]:
        if not names:
            return []
        first = pl.col(names[0])
        repeated = is_sample & first.eq_missing(first.shift())  # some trackers stamp every sample until the next
        marked = block.filter(first.is_not_null() & ~repeated)
        rows = marked.select(self._time, pl.concat_str(names, separator=" ", ignore_nulls=True)).iter_rows()
        return [Marker(time / self._ticks_per_s, text) for time, text in rows]

    def _choose_ticks(self, choices: list[int]) -> int:
        if len(choices) == 1:
            return choices[0]
        step = sampling_step(self._first_rows([self._time], self.profile.samples)[self._time].drop_nulls().to_numpy())
        possible = [ticks for ticks in choices if is_tracker_step(step / ticks)]
        if len(possible) != 1:
            raise LivepupilError(
                f"{self.table.path} does not show the unit of {self._time}. Export it with units in the column names."
            )
        return possible[0]

    def _first_rows(self, numbers: list[str], test: RowTest | None) -> pl.DataFrame:
        with closing(self.table.blocks(numbers, self._names(test))) as blocks:
            first = next(blocks, None)
        if first is None:
            return pl.DataFrame(schema=dict.fromkeys(numbers, pl.Float64))
        return first.filter(self._holds(test))

    def _holds(self, test: RowTest | None) -> pl.Expr:
        if test and (names := self._names(test)):
            return pl.col(names[0]).str.to_lowercase().eq_missing(test.text.lower())
        return pl.lit(True)

    def _names(self, *selectors: Selector | None) -> list[str]:
        """The plain names of those of the columns that the file has."""
        places = [selector.find(self.stream) for selector in selectors if selector]
        return [self.table.names[place] for place in places if place is not None]
