from dataclasses import replace

import numpy as np
import pytest

from livepupil.signals import CORRECTED, GAZE_X, GAZE_Y, PUPIL, PUPIL_LEFT, PUPIL_RIGHT, QUALITY, TIME
from tests.analysis.simulated import watched, write_recording
from tests.sources.files.made_files import (
    has_gaze,
    opened,
    refusal,
    write,
    write_eyes,
    write_film,
    write_light,
    write_rows,
)
from tests.sources.light.videos import grey, write_video
from tests.support import shared


@pytest.fixture
def eyes(tmp_path):
    """Ten seconds, from time 100."""
    return write_eyes(tmp_path / "eye.csv", 100 + np.arange(600) / 60)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([(0, 10), (10, 20)], "do not overlap"),
        ([(200, 10)], "do not overlap"),
        ([(0, 10), (5000, 20), (110_000, 10)], "plainly not seconds"),
        ([(100, 10), (105, 20), (104, 10)], "line 4: time goes back"),
        ([(100, 10), (105, -1)], "line 3: luminance_cd_m2 is not from 0"),
        ([(100, "")], "no values"),
    ],
)
def test_a_light_table_that_cannot_be_right_is_refused(eyes, tmp_path, rows, message):
    assert message in refusal(eyes, light=write_light(tmp_path / "light.csv", *rows))


def test_a_luminance_column_is_known_by_its_unit_and_never_guessed(eyes, tmp_path):
    path = write(tmp_path / "light.csv", "time_s,trial,Screen (cd/m²)\n0,1,25\n")
    assert next(opened(eyes, light=path).lights()).cd_m2.tolist() == [25]
    for header in ("time_s,trial,lux", "time_s,room_cd_m2,screen_cd_m2"):
        assert "no column luminance_cd_m2" in refusal(eyes, light=write(path, f"{header}\n0,1,25\n"))


def test_a_light_that_covers_only_a_part_is_noted(eyes, tmp_path):
    def notes(*rows):
        return "".join(opened(eyes, light=write_light(tmp_path / "light.csv", *rows)).notes)

    assert notes((0, 10)) == notes((100, 10), (107, 20)) == ""
    assert "Before its start, quality is 0" in notes((105, 10), (110, 20))
    assert "last value was held" in notes((100, 10), (101, 20))


def test_a_video_starts_where_it_is_told_and_quality_is_0_outside_it(eyes, tmp_path):
    video = write_video(tmp_path / "film.mp4", [grey(128)] * 125)
    assert "--video-start the time of its first frame in seconds (the first sample is at 100.000)" in refusal(
        eyes, video=video
    )
    recording = opened(eyes, video=video, video_start="102")
    assert "covers only part" in recording.notes[0]
    rows = np.concatenate(list(recording.rows()))
    usable_s = rows[rows[:, QUALITY] > 0, TIME]
    assert 101.8 <= usable_s[0] < 104
    assert 106.5 < usable_s[-1] < 108.5


def test_a_mistaken_video_is_named_as_the_cause(eyes, tmp_path):
    assert "Cannot read the video" in refusal(eyes, video=tmp_path / "absent.mp4", video_start="500")
    assert "Give it with --video" in refusal(eyes, light=write_film(tmp_path))


def test_gaze_in_the_wrong_unit_is_refused_where_it_matters(tmp_path):
    eyes = write_eyes(tmp_path / "eye.csv", gaze=(960, 540))
    assert "--gaze none" in refusal(eyes, video=write_film(tmp_path))
    assert "no gaze" in opened(eyes, video=write_film(tmp_path), gaze="none").notes[0]
    assert not has_gaze(opened(eyes))


def test_gaze_that_is_mostly_off_the_display_is_noted(tmp_path):
    around_zero = np.random.default_rng(0).normal(0, 0.1, (600, 2))
    rows = np.column_stack([np.arange(600) / 60, around_zero, np.full(600, 4)])
    eyes = write_rows(tmp_path / "eye.csv", ("time_s", "gaze_x", "gaze_y", "pupil_mm"), rows)
    assert "of the gaze is on the display" in opened(eyes, video=write_film(tmp_path)).notes[0]


def test_a_light_that_explains_nothing_is_noted(tmp_path):
    run = watched(0, seconds=120, whole_field=True)
    for cd_m2, notes in ((run.light.cd_m2, 0), (run.light.cd_m2[::-1], 1)):
        eyes = write_recording(tmp_path / "a", run, replace(run.light, cd_m2=cd_m2))
        recording = opened(eyes, light=tmp_path / "a.light.csv")
        list(recording.rows())
        assert sum("not to explain the pupil" in note for note in recording.notes) == notes


def test_options_that_would_be_ignored_are_refused(eyes):
    assert "--light none" in refusal(eyes, light=None)
    assert "not XDF" in refusal(eyes, light="lsl:Meter")
    assert "Leave --eye out" in refusal(eyes, eye="Tobii")
    assert "Give --video too" in refusal(eyes, video_start="3")


@pytest.mark.parametrize(
    ("name", "count", "first", "settings"),
    [
        ("eyelink.asc", 20767, (11334.491, 981.5 / 1920, 554.7 / 1080, np.nan, 6198), {}),
        ("gazepoint.csv", 1165, (0, 0.4531, 0.56713, 3.62259, 3.66263), {}),
        ("pupil_core.csv", 1199, (2264363.4274015, np.nan, np.nan, 4.733648, 4.414822), {}),
        ("tobii_studio.tsv", 252, (0.001, 421.3767 / 1280, 524.1379 / 1024, 3.712476, 3.785286), {}),
        ("vive_pro_eye.csv", 1665, (63834280288.25962, 0.5005, 0.5357, 3.838287, 3.95491), {"headset": "vive-pro"}),
        ("labrecorder_tobii_layout.xdf", 4800, (1871.311614, 0.5145, 0.4339, 5.871296, 5.871296), {}),
        ("open_dpsm_four_columns.csv", 3000, (0, np.nan, np.nan, 2086**0.5, np.nan), {"pupil_unit": "area"}),
    ],
)
def test_real_files(name, count, first, settings):
    recording = opened(shared(f"files/{name}"), **settings)
    samples, rows = np.concatenate(list(recording.eye_chunks())), np.concatenate(list(recording.rows()))
    assert len(samples) == count
    np.testing.assert_allclose(samples[0, [TIME, GAZE_X, GAZE_Y, PUPIL_LEFT, PUPIL_RIGHT]], first, rtol=0, atol=1e-4)
    assert np.array_equal(rows[:, TIME], samples[:, TIME])
    assert np.isfinite(rows[:, PUPIL]).mean() > 0.7
    np.testing.assert_allclose(rows[:, CORRECTED], rows[:, PUPIL])


def test_real_files_that_need_more_say_so():
    assert "--headset" in refusal(shared("files/vive_pro_eye.csv"), video=shared("files/tears_of_steel.webm"))
    for name, stream in [("minimal", "SendDataC"), ("empty_streams", "ctrl@kassia"), ("clock_resets", "BioSemi")]:
        assert stream in refusal(shared(f"files/{name}.xdf"))
