import numpy as np
import pytest

from livepupil.signals import GAZE_X, GAZE_Y, GRID_SHAPE, REGION_NAMES, REGIONS, Light
from tests.pipeline.runs import corrected, eye_rows, new_pipeline

ACROSS, DOWN = np.meshgrid((np.arange(64) + 0.5) / 64, (np.arange(36) + 0.5) / 36)


def regions(picture, gaze=(0.5, 0.5), **settings):
    rows = eye_rows(np.arange(30) / 60, 4.0)
    rows[:, [GAZE_X, GAZE_Y]] = gaze
    pipeline = new_pipeline(**settings)
    corrected(pipeline, rows, Light(np.zeros(1), np.array([picture], np.float32)))
    return dict(zip(REGION_NAMES, pipeline.take_steps().light[-1, :REGIONS].tolist(), strict=True))


def test_the_fovea_is_eight_degrees_across():
    eccentricity_deg = np.degrees(np.arctan(np.hypot((ACROSS - 0.5) * 53, (DOWN - 0.5) * 53 * 9 / 16) / 60))
    seen = regions(100.0 * (eccentricity_deg <= 4), ambient=0)
    assert seen.pop("fovea") == 100
    assert max(seen.values()) == 0


@pytest.mark.parametrize("gaze", [(0.5, 0.5), (0.3, 0.4), (0.75, 0.6)])
def test_regions_follow_the_gaze(gaze):
    seen = regions(np.where((gaze[0] < ACROSS) & (gaze[1] > DOWN), 100, 0), gaze)
    assert [seen[f"ring1_wedge{wedge}"] for wedge in range(8)] == pytest.approx([100, 100, 0, 0, 0, 0, 0, 0], abs=12)


def test_beyond_the_screen_is_the_room():
    seen = regions(np.full(GRID_SHAPE, 100), ambient=7)
    assert (seen["ring1_wedge0"], seen["ring5_wedge0"]) == (100, 7)
    assert 7 < seen["ring3_wedge0"] < 100
    assert regions(np.full(GRID_SHAPE, 100), (1.8, 0.5), ambient=7)["fovea"] == 7


def test_a_coarse_grid_is_spread_over_the_display():
    assert regions([[10, 90]], (0.25, 0.5))["fovea"] == pytest.approx(10)
