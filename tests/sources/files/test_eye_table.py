import numpy as np
import pytest

from livepupil.signals import GAZE_X, GAZE_Y, PUPIL_LEFT, PUPIL_RIGHT, TIME
from tests.sources.files.made_files import (
    eye_rows,
    has_gaze,
    opened,
    refusal,
    write,
    write_eyes,
    write_film,
    write_rows,
)

NAN = np.nan
MEASURED = [TIME, GAZE_X, GAZE_Y, PUPIL_LEFT, PUPIL_RIGHT]


def assert_rows(path, expected, **options):
    np.testing.assert_allclose(eye_rows(path, **options)[:, MEASURED], expected)


def test_an_empty_cell_is_a_lost_sample_and_gaze_is_optional(tmp_path):
    path = write(tmp_path / "a.csv", "Pupil (mm),gaze_y,gaze_x,Time (s)\n4,0.2,0.1,0\n,,,0.01\n")
    assert_rows(path, [[0, 0.1, 0.2, 4, NAN], [0.01, NAN, NAN, NAN, NAN]])
    recording = opened(write(path, "time_s,pupil_au\n0,900\n0.01,901\n"))
    assert (recording.format.unit, has_gaze(recording), recording.sample_count) == ("au", False, 2)


def test_four_columns_with_no_header_need_a_unit_and_may_start_in_a_blink(tmp_path):
    path = write(tmp_path / "a.csv", "0.0,,,\n0.002,960,270,1600\n")
    assert "--pupil-unit" in refusal(path)
    assert "--screen-pixels" in refusal(path, pupil_unit="area", video=write_film(tmp_path))
    expected = [[0, NAN, NAN, NAN, NAN], [0.002, 0.5, 0.25, 40, NAN]]
    assert_rows(path, expected, pupil_unit="area", screen_pixels="1920x1080")


@pytest.mark.parametrize(
    ("time_unit", "per_ms", "units"), [("", 1, False), ("", 1000, False), (" [ms]", 1, True), (" [μs]", 1000, True)]
)
def test_tobii_pro_lab(tmp_path, time_unit, per_ms, units):
    px, dacs, mm = (" [px]", " [DACS px]", " [mm]") if units else ("", "", "")
    header = [f"Recording timestamp{time_unit}", "Sensor", "Event", "Event value"]
    header += [f"Recording resolution height{px}", f"Recording resolution width{px}"]
    header += [f"Gaze point {eye} {axis}{dacs}" for eye in ("left", "right") for axis in "XY"]
    header += [f"Pupil diameter left{mm}", f"Pupil diameter right{mm}"]
    rows = [
        [0, "", "VideoStimulusStart", "film", 1000, 2000, *[""] * 6],
        [8 * per_ms, "Eye Tracker", "", "", 1000, 2000, 400, 100, 600, 300, "3,712", "3,800"],
        [9 * per_ms, "Mouse", "", "", 1000, 2000, *[""] * 6],
        [16 * per_ms, "Eye Tracker", "", "", 1000, 2000, *[""] * 6],
    ]
    path = write_rows(tmp_path / "a.tsv", header, rows, "\t")
    assert_rows(path, [[0.008, 0.25, 0.2, 3.712, 3.8], [0.016, NAN, NAN, NAN, NAN]])
    assert opened(path).markers == [(0, "VideoStimulusStart film")]


def test_the_gaze_of_tobii_glasses_is_not_taken_for_screen_gaze(tmp_path):
    header = ["Recording timestamp", "Gaze point X", "Gaze point Y", "Gaze point 3D X", "Pupil diameter left"]
    path = write_rows(tmp_path / "a.tsv", header, [[0, 900, 500, 1, 4], [10, 900, 500, 1, 4]], "\t")
    recording = opened(path, video=write_film(tmp_path), screen_pixels="1920x1080")
    assert not has_gaze(recording)
    assert "--gaze scene" in recording.notes[0]
    assert has_gaze(opened(path, video=write_film(tmp_path), screen_pixels="1920x1080", gaze="scene"))


def test_other_tables_are_read_by_a_live_profile_by_hand_or_by_the_users_profile(tmp_path):
    path = write(tmp_path / "a.csv", "time_s,left_x,left_y,left_pupil,right_x,right_y,right_pupil\n1,.1,.1,3,.3,.3,5\n")
    assert_rows(path, [[1, 0.2, 0.2, 3, 5]])
    write(path, "Export\ntime_s,Clock,Size L\n1,2000,25\n")
    assert_rows(path, [[1, NAN, NAN, 5, NAN]], pupil_channels="Size L", pupil_unit="area")
    text = 'time = { label = "Clock", ticks = "ms" }\n[pupil]\nunit = "diameter"\nright = "Size L"\n'
    assert_rows(path, [[2, NAN, NAN, NAN, 25]], device=str(write(tmp_path / "mine.toml", text)))


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        ("time_s,gaze_x\n0,1\n", "no column with pupil_mm or pupil_au; its columns are time_s, gaze_x"),
        ("time_ms,pupil_mm\n0,4\n", "no column with time_s"),
        ("time_s,pupil_mm,pupil_mm\n0,4,5\n", "more than one column pupil_mm"),
        ("timestamp,diameter0_3d,diameter1_3d\n0,4,4\n", "label 'confidence', which the profile pupil-core-export"),
        ("time_s,pupil\n0,4\n", "--pupil-unit"),
        ("time_s,pupil_mm\n", "no samples"),
        ("time_s,pupil_mm\n0,\n0.01,0\n", "no valid pupil"),
        ("time_s,pupil_mm\n0,2086\n", "not millimetres"),
        ("time_s,pupil_mm\n1e18,4\n", "too large to be seconds"),
    ],
)
def test_a_table_with_no_sure_pupil_or_time_is_refused(tmp_path, saved, message):
    assert message in refusal(write(tmp_path / "a.csv", saved))


@pytest.mark.parametrize(
    ("time_s", "message"),
    [
        (np.arange(200) * 0.5, "not milliseconds"),
        (np.arange(200) // 60, "all their digits"),
        (np.arange(200) / 10_000, "10 to 5000 Hz"),
        (np.zeros(200), "the same time"),
        (np.arange(400) % 200 / 60, "goes back from 3.317 to 0.000 s at sample 201"),
        (np.append(np.arange(200) / 60, 1e9), "limit of 100 hours"),
    ],
)
def test_times_that_are_plainly_wrong_are_refused(tmp_path, time_s, message):
    assert message in refusal(write_eyes(tmp_path / "a.csv", time_s))


def test_a_row_of_totals_is_not_taken_for_a_sample(tmp_path):
    rows = [["p1", time_s, 4.0] for time_s in np.arange(120) / 60]
    header, totals = ["person", "time_s", "pupil_mm"], ["Total", sum(row[1] for row in rows), 480]
    assert "line 122: the last row" in refusal(write_rows(tmp_path / "a.csv", header, [*rows, totals]))
    resumed = [*rows, ["p1", 100, 4.0], ["p1", 100.02, 4.0]]
    assert opened(write_rows(tmp_path / "a.csv", header, resumed)).sample_count == 122
