import logging
import tempfile
from pathlib import Path

import numpy as np
import pylsl
import pyxdf
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from livepupil.outputs.recorder import Recorder


def header(name, channels, channel_format, rate_hz=0):
    return pylsl.StreamInfo(name, "Test", channels, rate_hz, channel_format, name).as_xml()


@st.composite
def numbers(draw):
    channel_format, kind = draw(
        st.sampled_from([("double64", "f8"), ("float32", "f4"), ("int16", "i2"), ("int8", "i1")])
    )
    return channel_format, draw(arrays(kind, (draw(st.integers(1, 300)), draw(st.integers(1, 4)))))


@given(numbers(), st.lists(st.text(), min_size=1, max_size=5))
def test_pyxdf_reads_back_what_was_added(numeric, texts):
    channel_format, values = numeric
    time_s = 100 + np.cumsum(np.arange(len(values)) % 7) / 60  # with gaps that dejittering would smear
    with tempfile.TemporaryDirectory() as folder:
        recorder = Recorder(Path(folder) / "test.xdf")
        for part in np.array_split(np.arange(len(values)), min(3, len(values))):  # as if the sender restarted
            recorder.add(
                recorder.stream(header("<é&>", values.shape[1], channel_format, 600)), time_s[part], values[part]
            )
        recorder.add(recorder.stream(header("texts", 1, "string")), np.arange(1.0, len(texts) + 1), texts)
        recorder.close()
        (first, second), _ = pyxdf.load_xdf(recorder.path)
    assert first["info"]["name"] == ["<é&>"]
    assert first["footer"]["info"]["sample_count"] == [str(len(values))]
    np.testing.assert_array_equal(first["time_stamps"], time_s)
    np.testing.assert_array_equal(first["time_series"], values)
    assert second["time_series"] == [[text] for text in texts]


def test_pyxdf_finds_nothing_to_complain_of(tmp_path, caplog):
    recorder = Recorder(tmp_path / "test.xdf")
    recorder.add(recorder.stream(header("one", 1, "float32")), np.array([1.0, 2.0]), np.ones((2, 1)))
    recorder.close()
    with caplog.at_level(logging.WARNING):
        pyxdf.load_xdf(recorder.path)
    assert not caplog.records
