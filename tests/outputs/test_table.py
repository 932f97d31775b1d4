from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from livepupil.errors import LivepupilError
from livepupil.outputs.table import check_output, write_table


@given(st.lists(st.tuples(st.floats(-1e11, 1e11), st.floats()), min_size=2))
def test_numpy_reads_back_exactly_what_was_written(tmp_path_factory, rows):
    path, rows = tmp_path_factory.mktemp("table") / "out.csv", np.array(rows)
    write_table(path, ["time_s", "pupil"], [rows[:1], rows[:0], rows[1:]])
    table = np.genfromtxt(path, delimiter=",", names=True)
    np.testing.assert_array_equal(np.column_stack([table["time_s"], table["pupil"]]), rows)


def test_a_failure_part_way_keeps_the_old_file_and_leaves_nothing(tmp_path):
    def failing():
        yield np.ones((5, 1))
        raise LivepupilError("the video is damaged")

    path = tmp_path / "out.csv"
    path.write_text("earlier")
    with pytest.raises(LivepupilError):
        write_table(path, ["time_s"], failing())
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


def test_an_input_is_known_under_any_name(tmp_path):
    source, link = tmp_path / "eye.csv", tmp_path / "link.csv"
    source.touch()
    link.hardlink_to(source)
    for output in (source, link, tmp_path / ".." / tmp_path.name / "eye.csv"):
        with pytest.raises(LivepupilError, match="would replace the input"):
            check_output(output, [None, source])
    for output in (tmp_path, tmp_path / "absent" / "out.csv"):
        with pytest.raises(LivepupilError, match="folder"):
            check_output(output, [])


@pytest.mark.parametrize("name", ["p01.xdf", "out.csv.gz", "out.xlsx"])
def test_the_name_of_another_kind_of_file_is_refused(tmp_path, name):
    with pytest.raises(LivepupilError, match=r"not the name of a \.csv file"):
        check_output(tmp_path / name, [])


def test_an_output_that_cannot_be_opened_is_refused_before_the_work(tmp_path, monkeypatch):
    def locked(*_):
        raise PermissionError(13, "Permission denied")

    (tmp_path / "out.csv").touch()
    monkeypatch.setattr(Path, "open", locked)
    with pytest.raises(LivepupilError, match="Close it"):
        check_output(tmp_path / "out.csv", [])
