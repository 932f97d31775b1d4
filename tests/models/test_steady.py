import numpy as np
import pytest

from livepupil.models import steady

CD_M2 = np.array([0.01, 0.1, 1, 10, 100, 1000])


def test_moon_spencer():
    assert steady.moon_spencer(CD_M2) == pytest.approx([6.892, 6.040, 4.900, 3.760, 2.908, 2.399], abs=1e-3)


@pytest.mark.parametrize(
    ("field_deg2", "mm"),
    [
        (np.pi * 30**2, [7.049, 6.303, 5.120, 3.828, 2.887, 2.383]),
        (48.0 * 28, [7.200, 6.595, 5.538, 4.224, 3.139, 2.507]),
    ],
)
def test_watson_yellott_and_so_stanley_davies(field_deg2, mm):
    assert steady.watson_yellott(CD_M2, field_deg2, 30.0) == pytest.approx(mm, abs=1e-3)


def test_lightness():
    assert steady.lightness(np.array([0, 0.001, 0.184, 1])) == pytest.approx([0, 0.903, 50, 100], abs=0.03)
