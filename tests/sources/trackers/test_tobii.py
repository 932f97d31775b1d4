"""The real SDK is only imported and inspected: its search for trackers would reach the network."""

import inspect
import os
import subprocess
import sys
from contextlib import closing
from importlib import import_module
from importlib.util import find_spec

import numpy as np
import pylsl
import pytest

from livepupil.errors import LivepupilError
from livepupil.settings import Settings
from livepupil.signals import GAZE_X, GAZE_Y, PUPIL_LEFT, PUPIL_RIGHT, TIME
from livepupil.sources.trackers.live import open_tracker
from tests.daemon.harness import Daemon, unique
from tests.sources.trackers import tobii_stand_in as stand_in
from tests.sources.trackers.pulling import event_names, pull_rows, pull_until_problem
from tests.support import LIVEPUPIL, ROOT, require

MEASURED = {"screen_width_cm": 52.0, "screen_height_cm": 30.0, "distance_cm": 65.0}


@pytest.fixture
def plug_in(monkeypatch):
    monkeypatch.setitem(sys.modules, "tobii_research", stand_in)
    yield stand_in._Hardware
    stand_in._plugged_in.clear()


@pytest.fixture
def child_with_a_tobii(tmp_path):
    """The environment of a process whose `tobii_research` is the stand-in, with one tracker."""
    (tmp_path / "tobii_research.py").write_text(f"{inspect.getsource(stand_in)}\n_Hardware('TPF-1')\n")
    return os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", str(ROOT))])}


def assert_is_the_stand_in_s_gaze(rows):
    np.testing.assert_array_equal(rows[:, [GAZE_X, GAZE_Y, PUPIL_RIGHT]], [[0.25, 0.75, np.nan]] * len(rows))
    np.testing.assert_allclose(rows[:, PUPIL_LEFT], 4, atol=0.1)


def test_samples_come_on_the_lsl_clock_with_the_screen_s_size_and_distance(plug_in):
    start_s, hardware = pylsl.local_clock(), plug_in("TPF-1")
    with closing(open_tracker("tobii-sdk", Settings(screen_height_cm=28))) as tracker:
        rows = pull_rows(tracker, 20)
        assert_is_the_stand_in_s_gaze(rows)
        assert start_s < rows[0, TIME] < rows[-1, TIME] < pylsl.local_clock()
        assert tracker.display_overrides == {"screen_width_cm": 52.0, "distance_cm": 65.0}
        assert event_names(tracker) == ["tracker_found"]
    assert not hardware.callbacks


@pytest.mark.parametrize("notify", [True, False])
def test_a_lost_tracker_is_waited_for_and_no_other_is_taken(plug_in, notify):
    with closing(open_tracker("tobii-sdk", Settings())) as tracker:
        pull_until_problem(tracker, "No Tobii tracker yet")
        hardware = plug_in("TPF-1")
        pull_rows(tracker)
        hardware.unplug(notify)
        neighbour = plug_in("TPF-2")
        pull_until_problem(tracker, "No Tobii tracker TPF-1 (found: TPF-2")
        plug_in("TPF-1")
        assert_is_the_stand_in_s_gaze(pull_rows(tracker))
        assert event_names(tracker) == ["tracker_found", "tracker_lost", "tracker_found"]
        assert not neighbour.callbacks


@pytest.mark.parametrize("eye", ["tobii-sdk:TPF-2", "tobii-sdk:tobii-prp://TPF-2"])
def test_one_of_several_must_be_named(plug_in, eye):
    plug_in("TPF-1"), plug_in("TPF-2")
    with (
        closing(open_tracker("tobii-sdk", Settings())) as tracker,
        pytest.raises(LivepupilError, match=r"TPF-1.*TPF-2"),
    ):
        pull_rows(tracker)
    with closing(open_tracker(eye, Settings())) as tracker:
        pull_rows(tracker)
        assert tracker.describe()["source_id"] == "Tobii-TPF-2"


def test_a_missing_licence_is_explained(plug_in):
    plug_in("TPF-1", licensed=False)
    with closing(open_tracker("tobii-sdk", Settings())) as tracker, pytest.raises(LivepupilError, match="licence"):
        pull_rows(tracker)


def test_without_the_sdk_the_message_gives_the_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "tobii_research", None)
    with pytest.raises(LivepupilError) as refusal:
        open_tracker("tobii-sdk", Settings())
    assert f'-m pip install "{ROOT}[tobii]"' in str(refusal.value)
    assert ("3.10 -m venv" in str(refusal.value)) == (sys.version_info[:2] != (3, 10))


def test_the_bridge_publishes_what_the_sdk_gives(child_with_a_tobii):
    name, start_s = unique("bridge"), pylsl.local_clock()
    command = [*LIVEPUPIL, "bridge", "tobii", "--name", name]
    with subprocess.Popen(command, env=child_with_a_tobii, stderr=subprocess.PIPE, text=True) as bridge:
        try:
            with closing(open_tracker(name, Settings())) as tracker:
                rows = pull_rows(tracker, 20)
                assert (tracker.format.device, tracker.display_overrides) == ("tobii-sdk", MEASURED)
                assert event_names(tracker) == ["tracker_found"]
        finally:
            bridge.terminate()
        assert f"Publishing Tobii-TPF-1 as {name}@" in bridge.communicate(timeout=30)[1]
    assert_is_the_stand_in_s_gaze(rows)
    assert start_s < rows[0, TIME] < pylsl.local_clock()


def test_the_daemon_takes_the_screen_from_the_sdk(child_with_a_tobii):
    with Daemon("--eye", "tobii-sdk", "--light", "none", env=child_with_a_tobii) as daemon:
        daemon.wait_for_samples(good=True)
        assert MEASURED.items() <= daemon.next_state()["settings"].items()


@pytest.mark.skipif(sys.version_info[:2] != (3, 10), reason="tobii-research exists for Python 3.10 only")
def test_the_stand_in_has_the_real_sdk_s_names_and_keys():
    require(find_spec("tobii_research"), "the tobii extra is not installed")
    real = import_module("tobii_research")
    for name, ours in vars(stand_in).items():
        if name.startswith("EYETRACKER_"):
            assert ours == getattr(real, name)
        elif name.endswith("Error"):
            assert issubclass(getattr(real, name), Exception)
        elif not name.startswith("_") and getattr(ours, "__module__", None) == stand_in.__name__:
            assert inspect.signature(ours) == inspect.signature(getattr(real, name))
    for name, ours in vars(stand_in.EyeTracker).items():
        if inspect.isfunction(ours):
            assert inspect.signature(ours) == inspect.signature(getattr(real.EyeTracker, name))
        elif not name.startswith("_"):
            assert isinstance(getattr(real.EyeTracker, name), property)

    area, our_area = real.DisplayArea(stand_in._CORNERS), stand_in.EyeTracker.get_display_area(None)
    assert {name: getattr(area, name) for name in vars(our_area)} == vars(our_area)
    sample = stand_in._gaze_data(0)
    assert real.GazeData(sample).left_eye.pupil.diameter == 4
    for key in sample:
        with pytest.raises(KeyError):
            real.GazeData({other: value for other, value in sample.items() if other != key})
