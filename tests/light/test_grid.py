import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from livepupil.errors import LivepupilError
from livepupil.light.curve import display_curve
from livepupil.light.grid import MAX_FRAME_SIDE, GridMeter, Placement
from livepupil.settings import Settings
from livepupil.signals import GRID_SHAPE
from tests.light.exact import assert_close, exact_grid, exact_luminance

SIDES = st.integers(1, 200)
# One display for each form of the kernel: short polynomials, long ones, and tables.
DISPLAYS = [Settings(), Settings(white=1000, black=0, gamma=2.4), Settings(white=5000, black=0, gamma=1.2)]


def one_colour_per_cell(colours):
    frame = np.zeros((GRID_SHAPE[0] * GRID_SHAPE[1], 4), np.uint8)
    frame[: len(colours), :3] = colours
    return frame.reshape(*GRID_SHAPE, 4)


@pytest.mark.parametrize("settings", DISPLAYS)
def test_every_code_of_every_primary_and_mixture_is_within_tolerance(settings):
    primaries = np.array(list(np.ndindex(2, 2, 2))[1:])
    frame = one_colour_per_cell((primaries[:, None] * np.arange(256)[:, None]).reshape(-1, 3))
    assert_close(GridMeter(settings).measure(frame), exact_grid(frame, settings))


@given(white=st.floats(1, 20000), gamma=st.floats(1, 3.5))
@example(white=200, gamma=1)
@example(white=200, gamma=2)
@example(white=300, gamma=1.8)
@example(white=20000, gamma=3.5)
def test_the_curve_of_any_display_keeps_every_mixture_within_tolerance(white, gamma):
    """A bound that is linear in the luminance holds for means too, and this one lies under max(1%, 0.05)."""
    polynomials, tables = display_curve(white, gamma)
    codes = np.arange(256, dtype=np.float32)
    for channel, share in enumerate([0.2126, 0.7152, 0.0722]):
        fitted = np.polyval(np.float32([*polynomials[channel], 0]), codes) if polynomials else tables[channel]
        exact = white * share * (np.arange(256) / 255) ** gamma
        assert (abs(fitted - exact) <= 0.005 * exact + 0.025 / 3).all()


@given(height=SIDES, width=SIDES, brightest=st.sampled_from([8, 50, 255]), settings=st.sampled_from(DISPLAYS))
@example(height=768, width=1366, brightest=255, settings=DISPLAYS[0])
def test_frames_of_any_size_are_shared_out_by_area(height, width, brightest, settings):
    frame = np.random.default_rng(height).integers(0, brightest, (height, width, 4), np.uint8, endpoint=True)
    assert_close(GridMeter(settings).measure(frame), exact_grid(frame, settings))


def test_thin_stripes_are_linearised_before_averaging():
    frame = np.zeros((1080, 1920, 4), np.uint8)
    frame[:, ::2] = 255
    assert_close(GridMeter(Settings(white=200, black=0.2)).measure(frame), np.full(GRID_SHAPE, 100.1))


def test_black_is_exact_and_the_fourth_byte_is_ignored():
    frame = np.zeros((90, 160, 4), np.uint8)
    frame[..., 3] = 255
    grid = GridMeter(Settings()).measure(frame)
    assert grid.dtype == np.float32
    assert (grid == np.float32(Settings().black)).all()


def test_a_cropped_or_flipped_view_is_measured_like_its_copy():
    frame = np.random.default_rng(0).integers(0, 256, (100, 200, 4), np.uint8)[::-1, 10:150]
    assert_close(GridMeter(Settings()).measure(frame), exact_grid(frame, Settings()))


def test_a_turned_and_pillarboxed_picture_equals_the_same_screen_drawn_out():
    picture = np.random.default_rng(0).integers(0, 256, (50, 90, 4), np.uint8)
    screen = np.pad(np.rot90(picture), [(0, 0), (55, 55), (0, 0)])
    grid = GridMeter(Settings()).measure(picture, Placement(width_share=50 / 160, quarter_turns=1))
    assert_close(grid, exact_grid(screen, Settings()))


def test_a_headset_hides_its_share_of_the_picture_in_the_corners():
    settings = Settings.load(headset="vive-pro")
    grid = GridMeter(settings).measure(np.full((100, 100, 4), 255, np.uint8))
    assert (grid == 0).mean() == pytest.approx(0.2, abs=0.01)
    assert grid[0, 0] == grid[-1, -1] == 0
    assert_close(grid[18, [0, 32]], exact_luminance(np.full((2, 3), 255), settings))


@pytest.mark.parametrize(
    ("shape", "dtype", "phrase"),
    [
        ((2, MAX_FRAME_SIDE + 1, 4), np.uint8, "16384"),
        ((0, 10, 4), np.uint8, "10x0"),
        ((10, 10, 3), np.uint8, "BGRA"),
        ((10, 10, 4), float, "uint8"),
    ],
)
def test_impossible_frames_are_refused(shape, dtype, phrase):
    with pytest.raises(LivepupilError, match=phrase):
        GridMeter(Settings()).measure(np.zeros(shape, dtype))
