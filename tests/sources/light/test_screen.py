import shutil
import subprocess
import sys
from contextlib import closing
from functools import partial

import av
import mss
import numpy as np
import pytest

from livepupil.errors import LivepupilError
from livepupil.settings import Settings
from livepupil.sources.light import trial, watch
from livepupil.sources.light.desktop import Box
from livepupil.sources.light.grabbers import MssGrabber, SharedMemoryGrabber
from livepupil.sources.light.live import default_light, open_light
from tests.sources.light.watching import BLACK, Watched, set_resolution, split_into_two_monitors, window
from tests.support import require

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these tests draw on an X server")


def bright_share(grid):
    return (grid > 50).mean()


def test_the_screen_is_followed_through_changes_of_resolution(xvfb):
    with window("patch", 0, 0, 320, 720), Watched(default_light("screen")) as screen:
        light = screen.light()
        assert light.cd_m2[0, 10] == pytest.approx([200] * 16 + [0.2] * 48, rel=0.01)
        assert light.aspect == pytest.approx(16 / 9)
        assert light.hold_s < 0.25
        set_resolution(640, 480)
        assert screen.light(lambda grid: bright_share(grid) == 0.5).aspect == pytest.approx(4 / 3)
        set_resolution(1024, 512)  # a larger screen raises no error: the old rectangle is still inside it
        assert screen.light(lambda grid: bright_share(grid) == 20 / 64).aspect == 2
        assert screen.source.describe()["area"] == "1024x512 at 0,0"
        assert (np.diff([light.time_s[0] for light in screen.lights]) > 0).all()


def test_of_two_monitors_one_must_be_chosen(xvfb):
    split_into_two_monitors()
    choices = r"screen:1 \(640x720 at 0,0\), screen:2 \(640x480 at 640,0\)"
    with pytest.raises(LivepupilError, match=choices):
        default_light("screen")
    for missing in ("screen:0", "screen:3", "screen:left"):
        with pytest.raises(LivepupilError, match=choices):
            open_light(missing, Settings())
    with window("The Game", 640, 0, 320, 480):
        for source, share in [("screen:1", 0), ("screen:2", 0.5), ("window:the game", 0.5)]:
            with Watched(source) as screen:
                assert bright_share(screen.light().cd_m2) == share


def test_black_and_clipped_pictures_are_reported_but_a_still_one_is_not(xvfb, monkeypatch):
    monkeypatch.setattr(watch, "PATIENCE_S", 0.3)
    with Watched("screen", capture_hz=20) as screen:
        assert "borderless" in screen.event("light_black").details["message"]
        with window("glare", 0, 0, 1280, 360):
            assert screen.event("light_clipped").details["clipped_share"] == 0.5
            with window("still", 0, 0, 1280, 720, 0x202020):
                screen.event("light_normal")
                for _ in range(20):
                    screen.light()
                assert not {event.name for event in screen.events} & {"light_black", "light_clipped"}
                assert screen.source.describe()["problem"] == ""


def test_a_mirror_window_is_the_whole_field_while_it_is_in_full_view(xvfb):
    with (
        window("livepupil run --light window:Vue é", 900, 0, 50, 50),
        Watched("window:Vue é", headset="vive-focus-3") as mirror,
    ):
        mirror.problem("No window's title contains 'Vue é'")
        assert mirror.source.describe()["status"] == "waiting"
        with window("VR Vue é", 100, 50, 400, 300):
            assert mirror.light().cd_m2 == pytest.approx(100, rel=0.01)
            with window("pop-up", 250, 150, 100, 100, BLACK):
                assert "covered" in mirror.event("light_lost").details["message"]
                assert np.isnan(mirror.poll().lights[-1].cd_m2).all()
            mirror.event("light_found")
        mirror.problem("No window")
        with window("VR Vue é", 1000, 50, 400, 300):
            mirror.problem("off the screen")


def test_two_windows_of_one_title_are_not_guessed_between(xvfb):
    with window("Doom wiki", 0, 0, 9, 9), window("Doom", 20, 0, 30, 10):
        with pytest.raises(LivepupilError, match="2 windows"):
            open_light("window:doo", Settings())
        with Watched("window:doom", headset="vive-pro") as mirror:
            assert mirror.light().aspect == 3


@pytest.mark.parametrize("backend", ["xshmgetimage", "xgetimage"])
def test_shared_memory_shows_what_mss_copies_and_is_optional(xvfb, monkeypatch, backend):
    monkeypatch.setattr(mss, "MSS", partial(mss.MSS, backend=backend))
    box = Box(7, 5, 101, 53)
    with (
        closing(SharedMemoryGrabber(box)) as shared,
        closing(MssGrabber(box)) as plain,
        window("a", 20, 20, 9, 9, 0x102030),
    ):
        frame = shared.grab()
        np.testing.assert_array_equal(frame, plain.grab())
        assert frame[15, 13, :3].tolist() == [0x30, 0x20, 0x10]
        assert (shared.grab() is frame) == (backend == "xshmgetimage")


def test_a_server_that_resets_between_clients_is_still_reached(monkeypatch):
    require(shutil.which("Xvfb"), "Xvfb is not installed")
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1920x1080x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            monkeypatch.setenv("DISPLAY", f":{server.stdout.readline().strip()}")
            assert {default_light() for _ in range(10)} == {"screen"}
        finally:
            server.terminate()


def test_a_trial_saves_what_is_seen(xvfb, tmp_path, monkeypatch):
    monkeypatch.setattr(trial, "TRIAL_S", 0.5)
    with window("patch", 0, 0, 640, 360, 0x808080):
        summary, _ = trial.try_light("screen", Settings(), tmp_path / "seen.png")
    assert "1280x720" in summary
    with av.open(tmp_path / "seen.png") as picture:
        codes = next(picture.decode(video=0)).to_ndarray(format="rgb24")
    assert codes.shape == (540, 960, 3)
    assert [codes[100, 100, 0], codes[100, 700, 0], codes[400, 100, 0]] == [128, 0, 0]


@pytest.mark.parametrize("source", ["screen", "window:Game"])
def test_no_display_and_wayland_are_explained(monkeypatch, source):
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    with pytest.raises(LivepupilError, match=r"no display.*livepupil capture"):
        open_light(source, Settings())
    monkeypatch.setenv("WAYLAND_DISPLAY", "wayland-0")
    with pytest.raises(LivepupilError, match=r"Wayland.*virtual camera"):
        open_light(source, Settings())
