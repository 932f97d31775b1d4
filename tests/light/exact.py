"""The luminance grid in plain float64, to check the kernels against."""

import numpy as np

from livepupil.signals import GRID_SHAPE


def exact_luminance(bgr, settings):
    share_of_white = (bgr[..., :3] / 255) ** settings.gamma @ [0.0722, 0.7152, 0.2126]
    return settings.black + (settings.white - settings.black) * share_of_white


def exact_grid(bgr, settings):
    """Cutting each pixel into as many parts as there are cells makes every cell a whole number of parts."""
    values = exact_luminance(bgr, settings)
    for cells in GRID_SHAPE:
        values = np.array([line.repeat(cells).reshape(cells, -1).mean(axis=1) for line in values.T])
    return values


def assert_close(measured, exact):
    assert measured.shape == exact.shape
    assert (abs(measured - exact) / np.maximum(0.01 * exact, 0.05)).max() <= 1
