import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from livepupil.errors import LivepupilError
from livepupil.models.person import Person
from livepupil.signals import CORRECTED, PUPIL_LEFT, PUPIL_RIGHT, QUALITY, EyeFormat
from tests.pipeline.runs import corrected, game, light_left, new_pipeline

VERSION_1 = Path(__file__).with_name("person_v1.json")


@pytest.fixture(scope="module")
def person():
    pipeline, run = new_pipeline(), game(180)
    corrected(pipeline, run.eyes, run.light)
    return pipeline.person()


def test_the_next_run_is_accurate_from_its_first_seconds(person, tmp_path):
    person.save(tmp_path / "person.json")
    run = game(60, seed=3, person=0)
    known, unknown = (
        corrected(new_pipeline(each), run.eyes, run.light) for each in (Person.load(tmp_path / "person.json"), None)
    )
    assert light_left(run, known, 0, 20) < min(0.1, light_left(run, unknown, 0, 20) / 3)
    assert np.median(known[200:400, QUALITY]) > np.median(unknown[200:400, QUALITY])


def test_an_arbitrary_unit_s_scale_is_found_afresh(person):
    run, outputs = game(15), []
    for scale in (10, 900):
        eyes = run.eyes.copy()
        eyes[:, PUPIL_LEFT : PUPIL_RIGHT + 1] *= scale
        pipeline = new_pipeline(person.model_copy(update={"unit": "au"}), EyeFormat("au", person.device))
        outputs.append(corrected(pipeline, eyes, run.light)[:, CORRECTED] / scale)
    assert outputs[0] == pytest.approx(outputs[1], rel=1e-5, nan_ok=True)


def test_a_new_person_inherits_nothing(person):
    pipeline, run = new_pipeline(person), game(15)
    corrected(pipeline, run.eyes[:-1], run.light)
    pipeline.command("new_person")
    pipeline.process(run.eyes[-1:])
    assert pipeline.person() == new_pipeline().person() != person


def test_what_the_wrong_light_taught_is_not_saved(person):
    pipeline = new_pipeline(person)
    corrected(pipeline, game(180).eyes, game(180, seed=7).light)
    assert pipeline.person() == person


def test_another_model_s_file_is_refused(person):
    with pytest.raises(LivepupilError, match="--model combined"):
        new_pipeline(person, model="steady")


def test_version_1_opens_whole():
    stored = json.loads(VERSION_1.read_text())["parameters"]
    pipeline, run = new_pipeline(Person.load(VERSION_1)), game(15)
    pipeline.command("model_freeze")
    corrected(pipeline, run.eyes, run.light)
    assert pipeline.person().parameters == pytest.approx(stored)


@pytest.mark.parametrize(
    ("change", "phrase"),
    [
        ({"version": 2}, "Upgrade"),
        ({"format": 1}, "format"),
        ({"covariance": [[1]]}, "covariance"),
        ({"unit": "cm"}, "unit"),
    ],
)
def test_a_damaged_file_is_named(tmp_path, change, phrase):
    (tmp_path / "person.json").write_text(json.dumps(json.loads(VERSION_1.read_text()) | change))
    with pytest.raises(LivepupilError, match=phrase):
        Person.load(tmp_path / "person.json")


@given(st.integers(0, 900), st.binary(max_size=4), st.booleans())
def test_any_damage_gives_a_message_or_a_usable_person(tmp_path_factory, place, junk, truncated):
    path, sound = tmp_path_factory.mktemp("person") / "person.json", VERSION_1.read_bytes()
    path.write_bytes(sound[:place] + junk + (b"" if truncated else sound[place + len(junk) :]))
    try:
        pipeline = new_pipeline(Person.load(path))
    except LivepupilError as error:
        assert "person" in str(error)
    else:
        assert corrected(pipeline, game(15).eyes, game(15).light)[:, QUALITY].max() > 0
