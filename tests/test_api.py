import re

import numpy as np
import pytest

import livepupil
from livepupil.signals import GAZE_X, GAZE_Y, PUPIL_LEFT, PUPIL_RIGHT, TIME
from tests.pipeline.runs import game
from tests.support import ROOT


def arrays(run):
    return run.eyes[:, TIME], run.eyes[:, PUPIL_LEFT : PUPIL_RIGHT + 1], run.eyes[:, GAZE_X], run.eyes[:, GAZE_Y]


def test_one_sample_a_call_equals_the_whole_recording():
    run = game(15, pictures=True)
    whole = livepupil.correct(*arrays(run), unit="mm", light=(run.light.time_s, run.light.cd_m2), white=150)
    corrector = livepupil.Corrector("mm", white=150)
    for time_s, grid in zip(run.light.time_s, run.light.cd_m2, strict=True):
        corrector.add_light(time_s, grid)
    singly = np.hstack([corrector.process(*sample) for sample in zip(*arrays(run), strict=True)])
    np.testing.assert_array_equal(singly, whole)
    assert np.nanstd(whole.corrected) < np.nanstd(whole.pupil)
    assert corrector.feedback(15.0).quality > 0


def test_frames_are_read_as_rgb_or_bgra():
    predicted = []
    for colour in ([0, 255, 0], [0, 255, 0, 0], [255, 0, 0], [0, 0, 255, 0], [0, 0, 255]):
        corrector = livepupil.Corrector("mm")
        corrector.add_frame(0.0, np.zeros((90, 160, len(colour)), np.uint8))
        corrector.add_frame(1.0, np.full((90, 160, len(colour)), colour, np.uint8))
        time_s = np.arange(180) / 60
        predicted.append(corrector.process(time_s, np.where(time_s < 1, 6 + time_s / 99, np.nan)).predicted[-1])
    assert predicted[0] == predicted[1] < predicted[2] == predicted[3] < predicted[4]


@pytest.mark.parametrize(
    ("call", "phrase"),
    [
        (lambda: livepupil.Corrector("cm"), "unit"),
        (lambda: livepupil.Corrector("mm", whte=3), "whte"),
        (lambda: livepupil.Corrector("mm").process([0, 1], [4, 4, 4]), "shape"),
        (lambda: livepupil.Corrector("mm").process([0, 1], 4), "shape"),
        (lambda: livepupil.Corrector("mm").add_light([1, 0], [4, 4]), "Sort"),
        (lambda: livepupil.Corrector("mm").add_light([0, 1], [4]), "shape"),
        (lambda: livepupil.Corrector("mm").add_frame(0, np.zeros((4, 4))), "uint8"),
        (lambda: livepupil.Corrector("mm").command("stop"), "baseline_start"),
    ],
)
def test_bad_input_is_named(call, phrase):
    with pytest.raises(livepupil.LivepupilError, match=phrase):
        call()


@pytest.mark.parametrize("hindsight", [False, True])
def test_an_empty_recording_gives_empty_arrays(hindsight):
    assert livepupil.correct([], [], unit="au", light=None, hindsight=hindsight).corrected.shape == (0,)


def test_the_manual_s_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for example in re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(encoding="utf-8"), re.DOTALL):
        exec(example, names)
    assert np.nanstd(names["result"].corrected) < np.nanstd(names["result"].pupil) / 2
    assert (tmp_path / "p01.json").exists()
