"""Turn a tracker's raw channels into eye rows, by its profile."""

import numpy as np
from numpy.typing import NDArray

from livepupil.compiled import kernel
from livepupil.errors import LivepupilError
from livepupil.lsl.description import StreamDescription
from livepupil.settings import Settings
from livepupil.signals import EYE_COLUMNS, GAZE_X, GAZE_Y, OPENNESS_LEFT, PUPIL_LEFT, TIME, EyeFormat, Floats
from livepupil.sources.trackers.catalogue import NoPupilError
from livepupil.sources.trackers.profile import Gaze, GazeOn, Profile, Reading, first_present

# Gaze more than this many display widths or heights outside the display is a tracker's code for "lost".
MAX_GAZE_OUTSIDE = 2.0

# The plan has one row for each value that can be read. A quantity's rows are the left eye's, then the right eye's.
_PUPIL, _OPENNESS, _GAZE = 0, 2, 4
_GAZE_ROWS = 3
_CHANNEL, _SCALE, _VALID_CHANNEL, _VALID_MIN, _VALID_MAX, _VALID_BIT = range(6)
# Its last row holds what applies to both eyes. A place on the display is gain * reading + offset.
_SHARED = _GAZE + 2 * _GAZE_ROWS
_X_GAIN, _X_OFFSET, _Y_GAIN, _Y_OFFSET, _ZERO_IS_LOST, _IS_AREA = range(6)
_ABSENT = -1
_EYE_WIDTH = len(EYE_COLUMNS)


class Decoder:
    """Stateless: each row depends on its own sample alone. `channels_used` are the only ones read."""

    def __init__(self, profile: Profile, stream: StreamDescription, settings: Settings) -> None:
        pupil = first_present(profile.pupil, stream)
        if (missing := profile.missing_from(stream)) or pupil is None:
            raise NoPupilError(
                f"The profile {profile.name} needs exactly one channel with {missing}, which {stream.address} does "
                f"not have (channels: {stream.channel_summary()}). Check --device or the channel map."
            )
        unit = settings.pupil_unit or pupil.unit
        if unit is None:
            raise LivepupilError(
                f"{stream.address} does not say what its pupil values are. Give --pupil-unit mm, diameter or area."
            )
        self.profile = profile
        self.format = EyeFormat("mm" if unit == "mm" else "au", profile.name, pupil.foreshortened)
        self._channel_count = stream.channel_count
        self._plan = np.full((_SHARED + 1, 6), float(_ABSENT))
        self._plan[_SHARED, _IS_AREA] = unit == "area"
        self._place(pupil, stream, _PUPIL)
        if openness := first_present(profile.openness, stream):
            self._place(openness, stream, _OPENNESS)
            self._plan[_OPENNESS:_GAZE, _SCALE] /= openness.wide_open

        gaze = None if settings.gaze == "none" else first_present(profile.gaze, stream)
        self.gaze_on: GazeOn = gaze.on if gaze else "none"
        if gaze and (gaze.on != "scene" or settings.gaze == "scene"):
            self._place(gaze, stream, _GAZE, _GAZE_ROWS)
            self._plan[_SHARED, :_IS_AREA] = (*_gaze_mapping(gaze, stream, settings), gaze.zero_is_lost)

    def _place(self, reading: Reading, stream: StreamDescription, first_row: int, rows_per_eye: int = 1) -> None:
        for eye, channels in enumerate(reading.eyes_in(stream)):
            for axis, channel in enumerate(channels):
                row = self._plan[first_row + eye * rows_per_eye + axis]
                row[:_VALID_CHANNEL] = channel.find(stream), channel.scale
                if (valid := channel.valid) and (index := valid.find(stream)) is not None:
                    row[_VALID_CHANNEL:] = index, valid.min, valid.max, _ABSENT if valid.bit is None else valid.bit

    @property
    def channels_used(self) -> list[int]:
        return sorted({int(index) for index in self._plan[:_SHARED, [_CHANNEL, _VALID_CHANNEL]].flat} - {_ABSENT})

    def decode(self, time_s: Floats, values: NDArray) -> Floats:
        """Eye rows from `values`, which has a row for each time and a column for each of the stream's channels."""
        if values.shape != (len(time_s), self._channel_count):
            raise ValueError(f"expected {len(time_s)} rows of {self._channel_count} channels, got {values.shape}")
        rows = np.empty((len(time_s), _EYE_WIDTH))
        _decode(self._plan, time_s, np.ascontiguousarray(values, np.float64), rows)
        return rows


