import re
import sys
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from livepupil.descriptions import validated
from livepupil.errors import LivepupilError
from livepupil.lsl.description import StreamDescription
from livepupil.settings import Settings
from livepupil.signals import GAZE_X, PUPIL_RIGHT
from livepupil.sources.trackers.catalogue import read_profile, recognise, tracker_profiles
from livepupil.sources.trackers.choice import decoder_for
from livepupil.sources.trackers.decoder import Decoder
from livepupil.sources.trackers.profile import Profile
from tests.support import ROOT

STREAM = StreamDescription.from_labels("Acme", ["gx", "gy", "pl", "pr", "status"])
EXAMPLE = re.search(r"```toml\n(.*?)```", (ROOT / "docs/trackers.md").read_text("utf-8"), re.DOTALL)[1]


def saved(folder, text, encoding="utf-8"):
    path = folder / "acme.toml"
    path.write_bytes(text.encode(encoding))
    return path


@pytest.mark.parametrize(("newline", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8-sig")])
def test_the_manual_s_example_adds_a_tracker(tmp_path, newline, encoding):
    path = saved(tmp_path, EXAMPLE.replace("\n", newline), encoding)
    rows = decoder_for(STREAM, Settings(device=str(path))).decode(np.zeros(1), np.array([[0.25, 0.1, 4, 5, 2]]))
    np.testing.assert_allclose(rows[0, GAZE_X : PUPIL_RIGHT + 1], [0.25, 0.9, np.nan, 5])


@pytest.mark.skipif(sys.platform != "linux", reason="XDG_CONFIG_HOME moves the user's folder only on Linux")
def test_a_profile_in_the_user_s_folder_is_recognised_unasked(tmp_path, monkeypatch):
    folder = tmp_path / "livepupil/trackers"
    folder.mkdir(parents=True)
    saved(folder, EXAMPLE)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    assert recognise(STREAM, tracker_profiles.__wrapped__()).name == "acme"


def test_two_profiles_that_fit_equally_are_not_guessed_between(tmp_path):
    profile = read_profile(saved(tmp_path, EXAMPLE), Profile)
    with pytest.raises(LivepupilError, match=r"acme and twin.*--device"):
        recognise(STREAM, [profile, profile.model_copy(update={"name": "twin"})])


@pytest.mark.parametrize(
    ("old", "new", "phrase"),
    [
        ("version = 1", "version = 2", "version"),
        ("flip_y", "flipy", "flipy: unknown name"),
        ('"mm"', '"inch"', "unit"),
        ('["gx", "gy"]', '["gx"]', "2 channel"),
        ("[pupil]", "[pupil", "not valid TOML"),
        ('"gy"', '"gz"', "label 'gz'"),
        ('label = "pl"', "index = true", "index"),
    ],
)
def test_a_mistake_in_a_profile_is_named(tmp_path, old, new, phrase):
    assert old in EXAMPLE
    with pytest.raises(LivepupilError, match=phrase):
        decoder_for(STREAM, Settings(device=str(saved(tmp_path, EXAMPLE.replace(old, new)))))


KEYS = "left right both unit on index label nth valid scale bit min optional pixels wide_open distance_cm name"
WORDS = st.sampled_from(["gx", "pl", "*", "[", "mm", "area", "screen", "pixels", "direction", ""])
VALUES = st.recursive(
    WORDS | st.integers() | st.floats() | st.booleans() | st.dates(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=3),
    max_leaves=4,
)


@settings(max_examples=300)
@given(st.sampled_from(["pupil", "gaze", "openness", "geometry", "match"]), st.sampled_from(KEYS.split()), VALUES)
def test_any_profile_decodes_or_is_refused_in_words(section, key, value):
    values = {
        "name": "fuzzed",
        "pupil": {"unit": "mm", "left": "pl"},
        "gaze": {"on": "screen", "unit": "pixels", "pixels": [8, 8], "both": [0, 1]},
    }
    values[section] = values.get(section, {}) | {key: value}
    with suppress(LivepupilError):
        decoder = Decoder(validated(Profile, values, "fuzzed"), STREAM, Settings())
        assert set(decoder.channels_used) <= set(range(STREAM.channel_count))
        assert not np.isinf(decoder.decode(np.zeros(1), np.ones((1, 5)))).any()
