"""`livepupil run` in ordinary use."""

import os
import re
import signal
import socket
import subprocess
import sys

import numpy as np
import polars as pl
import pylsl
import pytest
import pyxdf
from pythonosc.osc_message import OscMessage

from livepupil.models.person import Person
from livepupil.outputs import streams
from livepupil.signals import AROUSAL, CORRECTED, FEEDBACK_CHANNELS, PUPIL
from tests.daemon.harness import Daemon, EyeSender, LightSender, control_outlet, unique
from tests.support import LIVEPUPIL, ROOT, livepupil, shared, wait_until

FEEDBACK_QUALITY = 1 + FEEDBACK_CHANNELS.index("quality")


def example(name, *arguments):
    command = [sys.executable, ROOT / "examples" / name, *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout


def check_waiting(daemon):
    for stream, reader in daemon.readers.items():
        assert reader.info.get_channel_labels() == list(stream.channels)
        assert reader.info.nominal_srate() == 0
        assert socket.gethostname() in reader.info.source_id()
    state = daemon.next_state()
    assert (state["health"]["tracker"], state["pupil_unit"], state["settings"]["baseline_s"]) == ("waiting", None, 1)
    assert not daemon.arousal()[:, FEEDBACK_QUALITY].any()


def check_commands_and_markers(daemon):
    daemon.send(" Model_Freeze\n")
    daemon.send('tone "A" <é>\x1b[2J')
    daemon.send("model_learn")
    second_sender = control_outlet(daemon.name)
    second_sender.push_sample(["baseline_start"], sent_s := pylsl.local_clock())
    second_sender.push_sample(["late marker"], sent_s - 0.25)
    assert daemon.wait_for_event("baseline_start").time_s > daemon.wait_for_event("model_freeze").time_s
    daemon.wait_until(lambda: len(daemon.events("marker")) == 2)
    markers = {marker.details["text"]: marker.time_s for marker in daemon.events("marker")}
    assert markers.keys() == {'tone "A" <é>\x1b[2J', "late marker"}
    assert markers["late marker"] == pytest.approx(sent_s - 0.25, abs=0.01)
    daemon.wait_for_samples(180, after_s=sent_s)
    daemon.send("baseline_stop")
    daemon.wait_for_event("baseline_ready", after_s=sent_s)
    return sent_s


def test_a_session_from_waiting_to_replay(tmp_path):
    recording, person, eye_name = tmp_path / "séance 1.xdf", tmp_path / "person.json", unique("eye")
    with socket.socket(type=socket.SOCK_DGRAM) as osc, LightSender() as light:
        osc.bind(("127.0.0.1", 0))
        osc.settimeout(30)
        options = ["--record", recording, "--person", person, "--osc", osc.getsockname()[1], "--baseline-s", 1]
        with Daemon("--eye", eye_name, "--light", f"lsl:{light.name}", *options) as daemon:
            check_waiting(daemon)
            with EyeSender(eye_name):
                daemon.wait_for_samples(120, good=True)
                marked_s = check_commands_and_markers(daemon)
                assert "difficulty" in example("adaptive_difficulty.py", daemon.name, "--seconds", "2")
                wait_until(lambda: OscMessage(osc.recv(1000)).address == f"/{daemon.name}/level", 60)
                daemon.wait_for_samples(after_s=marked_s + 4)
                assert daemon.stop() == 0
            live, state, output = daemon.pupil(), daemon.states()[-1], daemon.output()

    assert (state["pupil_unit"], state["sources"]["tracker"]["profile"]) == ("mm", "tobii-pro-app")
    assert "waiting for" in output
    assert not {"\r", "\x1b"} & set(output)
    assert Person.load(person).learned_s > 0

    recorded = {stream["info"]["name"][0]: stream for stream in pyxdf.load_xdf(recording)[0]}
    assert recorded.keys() == {eye_name, *(outlet.name(daemon.name) for outlet in streams.OUTLETS)}
    pupil = recorded[f"{daemon.name}_pupil"]
    published = np.column_stack([pupil["time_stamps"], pupil["time_series"]])
    np.testing.assert_array_equal(published[: len(live)], live)
    np.testing.assert_array_equal(recorded[eye_name]["time_stamps"], pupil["time_stamps"])

    assert livepupil("correct", recording, "-o", tmp_path / "replay.csv").returncode == 0
    np.testing.assert_allclose(pl.read_csv(tmp_path / "replay.csv").to_numpy(), published, rtol=0, atol=1e-6)
    assert np.isfinite(published[-1, AROUSAL])

    printed = example("marker_averages.py", recording, tmp_path / "averages.png", "--name", daemon.name)
    assert "corrected, late marker: 1 epochs" in printed
    assert (tmp_path / "averages.png").stat().st_size > 1000


def real_stretch(seconds):
    """Eye and light rows around a step of light, from time 0, with the values as LSL's float32 carries them."""
    eye, light = (pl.read_csv(shared(f"recordings/steps/s06.{kind}.csv.gz")).to_numpy() for kind in ("eye", "light"))
    start_s = light[np.argmax(np.diff(light[:, 1])), 0] - seconds / 2
    eye = eye[(eye[:, 0] >= start_s) & (eye[:, 0] < start_s + seconds)] * [1, 1, 1, 0.06]  # about mm
    light = light[(light[:, 0] >= start_s - 0.5) & (light[:, 0] < start_s + seconds)]
    return [np.column_stack([rows[:, 0] - start_s, rows[:, 1:].astype(np.float32)]) for rows in (eye, light)]


def test_a_real_recording_comes_back_as_correct_gives_it(tmp_path):
    eye, light = real_stretch(6)
    left_eye_only = np.column_stack([eye[:, 1:], np.full((len(eye), 3), np.nan)])
    with (
        EyeSender(rate_hz=None) as tracker,
        LightSender(rate_hz=None) as lamp,
        Daemon("--eye", tracker.name, "--light", f"lsl:{lamp.name}") as daemon,
    ):
        daemon.wait_until(lambda: tracker.outlet.have_consumers() and lamp.outlet.have_consumers())
        start_s = pylsl.local_clock() + 1.5
        eye[:, 0], light[:, 0] = eye[:, 0] + start_s, light[:, 0] + start_s

        def all_sent():
            now_s = pylsl.local_clock()
            lamp.push_due(light[:, 0], light[:, 1:], now_s + 0.2)  # early, so that it is on time on a busy computer
            return tracker.push_due(eye[:, 0], left_eye_only, now_s)

        wait_until(all_sent)
        live = daemon.wait_for_samples(len(eye))

    pl.DataFrame(eye, ["time_s", "gaze_x", "gaze_y", "pupil_mm"], orient="row").write_csv(tmp_path / "eye.csv")
    pl.DataFrame(light, ["time_s", "luminance_cd_m2"], orient="row").write_csv(tmp_path / "light.csv")
    assert livepupil("correct", "eye.csv", "--light", "light.csv", "-o", "out.csv", cwd=tmp_path).returncode == 0
    np.testing.assert_array_equal(live[:, 0], eye[:, 0])
    np.testing.assert_allclose(live, pl.read_csv(tmp_path / "out.csv").to_numpy(), rtol=0, atol=1e-6)
    assert np.nanmax(np.abs(live[:, CORRECTED] - live[:, PUPIL])) > 0.1


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_on_a_terminal_one_line_is_rewritten_and_ctrl_c_stops_it():
    import pty

    ours, theirs = pty.openpty()
    with EyeSender() as eye:
        command = [*LIVEPUPIL, "run", "--name", unique("daemon"), "--eye", eye.name, "--light", "none"]
        with subprocess.Popen(command, stderr=theirs, env=os.environ | {"COLUMNS": "120"}) as process:
            os.close(theirs)
            try:
                shown = ""
                while shown.partition("Nothing is corrected")[2].count("| quality") < 3:
                    shown += os.read(ours, 4096).decode()
                process.send_signal(signal.SIGINT)
                assert process.wait(30) == 0
            finally:
                process.kill()
                os.close(ours)
    assert shown.count(f"\r{eye.name}") >= 3
    assert not re.search(r"quality [\d.]+ *\r\n", shown)