def _gaze_mapping(gaze: Gaze, stream: StreamDescription, settings: Settings) -> tuple[float, float, float, float]:
    """The gain and offset of x, then of y."""
    x_sign, y_sign = -1 if gaze.flip_x else 1, -1 if gaze.flip_y else 1
    if gaze.unit == "direction":
        left, right, bottom, top = settings.field_of_view(16 / 9)
        return x_sign / (right - left), -left / (right - left), -y_sign / (top - bottom), top / (top - bottom)
    width, height = _picture_pixels(gaze, stream, settings) if gaze.unit == "pixels" else (1, 1)
    return x_sign / width, gaze.flip_x, y_sign / height, gaze.flip_y


def _picture_pixels(gaze: Gaze, stream: StreamDescription, settings: Settings) -> tuple[int, int]:
    if gaze.pixels:
        return gaze.pixels
    if settings.screen_pixels is None:
        raise LivepupilError(
            f"{stream.address} gives gaze in pixels, but not the picture's size. "
            "Give it, as in --screen-pixels 1920x1080, or do without gaze: --gaze none."
        )
    width, height = settings.screen_pixels.split("x")
    return int(width), int(height)


@kernel
def _read(entry: Floats, sample: Floats) -> float:
    """The scaled value; NaN where it is absent, infinite or not vouched for."""
    if entry[_CHANNEL] == _ABSENT:
        return np.nan
    if entry[_VALID_CHANNEL] != _ABSENT:
        flag = sample[int(entry[_VALID_CHANNEL])]
        if not entry[_VALID_MIN] <= flag <= entry[_VALID_MAX]:
            return np.nan
        if entry[_VALID_BIT] != _ABSENT and not (int(flag) >> int(entry[_VALID_BIT])) & 1:
            return np.nan
    value = sample[int(entry[_CHANNEL])] * entry[_SCALE]
    return value if np.isfinite(value) else np.nan


@kernel
def _gaze(plan: Floats, sample: Floats) -> tuple[float, float]:
    """The mean over the eyes that have one."""
    shared = plan[_SHARED]
    x_sum = y_sum = eyes = 0.0
    for row in (_GAZE, _GAZE + _GAZE_ROWS):
        x, y = _read(plan[row], sample), _read(plan[row + 1], sample)
        ahead = 1.0 if plan[row + 2, _CHANNEL] == _ABSENT else _read(plan[row + 2], sample)
        if not ahead > 0 or (shared[_ZERO_IS_LOST] == 1 and x == 0 and y == 0):
            continue
        x = shared[_X_GAIN] * x / ahead + shared[_X_OFFSET]
        y = shared[_Y_GAIN] * y / ahead + shared[_Y_OFFSET]
        if abs(x - 0.5) <= 0.5 + MAX_GAZE_OUTSIDE and abs(y - 0.5) <= 0.5 + MAX_GAZE_OUTSIDE:
            x_sum, y_sum, eyes = x_sum + x, y_sum + y, eyes + 1
    return (x_sum / eyes, y_sum / eyes) if eyes else (np.nan, np.nan)


@kernel
def _decode(plan: Floats, time_s: Floats, values: Floats, rows: Floats) -> None:
    for n in range(len(rows)):
        sample, row = values[n], rows[n]
        row[TIME] = time_s[n]
        row[GAZE_X], row[GAZE_Y] = _gaze(plan, sample)
        for eye in range(2):
            size = _read(plan[_PUPIL + eye], sample)
            diameter = np.sqrt(size) if plan[_SHARED, _IS_AREA] else size
            row[PUPIL_LEFT + eye] = diameter if size > 0 else np.nan
            openness = _read(plan[_OPENNESS + eye], sample)
            row[OPENNESS_LEFT + eye] = min(openness, 1.0) if openness >= 0 else np.nan
