"""Replay of a file as LabRecorder writes it: raw timestamps, begun after the daemon, each stream at its own moment."""

import json

import numpy as np
import pylsl
import pytest

from livepupil.errors import LivepupilError
from livepupil.outputs import streams, xdf
from livepupil.settings import Settings
from livepupil.signals import AROUSAL, CORRECTED, PUPIL
from livepupil.sources.files.replay import open_replay
from livepupil.sources.files.xdf import XdfFile
from tests.daemon.harness import Daemon, EyeSender, LightSender, Reader, find_streams


class UnrulyTracker(EyeSender):
    """It stamps with the time since 1970, and now and then sends a sample twice."""

    def push(self, time_s, values):
        copies = 1 + (len(self.times) % 50 == 7)
        super().push(time_s.repeat(copies) + 1.7e9, values.repeat(copies, axis=0))


@pytest.fixture(scope="module")
def session():
    """Each stream's header, timestamps and values, by the end of its name."""
    with (
        UnrulyTracker() as eye,
        LightSender() as light,
        Daemon("--eye", eye.name, "--light", f"lsl:{light.name}", "--baseline-s", 1) as daemon,
    ):
        daemon.wait_for_samples(150, good=True)
        infos = find_streams([eye.name, *(outlet.name(daemon.name) for outlet in streams.OUTLETS)])
        readers = dict(zip(["eye", *(outlet.suffix for outlet in streams.OUTLETS)], map(Reader, infos), strict=True))
        daemon.next_state()
        for text in ("baseline_start", "go", "model_freeze", "baseline_stop", "model_learn", "new_person"):
            daemon.send(text)
            daemon.wait_for_samples(80, after_s=pylsl.local_clock())
        daemon.wait_for_event("new_person")
        daemon.stop()
        return {key: (reader.info.as_xml(), *reader.read()) for key, reader in readers.items()}


def replayed(session, folder, hindsight=False, **settings):
    chunks = [xdf.file_header("2026-01-01T00:00:00")]
    for number, (header, times, values) in enumerate(session.values(), 1):
        chunks.append(xdf.stream_header(number, header))
        if isinstance(values[0][0], str):
            chunks.append(xdf.texts(number, times, [text for (text,) in values]))
        else:
            chunks.append(
                xdf.numbers(number, times, np.array(values), "double64" if "double64" in header else "float32")
            )
    (folder / "lab.xdf").write_bytes(b"".join(chunks))
    replay = open_replay(XdfFile(folder / "lab.xdf"), Settings(**settings))
    return np.concatenate(list(replay.rows(hindsight))), replay


def live_rows(session, rows):
    """The published rows over the same time."""
    live = np.column_stack(session["_pupil"][1:])
    return live[(live[:, 0] >= rows[0, 0]) & (live[:, 0] <= rows[-1, 0])]


def with_states(session, change):
    header, times, values = session["_state"]
    states = [json.loads(text) for (text,) in values]
    for state in states:
        change(state)
    return session | {"_state": (header, times, [[json.dumps(state)] for state in states])}


def test_it_is_exact_from_the_first_state(session, tmp_path):
    rows, replay = replayed(session, tmp_path)
    assert rows[0, 0] < session["_state"][1][0] + 0.1
    np.testing.assert_allclose(rows, live_rows(session, rows), rtol=0, atol=1e-9)
    assert np.isfinite(rows[:, AROUSAL]).any()
    assert "matches the live output" in replay.notes[-1]
    assert [event.details["text"] for event in replay.events if event.name == "marker"] == ["go"]
    assert [marker.text for marker in replay.markers] == ["go"]
    assert (replay.start_s, replay.end_s, replay.people) == (rows[0, 0], rows[-1, 0], 2)


def test_it_is_computed_from_the_raw_samples(session, tmp_path):
    header, times, values = session["eye"]
    rows, replay = replayed(session | {"eye": (header, times, np.array(values) * 1.01)}, tmp_path)
    assert np.nanmedian(rows[:, PUPIL] / live_rows(session, rows)[:, PUPIL]) == pytest.approx(1.01, abs=1e-3)
    assert "differ from the live output" in replay.notes[-1]


@pytest.mark.parametrize("options", [{"model": "steady"}, {"hindsight": True}])
def test_it_is_redone_with_another_model_or_hindsight(session, tmp_path, options):
    rows, _ = replayed(session, tmp_path, **options)
    live = live_rows(session, rows)
    np.testing.assert_array_equal(rows[:, 0], live[:, 0])
    assert np.nanmedian(np.abs(rows[:, PUPIL] - live[:, PUPIL])) < 0.02
    assert 1e-4 < np.nanmean(np.abs(rows[:, CORRECTED] - live[:, CORRECTED])) < 0.5


def test_a_file_of_another_release_starts_cold_and_says_so(session, tmp_path):
    def age(state):
        state["replay"]["snapshot"] = {"engine": "0.0.1-older"}
        state["settings"]["since_removed"] = 1

    rows, replay = replayed(with_states(session, age), tmp_path)
    assert np.isfinite(rows[:, CORRECTED]).mean() > 0.9
    assert "0.0.1-older" in replay.notes[-1]
    assert "cold start" in replay.notes[-1]


@pytest.mark.parametrize("missing", ["eye", "_light", "_events", "_pupil"])
def test_a_missing_stream_is_named(session, tmp_path, missing):
    with pytest.raises(LivepupilError, match=rf"{missing}\S* was not recorded"):
        replayed({key: stream for key, stream in session.items() if key != missing}, tmp_path)


@pytest.mark.parametrize("part", ["settings", "sources", "replay"])
@pytest.mark.parametrize("damage", [{}, 7, "text", {"snapshot": 1, "tracker": {}}])
def test_a_damaged_state_is_refused_or_harmless(session, tmp_path, part, damage):
    try:
        rows, _ = replayed(with_states(session, lambda state: state.update({part: damage})), tmp_path)
    except LivepupilError:
        return
    np.testing.assert_allclose(rows, live_rows(session, rows), rtol=0, atol=1e-9)


def test_display_settings_cannot_change_recorded_light(session, tmp_path):
    with pytest.raises(LivepupilError, match="white cannot be changed"):
        replayed(session, tmp_path, white=80)
