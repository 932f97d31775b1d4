import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from livepupil.errors import LivepupilError
from livepupil.lsl.description import StreamDescription
from livepupil.settings import Settings
from livepupil.signals import GAZE_X, GAZE_Y, OPENNESS_LEFT, PUPIL_LEFT, PUPIL_RIGHT
from livepupil.sources.trackers.catalogue import tracker_profiles
from livepupil.sources.trackers.choice import decoder_for
from tests.sources.trackers.layouts import LAYOUTS, SETTINGS, xdf_gaze

NAN = np.nan
# Gaze and both pupils: top left, bottom right, one eye lost, a blink.
EYES = np.array([[0.2, 0.1, 4.0, 5.0], [0.9, 0.7, 3.0, 3.5], [0.5, 0.5, NAN, 6.0], [NAN] * 4])


def decoded(layout, settings=SETTINGS):
    decoder = decoder_for(layout.description(), settings)
    return decoder, decoder.decode(np.arange(4.0), layout.values(*EYES.T))


@pytest.mark.parametrize("key", LAYOUTS)
def test_each_layout_is_recognised_and_read(key):
    layout = LAYOUTS[key]
    decoder, rows = decoded(layout)
    assert (decoder.profile.name, decoder.gaze_on, decoder.format.unit) == (layout.profile, layout.gaze_on, layout.unit)
    scale = 1 if layout.unit == "mm" else rows[0, PUPIL_LEFT] / 4
    np.testing.assert_allclose(rows[:, PUPIL_LEFT : PUPIL_RIGHT + 1], scale * EYES[:, 2:])
    on_display = layout.gaze_on in ("screen", "headset")
    np.testing.assert_allclose(rows[:, GAZE_X : GAZE_Y + 1], EYES[:, :2] if on_display else NAN)


def test_every_profile_has_a_layout_and_says_how_far_it_can_be_trusted():
    assert {each.name for each in tracker_profiles()} == {each.profile for each in LAYOUTS.values()} | {"tobii-sdk"}
    assert all(each.source and not each.verified_on_hardware for each in tracker_profiles())


@pytest.mark.parametrize("key", ["Pupil Core", "Neon"])
def test_scene_gaze_is_used_only_on_request(key):
    _, rows = decoded(LAYOUTS[key], Settings(gaze="scene"))
    np.testing.assert_allclose(rows[:, GAZE_X : GAZE_Y + 1], EYES[:, :2])


def test_an_unknown_sender_s_scene_gaze_is_not_screen_gaze():
    decoder, rows = decoded(xdf_gaze(coordinate_system="world"))
    assert decoder.gaze_on == "none"
    assert np.isnan(rows[:, GAZE_X]).all()


@pytest.mark.parametrize("key", ["TittaLSL 37", "TittaLSL 43", "Vive MIT"])
def test_openness_runs_from_closed_to_one(key):
    np.testing.assert_array_equal(decoded(LAYOUTS[key])[1][:, OPENNESS_LEFT], [1, 1, 0, 0])


def test_the_convention_s_confidence_is_heeded():
    channels = ({"type": "Diameter", "unit": "mm"}, {"type": "Confidence"})
    decoder = decoder_for(StreamDescription("One eye", 2, channels), Settings())
    rows = decoder.decode(np.arange(2.0), np.array([[4, 0.9], [4, 0.1]]))
    np.testing.assert_array_equal(rows[:, PUPIL_LEFT], [4, NAN])


def test_units_that_cannot_be_known_are_asked_for():
    with pytest.raises(LivepupilError, match="--pupil-unit"):
        decoded(xdf_gaze(pupil_unit=""))
    with pytest.raises(LivepupilError, match="--screen-pixels"):
        decoded(LAYOUTS["EyeLink"], Settings())
    _, rows = decoded(LAYOUTS["EyeLink"], Settings(gaze="none", pupil_unit="diameter"))
    assert rows[0, PUPIL_LEFT] == 90 * 4**2


@pytest.mark.parametrize(
    ("channels", "row"),
    [
        ({"pupil_channels": "Size [px]"}, [NAN, NAN, 9, NAN]),
        ({"pupil_channels": "2, 3", "gaze_channels": "u,v", "screen_pixels": "800x600"}, [0.25, 0.5, 9, 16]),
        ({"pupil_channels": "3", "gaze_channels": "0,1,1,1", "screen_pixels": "1000x600"}, [0.25, 0.5, 16, NAN]),
    ],
)
def test_channels_mapped_by_hand(channels, row):
    stream = StreamDescription.from_labels("Odd", ["u", "v", "size [px]", "other"])
    decoder = decoder_for(stream, Settings(pupil_unit="diameter", **channels))
    rows = decoder.decode(np.zeros(1), np.array([[200, 300, 9, 16]], np.int16))
    np.testing.assert_allclose(rows[0, GAZE_X : PUPIL_RIGHT + 1], row)


@pytest.mark.parametrize(
    ("settings", "phrase"),
    [
        ({"pupil_channels": "sise"}, "label 'sise'.*0 u, 1 size"),
        ({"pupil_channels": "4"}, "index 4"),
        ({"pupil_channels": "twin"}, "exactly one"),
        ({"pupil_channels": "1,2,3"}, "1 or 2"),
        ({"pupil_channels": "1", "gaze_channels": "0"}, "2 or 4"),
        ({"gaze_channels": "0,1"}, "--pupil-channels too"),
        ({"pupil_channels": "1"}, "--pupil-unit"),
        ({"device": "tobi"}, "tobii-pro-app"),
        ({"device": "eyelink"}, "leftPupilArea"),
        ({}, "no pupil channel"),
    ],
)
def test_a_wrong_map_is_explained(settings, phrase):
    with pytest.raises(LivepupilError, match=phrase):
        decoder_for(StreamDescription.from_labels("Odd", ["u", "size", "twin", "twin"]), Settings(**settings))


@given(st.sampled_from(list(LAYOUTS.values())), st.data())
def test_whatever_is_sent_comes_out_usable_or_lost(layout, data):
    values = data.draw(arrays(np.float64, (4, len(layout.channels))))
    rows = decoder_for(layout.description(), SETTINGS).decode(np.arange(4.0), values)
    assert not np.isinf(rows).any()
    assert not (rows[:, PUPIL_LEFT : PUPIL_RIGHT + 1] <= 0).any()
    assert not (np.abs(rows[:, GAZE_X : GAZE_Y + 1]) > 3).any()
