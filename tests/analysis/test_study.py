import numpy as np
import pytest

from livepupil.analysis.study.annotations import read_marks, read_rating
from livepupil.analysis.study.layout import Given, find_people
from livepupil.errors import LivepupilError
from tests.analysis.simulated import write_csv

TIME_S = np.arange(100.0, 160)


def touched(folder, *names):
    for name in names:
        (folder / name).touch()
    return [folder / name for name in names]


def test_a_wildcard_may_catch_videos_and_earlier_results(tmp_path):
    paths = touched(tmp_path, "a.csv", "a.MP4", "a.prediction.csv", "parameters.csv", "report.figures.csv")
    ((source,),) = find_people(paths, Given()).values()
    assert [source.eye, source.video] == paths[:2]


def test_an_xdf_file_takes_the_video_beside_it_only_when_told_its_start(tmp_path):
    xdf, video = touched(tmp_path, "a.xdf", "a.mkv")
    assert find_people([xdf], Given())["a"][0].video is None
    assert find_people([xdf], Given(video_starts=["go"]))["a"][0].video == video


@pytest.mark.parametrize("times", [(0, 50), (100_000, 150_000), (120, 150_000)])
@pytest.mark.parametrize(("read", "column"), [(read_marks, "marker"), (read_rating, "rating")])
def test_a_table_on_another_clock_is_refused(tmp_path, read, column, times):
    with pytest.raises(LivepupilError, match="one clock, in seconds"):
        read(write_csv(tmp_path / "a.csv", ["time_s", column], [[time, 1] for time in times]), TIME_S)


def test_a_rating_may_have_gaps_but_must_have_values(tmp_path):
    path = write_csv(tmp_path / "a.csv", ["time_s", "rating"], [[101, 1], [102, ""], [103, 2]])
    np.testing.assert_array_equal(read_rating(path, TIME_S)[:5], [np.nan, 1, np.nan, 2, np.nan])
    for column in ("rating", "score"):
        with pytest.raises(LivepupilError, match="no column rating"):
            read_rating(write_csv(path, ["time_s", column], [[101, ""]]), TIME_S)
