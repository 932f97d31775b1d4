"""Small recordings, written as the tests need them."""

import numpy as np
import pytest

from livepupil.errors import LivepupilError
from livepupil.outputs import xdf
from livepupil.settings import Settings
from livepupil.signals import GAZE_X
from livepupil.sources.files.recording import open_recording
from tests.sources.light.videos import grey, write_video

TOBII_LABELS = ("left_x", "left_y", "left_pupil", "right_x", "right_y", "right_pupil")


def write(path, text, encoding="utf-8"):
    path.write_bytes(text.encode(encoding))
    return path


def write_rows(path, header, rows, separator=","):
    return write(path, "".join(separator.join(map(str, row)) + "\n" for row in [header, *rows]))


def write_eyes(path, time_s=None, pupil=4.0, gaze=(0.5, 0.5)):
    time_s = np.arange(600) / 60 if time_s is None else time_s
    sizes = pupil * (1 + 0.01 * np.sin(np.arange(len(time_s)) / 10))
    rows = [(time, *gaze, size) for time, size in zip(time_s, sizes, strict=True)]
    return write_rows(path, ("time_s", "gaze_x", "gaze_y", "pupil_mm"), rows)


def write_light(path, *rows):
    return write_rows(path, ("time_s", "luminance_cd_m2"), rows)


def write_film(folder):
    return write_video(folder / "film.mp4", [grey(128)] * 250)


def opened(path, light="none", video=None, video_start=None, eye=None, **settings):
    return open_recording(path, Settings(**settings), video, None if video else light, video_start, eye)


def eye_rows(path, **options):
    return np.concatenate(list(opened(path, **options).eye_chunks()))


def has_gaze(recording):
    return any((abs(rows[:, GAZE_X] - 0.5) <= 0.5).any() for rows in recording.eye_chunks())


def refusal(path, **options):
    with pytest.raises(LivepupilError) as caught:
        opened(path, **options)
    return str(caught.value)


def stream(name, kind, time_s, values, labels=(), host="lab", rate=0, offset_s=0.0, desc=""):
    """A function from a stream's id to its chunks."""
    is_text = isinstance(values[0], str)
    channels = "".join(f"<channel><label>{label}</label></channel>" for label in labels)
    info = (
        f"<info><name>{name}</name><type>{kind}</type><hostname>{host}</hostname><source_id>id-{host}</source_id>"
        f"<channel_count>{1 if is_text else values.shape[1]}</channel_count><nominal_srate>{rate}</nominal_srate>"
        f"<channel_format>{'string' if is_text else 'double64'}</channel_format>"
        f"<desc><channels>{channels}</channels>{desc}</desc></info>"
    )

    def chunks(key):
        yield xdf.stream_header(key, info) + xdf.clock_offset(key, time_s[0], offset_s)
        for at in range(0, len(time_s), 50):
            part = key, time_s[at : at + 50], values[at : at + 50]
            yield (xdf.texts(*part) if is_text else xdf.numbers(*part, "double64")) + xdf.boundary()

    return chunks


def tobii(time_s, pupil=4.0, **options):
    values = np.tile([0.25, 0.75, pupil] * 2, (len(time_s), 1))
    return stream("Tobii", "Gaze", time_s, values, TOBII_LABELS, rate=600, **options)


def write_xdf(path, *streams):
    chunks = (chunk for key, make in enumerate(streams, 1) for chunk in make(key))
    path.write_bytes(xdf.file_header("") + b"".join(chunks))
    return path
