import json

import pytest

from livepupil.descriptions import DEVICES_FOLDER
from livepupil.errors import LivepupilError
from livepupil.settings import Settings


@pytest.mark.parametrize("path", sorted((DEVICES_FOLDER / "headsets").glob("*.toml")), ids=lambda path: path.stem)
def test_every_headset_has_a_wide_view_and_no_room_light(path):
    settings = Settings.load(headset=path.stem)
    view = settings.field_of_view(16 / 9)
    assert view.left < -0.9 < 0.7 < view.right
    assert settings.ambient == 0


def test_straight_ahead_is_not_the_centre_of_an_asymmetric_headset():
    view = Settings.load(headset="varjo-aero").field_of_view(1.0)
    ahead = view.left / (view.left - view.right), view.top / (view.top - view.bottom)
    assert ahead == pytest.approx((0.69, 0.42), abs=0.005)


def test_given_settings_override_the_profile():
    settings = Settings.load(headset="vive-pro", white=80, view_tangents=(-1, 1, -0.5, 0.5))
    assert (settings.white, settings.gamma, settings.field_of_view(1.0).top) == (80, 2.27, 0.5)


def test_recorded_settings_load_without_the_users_profile(tmp_path):
    profile = tmp_path / "mine.toml"
    profile.write_text("view_tangents = [-1, 1, -1, 0.8]\nwhite = 150")
    settings = Settings.load(headset=str(profile))
    profile.unlink()
    assert settings.white == 150
    assert Settings.load(**json.loads(settings.model_dump_json())) == settings


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        ("white = 100", "view_tangents"),
        ("view_tangents = [1, 1, 1, 1]", "left and bottom are negative"),
        ("view_tangents = [-1, 1, -1, 1]\nwhiet = 100", "whiet: unknown name"),
        ("view_tangents = [-50, 50, -45, 45]", "not degrees"),
    ],
)
def test_a_bad_profile_is_refused(tmp_path, text, phrase):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(LivepupilError, match=phrase):
        Settings.load(headset=str(tmp_path / "mine.toml"))


def test_an_unknown_headset_lists_the_known_ones():
    with pytest.raises(LivepupilError, match=r"quest-pro.*vive-pro"):
        Settings.load(headset="vive")
