import gzip
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from livepupil.errors import LivepupilError
from livepupil.sources.files import text
from livepupil.sources.files.table import LINE, read_table
from tests.sources.files.made_files import write

ROWS = [(0.5, 1200.25, "boss fight"), (2.0, None, "Tür")]


def read(path):
    return read_table(path, ["time_s", "weight"], ["marker"], optional=["weight"])


@pytest.mark.parametrize(
    "saved",
    [
        "time_s,weight,marker\n0.5,1200.25,boss fight\n2,,Tür",
        "\ufefftime_s,weight,marker\r\n0.5,1200.25,boss fight\r\n2,NA,Tür\r\n\r\n",
        "time_s,weight,marker\r0.5,1200.25,boss fight\r  \r2,,Tür\r,,\r",
        "sep=;\nStudy 4, day 2\n\nTime (s);WEIGHT ;Marker\n0,5;1200,25;boss\xa0fight\n2;;Tür\n",
        'marker\tsize\tweight\ttime_s\t\nboss fight\t24" wide\t1.20025e3\t5E-1\t\nTür\t\t\t2\t\n',
        '"time_s", "weight", "marker"\n"0,5", "1200,25", "boss\nfight"\n"2", "", "Tür"\n',
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, saved):
    assert read(write(tmp_path / "a [1].CSV", saved)).drop(LINE).rows() == ROWS


def test_a_compressed_table_is_read_and_a_cut_one_refused(tmp_path):
    path, packed = tmp_path / "a.csv.gz", gzip.compress(b"time_s,marker\n" + b"1,a\n" * 1000)
    path.write_bytes(packed)
    assert len(read(path)) == 1000
    path.write_bytes(packed[:-12])
    with pytest.raises(LivepupilError, match="Cannot read"):
        read(path)


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        ("", "is empty"),
        ("time_s,marker\n", "no rows"),
        ("time,marker\n1,a\n", "no column time_s; its columns are time, marker"),
        ("time_s,Time_S,marker\n1,2,a\n", "more than one column time_s"),
        ("time_s,marker\n1,a\n\n2 s,b\n", "line 4: column time_s has '2 s'"),
        ("time_s,marker\n1,a\n,b\n", "line 3: column time_s has no finite value"),
        ("time_s,marker\n1,a\n1,5,b\n", "line 3: more cells"),
        ('time_s,marker\n1,"a\n2,b\n', "line 2: a quotation mark"),
        ("time_s;weight;marker\n1;1,200;a\n", "'1,200'"),
        ("time_s;weight;marker\n1,5;1.200;a\n", "one decimal mark"),
        ("time_s," + "a," * 10_000 + "marker\n", "10,000 columns"),
        ("time_s,marker\n" + "1,a\n" * 200 + "1" * 4_000_000, "a million characters"),
    ],
    ids=range(12),
)
def test_what_cannot_be_read_surely_is_refused_by_its_cause(tmp_path, saved, message):
    with pytest.raises(LivepupilError, match=message):
        read(write(tmp_path / "a.csv", saved))


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_text_in_another_encoding_is_refused(tmp_path, encoding):
    with pytest.raises(LivepupilError, match="UTF-8"):
        read(write(tmp_path / "a.csv", "time_s,marker\n1,Tür\n", encoding))


def test_a_missing_file_a_folder_and_a_huge_file_are_refused(tmp_path, monkeypatch):
    with pytest.raises(LivepupilError, match="Cannot read"):
        read(tmp_path / "absent.csv")
    with pytest.raises(LivepupilError, match="folder"):
        read(tmp_path)
    monkeypatch.setattr(text, "MAX_FILE_BYTES", 10)
    with pytest.raises(LivepupilError, match="over the limit"):
        read(write(tmp_path / "a.csv", "time_s,marker\n1,a\n"))


@given(
    times=st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=12),
    separator=st.sampled_from(",;\t"),
    block_chars=st.integers(1, 80),
)
def test_numbers_and_line_numbers_are_exact_for_any_block_size(tmp_path_factory, times, separator, block_chars):
    rows = "".join(f'{time!r}{separator}"a\nb"\n\n' for time in times)
    path = write(tmp_path_factory.mktemp("table") / "a.csv", f"time_s{separator}marker\n{rows}")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text, "BLOCK_CHARS", block_chars)
        table = read(path)
    assert table.rows() == [(2 + 3 * row, time, "a b") for row, time in enumerate(times)]


@given(st.lists(st.sampled_from([*',;\t\n\r" .-e19\x1f\ufeff\0é', "time_s", "marker", "nan"])))
def test_any_text_gives_finite_times_or_a_message(tmp_path_factory, pieces):
    path = write(tmp_path_factory.mktemp("table") / "a.csv", "time_s,marker\n1,a\n" + "".join(pieces))
    with suppress(LivepupilError):
        assert read(path)["time_s"].is_finite().all()
