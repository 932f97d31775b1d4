"""What `livepupil run` refuses, and that a refusal harms nothing."""

import pylsl
import pytest

from livepupil.daemon.claims import claim_name
from livepupil.daemon.light import check_light_suits
from livepupil.daemon.parts import Wiring, open_parts
from livepupil.errors import LivepupilError
from livepupil.settings import Settings
from tests.daemon.harness import Sender, unique
from tests.support import assert_refused, livepupil


def launch(name=None, light="none", record=None, osc=None, **settings):
    with open_parts(Wiring(name or unique("daemon"), "absent", light, record, osc), Settings(**settings)):
        pytest.fail("it was not refused")


@pytest.mark.parametrize("name", ["a' or name='b", "two words", "a@host", "../up", "x" * 65])
def test_a_name_that_is_not_plain_text(name):
    with pytest.raises(LivepupilError, match="--name"):
        launch(name)


def test_a_recording_is_never_overwritten(tmp_path):
    (earlier := tmp_path / "earlier.xdf").write_text("precious")
    with pytest.raises(LivepupilError, match="never overwritten"):
        launch(record=earlier)
    assert earlier.read_text() == "precious"
    with pytest.raises(LivepupilError, match="both name"):
        launch(record=tmp_path / "p01", person=tmp_path / "p01")


@pytest.mark.parametrize("damaged", [b"", b'{"format": "livepupil person", "version": 1, "mod', b"\xff\x00\xfe", b"[]"])
def test_a_damaged_person_file_is_left_as_it_is(tmp_path, damaged):
    (person := tmp_path / "person.json").write_bytes(damaged)
    name = unique("daemon")
    for _ in range(2):  # the first refusal must let go of the name and the file
        with pytest.raises(LivepupilError, match=r"^\S*person\.json"):
            launch(name, person=person)
    assert person.read_bytes() == damaged


def test_files_in_a_missing_folder(tmp_path):
    with pytest.raises(LivepupilError, match="no such folder"):
        launch(person=tmp_path / "missing" / "person.json")
    with pytest.raises(LivepupilError, match="Cannot record"):
        launch(record=tmp_path / "missing" / "session.xdf")
    assert not list(tmp_path.iterdir())


def test_a_name_is_free_again_when_released():
    held = claim_name(name := unique("daemon"))
    with pytest.raises(LivepupilError, match="already running"):
        claim_name(name)
    held.release()
    claim_name(name).release()


def test_a_worn_tracker_needs_its_light_and_headset_named():
    with pytest.raises(LivepupilError, match="--light"):
        check_light_suits(None, "scene", Settings())
    with pytest.raises(LivepupilError, match="--headset"):
        check_light_suits("window:Mirror", "headset", Settings())
    check_light_suits("window:Mirror", "headset", Settings(headset="vive-pro"))


def test_a_damaged_config(tmp_path):
    (config := tmp_path / "lab.toml").write_text("white = = 3")
    assert_refused(livepupil("run", "--config", config), "lab.toml", "TOML")


def test_a_stream_with_no_pupil_leaves_no_recording_in_the_way(tmp_path):
    info = pylsl.StreamInfo(unique("gaze"), "Gaze", 2, 60, "float32", unique("id"))
    with Sender(info, ["x", "y"], None, None) as gaze:
        options = ["--name", unique("daemon"), "--light", "none", "--record", tmp_path / "session.xdf"]
        assert_refused(livepupil("run", "--eye", gaze.name, *options), "pupil")
    assert not list(tmp_path.iterdir())
