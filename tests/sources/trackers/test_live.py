"""Choosing a tracker among real LSL streams, and staying with it."""

import socket
from contextlib import ExitStack, closing

import numpy as np
import pylsl
import pytest

from livepupil.errors import LivepupilError
from livepupil.outputs.streams import PUPIL_STREAM
from livepupil.settings import Settings
from livepupil.signals import PUPIL_LEFT, TIME
from livepupil.sources.trackers.live import open_tracker
from tests.daemon.harness import EyeSender, LightSender, Sender, tobii_values, unique
from tests.sources.trackers.pulling import event_names, pull_rows, pull_until_problem
from tests.support import wait_until

HOST = socket.gethostname()


@pytest.fixture
def track():
    with ExitStack() as stack:
        yield lambda eye=None, **settings: stack.enter_context(closing(open_tracker(eye, Settings(**settings))))


def steady(pupil_mm):
    return lambda time_s: tobii_values(np.full(len(time_s), pupil_mm))


def other_stream(stream_type, labels, rate_hz=0, channel_format="float32"):
    name = unique("other")
    info = pylsl.StreamInfo(name, stream_type, len(labels), rate_hz, channel_format, name)
    return Sender(info, labels, None, None)


def test_it_waits_saying_what_it_sees_and_takes_the_tracker_when_it_comes(track):
    with LightSender() as light, other_stream(PUPIL_STREAM.type, ["left_pupil"]):
        tracker = track()
        assert "KnownPeers" in pull_until_problem(tracker, f"No eye tracker yet (visible: {light.name}@{HOST})")
        with other_stream("gaze", ["x", "y"]) as gaze_only:
            assert "0 x, 1 y" in pull_until_problem(tracker, f"{gaze_only.name}@{HOST} has no pupil")
            assert (tracker.format, tracker.describe()["status"]) == (None, "waiting")
            with EyeSender() as eye:
                rows = pull_rows(tracker, 10)
    assert set(rows[:, TIME]) <= set(eye.times)
    assert (tracker.describe()["stream"], tracker.gaze_on) == (eye.name, "screen")


def test_a_map_by_index_does_not_make_a_tracker_of_any_stream(track):
    with other_stream("EEG", ["Cz", "Pz"]) as eeg:
        pull_until_problem(track(pupil_channels="0", pupil_unit="mm"), f"No eye tracker yet (visible: {eeg.name}")


def test_several_trackers_are_listed_and_each_way_of_naming_one_works(track):
    awkward = "it's \"A\" & <b>] or name='x' @ home"
    with (
        EyeSender("Tobii", values=steady(3), source_id="left-desk"),
        EyeSender("Tobii", values=steady(4), source_id="right-desk"),
        EyeSender(awkward, values=steady(5), source_id=""),
    ):
        refused = [track(), track("Tobii")]
        named = {"left-desk": 3, f"right-desk@{HOST}": 4, awkward: 5, f"{awkward}@{HOST.upper()}": 5}
        for eye, tracker in {eye: track(eye) for eye in named}.items():
            assert pull_rows(tracker)[0, PUPIL_LEFT] == named[eye]
        for tracker in refused:
            with pytest.raises(LivepupilError, match=f"several.*left-desk@{HOST}.*right-desk@{HOST}"):
                pull_rows(tracker)


def test_a_named_stream_that_is_no_use_is_refused(track):
    with ExitStack() as stack:
        useless = {
            "has no pupil channel": other_stream("Gaze", ["x", "y"]),
            "carries text": other_stream("Markers", ["marker"], channel_format="string"),
            "livepupil's own output": other_stream(PUPIL_STREAM.type, list(PUPIL_STREAM.channels)),
            "a tracker may have 512": other_stream("Gaze", ["pupil"] * 513),
            "limit is 5000 Hz": other_stream("Gaze", ["leftPupilArea", "rightPupilArea"], rate_hz=48000),
            "20000 Hz": EyeSender(rate_hz=20000),
        }
        by_hand = {"limit is 5000 Hz": {"pupil_channels": "0", "pupil_unit": "area"}}
        trackers = {key: track(stack.enter_context(each).name, **by_hand.get(key, {})) for key, each in useless.items()}
        for phrase, tracker in trackers.items():
            with pytest.raises(LivepupilError, match=phrase):
                pull_rows(tracker, 100_000)


def test_a_listed_but_silent_tracker_is_not_called_found(track):
    with EyeSender(rate_hz=None) as eye:
        tracker = track(eye.name)
        pull_until_problem(tracker, "is there but sends nothing")
        assert (tracker.describe()["status"], event_names(tracker)) == ("waiting", [])


def test_samples_that_go_down_with_their_sender_are_counted(track):
    with EyeSender(rate_hz=None) as eye:
        tracker = track(eye.name)
        wait_until(lambda: len(tracker.pull(0.1)) or tracker.format)
        time_s = pylsl.local_clock() - 0.1 + np.arange(100) / 1000
        eye.push(time_s[:1], steady(4)(time_s[:1]))
        received = len(pull_rows(tracker))
        eye.push(time_s[1:], steady(4)(time_s[1:]))
        liblsl = tracker._inlet.link.connection._inlet
        wait_until(lambda: liblsl.samples_available() == 99)
    wait_until(lambda: liblsl.samples_available() != 99)  # the end mark
    while tracker.describe()["status"] == "receiving":
        received += len(tracker.pull(0.1))
    assert received + tracker.dropped == 100


def test_when_a_player_s_tracker_dies_the_next_player_s_is_not_taken(track):
    name = unique("Tobii")
    with EyeSender(name, values=steady(3), source_id="mine") as mine:
        by_name, by_id = track(name), track("mine")
        pull_rows(by_name), pull_rows(by_id)
        with EyeSender(name, values=steady(6), source_id="neighbour's"):
            wait_until(lambda: len(by_name.pull(0.1)) and by_name._inlet._keeper._others)
            mine.stop()
            pull_until_problem(by_name, "has gone"), pull_until_problem(by_id, "has gone")
            with EyeSender(name, values=steady(4), source_id="mine"):
                assert pull_rows(by_name)[0, PUPIL_LEFT] == pull_rows(by_id)[0, PUPIL_LEFT] == 4
