from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from livepupil.errors import LivepupilError
from livepupil.signals import OPENNESS_LEFT
from livepupil.sources.files import text
from tests.sources.files.made_files import eye_rows, has_gaze, opened, refusal, write

NAN = np.nan
ASC = """** CONVERTED FROM a.edf
MSG\t900 !CAL eye check box: (L,R,T,B)
\t  -74    41   -87   -33
MSG\t990 GAZE_COORDS 0.00 0.00 999.00 499.00
START\t1000 \tLEFT\tRIGHT\tSAMPLES\tEVENTS
PUPIL\tAREA
SAMPLES\tGAZE\tLEFT\tRIGHT\tRATE\t 500.00\tTRACKING\tCR\tFILTER\t2
1000\t  100.0\t  100.0\t 1600.0\t  300.0\t  200.0\t  900.0\t.....
MSG\t1001 -4 film "starts"
SBLINK L 1002
1002\t   .\t   .\t    0.0\t  300.0\t  200.0\t  900.0\t.C...
END\t1003 \tSAMPLES\tEVENTS
PUPIL\tAREA
SAMPLES\tGAZE\tRIGHT\tRATE\t 500.00\tTRACKING\tCR\tFILTER\t2
1004.5\t  500.0\t  250.0\t  400.0\t  127.0\t...
"""


@pytest.mark.parametrize("block_chars", [1, 50, 10_000])
def test_each_block_is_read_with_its_own_eyes(tmp_path, monkeypatch, block_chars):
    monkeypatch.setattr(text, "BLOCK_CHARS", block_chars)
    path = write(tmp_path / "a.ASC", ASC.replace("\n", "\r\n"))
    expected = [[1.0, 0.2, 0.3, 40, 30], [1.002, 0.3, 0.4, NAN, 30], [1.0045, 0.5, 0.5, NAN, 20]]
    np.testing.assert_allclose(eye_rows(path)[:, :OPENNESS_LEFT], expected)
    assert opened(path).markers[-1] == (1.005, 'film "starts"')
    assert "line 15: column rightPupilArea has '4x0.0'" in refusal(write(path, ASC.replace("400.0", "4x0.0")))


def test_the_unit_and_the_kind_of_gaze_come_from_the_file(tmp_path):
    path = tmp_path / "a.asc"
    assert np.nanmax(eye_rows(write(path, ASC.replace("AREA", "DIAMETER")))) == 1600
    assert not has_gaze(opened(write(path, ASC.replace("\tGAZE", "\tHREF"))))
    assert "unit changes" in refusal(write(path, ASC.replace("AREA", "DIAMETER", 1)))
    assert "--pupil-unit" in refusal(write(path, ASC.replace("PUPIL\tAREA\n", "")))
    assert "edf2asc" in refusal(write(path, "1000\t1\t2\t3\n"))


@given(st.lists(st.tuples(st.integers(0, len(ASC)), st.integers(0, 30), st.text("\t\n .-19MSG", max_size=4))))
def test_a_mangled_file_gives_finite_times_or_a_message(tmp_path_factory, edits):
    mangled = ASC
    for at, length, insert in edits:
        mangled = mangled[:at] + insert + mangled[at + length :]
    with suppress(LivepupilError):
        assert np.isfinite(eye_rows(write(tmp_path_factory.mktemp("asc") / "a.asc", mangled))[:, 0]).all()
