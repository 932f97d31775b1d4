"""Choosing a source, and the sources that av decodes."""

import threading
from types import SimpleNamespace

import av
import numpy as np
import pytest
from pylsl import local_clock

from livepupil.errors import LivepupilError
from livepupil.settings import Settings
from livepupil.sources.light import camera
from livepupil.sources.light.feed import event_now, one_frame
from livepupil.sources.light.live import LiveLight, default_light, open_light
from tests.sources.light.videos import grey, write_video
from tests.sources.light.watching import Watched
from tests.support import wait_until


@pytest.mark.parametrize("source", ["", "monitor", "lsl", "video:", "clip.mp4"])
def test_an_unknown_source_lists_the_choices(source):
    with pytest.raises(LivepupilError, match="screen:N, window:TITLE"):
        open_light(source, Settings())


@pytest.mark.parametrize("gaze_on", ["headset", "scene"])
def test_the_screen_is_no_default_for_a_worn_tracker(gaze_on):
    with pytest.raises(LivepupilError, match=r"--light.*lsl:NAME"):
        default_light(gaze_on)


def test_a_frozen_source_is_reported_although_its_thread_is_stuck():
    thaw, events = threading.Event(), []

    def feed():
        yield event_now("light_found")
        for _ in range(2):
            yield one_frame(local_clock(), np.ones((36, 64), np.float32), 1.0, 60)
            thaw.wait()

    source = LiveLight("test", feed, None)
    wait_until(lambda: events.extend(source.take_events()) or len(events) == 2)
    assert "stopped delivering" in source.describe()["problem"]
    thaw.set()
    wait_until(lambda: events.extend(source.take_events()) or len(events) == 4)
    assert [event.name for event in events] == ["light_found", "light_lost"] * 2


def test_a_video_plays_once_at_its_own_pace(tmp_path):
    path = write_video(tmp_path / "a.mkv", map(grey, [0, 255, 0]), ticks=[0, 2, 15])
    with Watched(f"video:{path}") as video:
        started_s = video.event("light_found").details["started_s"]
        assert video.event("light_lost").time_s >= started_s + 0.64
    *shown, end = video.poll().lights
    time_s = np.array([light.time_s[0] for light in shown]) - started_s
    is_white = np.array([light.cd_m2.mean() > 100 for light in shown])
    assert [time_s[is_white][0], time_s[-1]] == pytest.approx([0.08, 0.6], abs=1e-6)
    assert np.isnan(end.cd_m2).all()
    with pytest.raises(LivepupilError, match="No such file"):
        open_light(f"video:{tmp_path / 'missing.mp4'}", Settings())


@pytest.fixture
def cameras(monkeypatch):
    """FFmpeg's test-pattern device stands in for the system's camera driver."""

    def device(description, pattern, media="video"):
        return SimpleNamespace(name=pattern, description=description, media_types=[media])

    devices = [
        device("Microphone", "sine", "audio"),
        device("Busy Camera", "no_such_pattern"),
        device("OBS Virtual Camera", "color=white:size=160x90:rate=30:duration=0.5,format=nv12,realtime"),
    ]
    monkeypatch.setattr(camera, "DRIVER", camera.Driver("lavfi", "", {}))
    monkeypatch.setattr(av, "enumerate_input_devices", lambda _: devices)


@pytest.mark.parametrize("source", ["camera:1", "camera:obs"])
def test_a_camera_is_read_and_reopened_when_it_stops(cameras, source):
    with Watched(source) as feed:
        assert feed.light().cd_m2 == pytest.approx(200, rel=0.01)
        assert "OBS Virtual Camera has stopped" in feed.event("light_lost").details["message"]
        assert feed.event("light_found").details["camera"] == "OBS Virtual Camera"


@pytest.mark.parametrize(
    ("source", "phrase"),
    [("camera:7", r"camera:1 \(OBS"), ("camera:camera", "Choose"), ("camera:0", "Cannot read Busy Camera")],
)
def test_a_camera_that_cannot_be_used_is_explained(cameras, source, phrase):
    with pytest.raises(LivepupilError, match=phrase):
        open_light(source, Settings())
