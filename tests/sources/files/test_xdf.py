from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from livepupil.errors import LivepupilError
from livepupil.signals import PUPIL_LEFT, TIME
from livepupil.sources.files.lab_streams import xdf_markers
from livepupil.sources.files.xdf import XdfFile
from tests.sources.files.made_files import eye_rows, opened, refusal, stream, tobii, write_film, write_xdf

TIME_S = 100 + np.delete(np.arange(312), np.s_[100:112]) / 60  # with a gap that dejittering would smear
LUMINANCE = stream("Meter", "Luminance", TIME_S, np.full((300, 1), 50.0), rate=60)
MARKERS = stream("Task", "Markers", [1.0, 2.0, 3.0], ["film", "trial", "trial"], host="other", offset_s=100)


def test_times_are_exact_and_the_light_and_markers_are_found_on_the_same_clock(tmp_path):
    triggers = stream("TTL", "Markers", [104.0], np.array([[7.0]]))
    path = write_xdf(tmp_path / "a.xdf", MARKERS, LUMINANCE, triggers, tobii(TIME_S))
    recording = opened(path, light=None)
    assert np.array_equal(np.concatenate(list(recording.eye_chunks()))[:, TIME], TIME_S)
    (light,) = recording.lights()
    assert (light.cd_m2 == 50).all()
    assert light.hold_s < 1
    assert recording.markers == [(101, "film"), (102, "trial"), (103, "trial"), (104, "7")]


def test_a_grid_is_read_in_its_shape(tmp_path):
    desc = "<grid><rows>2</rows><columns>3</columns></grid>"
    grid = stream("Engine", "Other", TIME_S, np.tile(np.arange(6.0), (300, 1)), desc=desc)
    path = write_xdf(tmp_path / "a.xdf", grid, tobii(TIME_S))
    assert "--light lsl:NAME:\n  Engine@lab" in refusal(path, light=None)
    assert next(opened(path, light="lsl:Engine").lights()).cd_m2[0].tolist() == [[0, 1, 2], [3, 4, 5]]


def test_two_trackers_are_never_guessed_between_but_a_restarted_one_is_joined(tmp_path):
    path = write_xdf(tmp_path / "a.xdf", tobii(TIME_S, 3.0, host="a"), tobii(TIME_S, 5.0, host="b"))
    assert "several eye trackers" in refusal(path)
    assert "several eye trackers" in refusal(path, eye="Tobii")
    assert "no stream 'Toby'" in refusal(path, eye="Toby")
    assert eye_rows(path, eye="Tobii@b")[0, PUPIL_LEFT] == 5
    write_xdf(path, tobii(TIME_S + 10), tobii(TIME_S))
    assert np.array_equal(eye_rows(path)[:, TIME], np.concatenate([TIME_S, TIME_S + 10]))


def test_a_file_with_no_pupil_lists_its_streams(tmp_path):
    message = refusal(write_xdf(tmp_path / "a.xdf", MARKERS, LUMINANCE))
    assert all(words in message for words in ("no stream with a pupil", "Task@other", "Meter@lab"))


def test_a_video_is_aligned_by_a_marker_or_a_time_and_never_by_default(tmp_path):
    path, video = write_xdf(tmp_path / "a.xdf", MARKERS, tobii(TIME_S)), write_film(tmp_path)
    assert "or a marker: 'film', 'trial'" in refusal(path, video=video)
    for start, start_s in [("film", 101), ("marker:film", 101), ("99.5", 99.5)]:
        assert opened(path, video=video, video_start=start).video_start_s == start_s
    assert "102.0000, 103.0000" in refusal(path, video=video, video_start="trial")
    assert "no marker 'flim'" in refusal(path, video=video, video_start="flim")


def test_the_markers_sent_to_a_daemon_are_read_from_its_events(tmp_path):
    texts = ['{"event": "dilation"}', '{"event": "marker", "text": "boss"}']
    own = [stream("p1_events", "Markers", [101, 102], texts), stream("p1_state", "LivepupilState", [101], ["{}"])]
    path = write_xdf(tmp_path / "a.xdf", *own, stream("p1_control", "Markers", [102], ["boss"]), tobii(TIME_S))
    assert opened(path).markers == [(102, "boss")]


def test_for_one_daemon_the_markers_are_its_own_and_the_tasks_on_its_clock(tmp_path):
    def daemon(name, offset_s):
        yield stream(f"{name}_state", "LivepupilState", [5.0], ["{}"], offset_s=offset_s)
        yield stream(f"{name}_events", "Markers", [6.5], [f'{{"event":"marker","text":"{name}"}}'], offset_s=offset_s)

    xdf = XdfFile(write_xdf(tmp_path / "a.xdf", *daemon("p1", 95), *daemon("p2", 90), MARKERS))
    assert xdf_markers(xdf, xdf.streams[0]) == [(6, "film"), (6.5, "p1"), (7, "trial"), (8, "trial")]


@pytest.mark.parametrize("ending", [b"", b"\0" * 5000])
def test_a_cut_off_file_gives_its_whole_chunks_and_says_so(tmp_path, ending):
    path = write_xdf(tmp_path / "a.xdf", tobii(TIME_S))
    whole = path.read_bytes()
    path.write_bytes(whole + ending if ending else whole[:-100])
    recording = opened(path)
    assert recording.sample_count == (300 if ending else 250)
    assert "cut off" in recording.notes[0]


def test_damage_before_the_end_is_refused(tmp_path):
    path = write_xdf(tmp_path / "a.xdf", tobii(TIME_S))
    whole = path.read_bytes()
    for damaged in (whole[:5000] + whole[5100:], whole[:3000] + b"\0" * 4096 + whole[7096:]):
        path.write_bytes(damaged)
        assert "is damaged" in refusal(path)
    path.write_bytes(b"time_s,pupil_mm\n")
    assert "not XDF" in refusal(path)


@given(st.lists(st.tuples(st.integers(0, 2500), st.binary(min_size=1, max_size=4)), min_size=1, max_size=3))
def test_a_mangled_file_gives_finite_times_or_a_message(tmp_path_factory, edits):
    path = write_xdf(tmp_path_factory.mktemp("xdf") / "a.xdf", MARKERS, tobii(TIME_S[:10]), LUMINANCE)
    mangled = bytearray(path.read_bytes())
    for at, insert in edits:
        mangled[at : at + len(insert)] = insert
    path.write_bytes(mangled)
    with suppress(LivepupilError):
        assert np.isfinite(eye_rows(path, light=None)[:, TIME]).all()
