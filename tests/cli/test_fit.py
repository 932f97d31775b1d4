from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from livepupil.analysis.fit.export import fit_and_write
from livepupil.cli.fit import fit
from livepupil.daemon.person_file import PersonFile
from livepupil.errors import LivepupilError
from livepupil.models.person import Person
from livepupil.pipeline.hindsight import fit_person
from livepupil.signals import Light
from livepupil.sources.files.recording import open_recording
from tests.analysis.simulated import SETTINGS, read_csv, run_command, trial, watched, write_recording, write_study
from tests.support import assert_refused, livepupil


def test_a_study_is_fitted_as_it_is_and_bad_files_are_named_and_passed(tmp_path):
    arguments = write_study(tmp_path)
    people = tmp_path / "Input/Eyetracking"
    (people / "p2/1.csv").write_text("0,1,2,3\n0.01,1,2,three\n")
    (people / "p1/no_film.csv").write_bytes((people / "p1/0.csv").read_bytes())
    (people / "p1/._0.csv").write_bytes(b"\0\5\26\7")

    result = livepupil("fit", *arguments, "--map", "grid")

    assert_refused(result, "1.csv", "no_film.mp4")
    assert "._0.csv" not in result.stderr
    for person, recordings in (("p1", 2), ("p2", 1)):
        folder = tmp_path / "Output/livepupil" / person
        assert Person.load(folder / "person.json").variance_explained > 0.5
        values = {row["name"]: row["value"] for row in read_csv(folder / "parameters.csv")}
        assert (values["map"], int(values["recordings"])) == ("grid", recordings)
        assert sum(name.startswith("weight_") for name in values) == 6

    table = np.genfromtxt(folder / "0.prediction.csv", delimiter=",", names=True)
    table = table[np.isfinite(table["pupil"])]
    assert table["luminance_part"] + table["contrast_part"] == pytest.approx(table["predicted"])
    rmse = np.sqrt(np.mean((table["pupil"] - table["predicted"]) ** 2)) / table["pupil"].std()
    bic = len(table) * np.log(rmse**2) + (5 + 6 + 1) * np.log(len(table))
    r = np.corrcoef(table["pupil"], table["predicted"])[0, 1]
    assert [float(values[name]) for name in ("r", "rmse", "bic")] == pytest.approx([r, rmse, bic], rel=1e-5)
    assert r > 0.7


def test_the_person_file_is_the_engines_fit_to_all_the_recordings(tmp_path):
    eyes = [write_recording(tmp_path / str(film), watched(film, whole_field=True)) for film in range(2)]
    run_command(fit, *sorted(tmp_path.glob("*.csv")), "--person", tmp_path / "anna.json")
    opened = [open_recording(eye, SETTINGS, light=str(eye).replace(".eye", ".light")) for eye in eyes]
    expected = fit_person(SETTINGS, [(each.format, each.eye_chunks(), each.lights()) for each in opened])
    assert Person.load(tmp_path / "anna.json") == expected.person


def test_a_fit_that_explains_nothing_does_not_replace_a_person_file(tmp_path):
    run, person = watched(0, whole_field=True), tmp_path / "anna.json"
    run_command(fit, write_recording(tmp_path / "good", run), "--person", person)
    good = person.read_bytes()
    lights = {
        "explains 0%": replace(run.light, cd_m2=10 / run.light.cd_m2),
        "never changes": Light(np.zeros(1), np.ones(1)),
    }
    for phrase, light in lights.items():
        with pytest.raises(LivepupilError, match=phrase):
            run_command(fit, write_recording(tmp_path / "bad", run, light), "--person", person)
    assert person.read_bytes() == good


def test_mistaken_arguments_are_refused(tmp_path):
    eye = write_recording(tmp_path / "a", watched(0, whole_field=True))
    mistakes = {
        "Say where the fit goes": [eye],
        "Name the person file with --person": [eye, "-o", tmp_path / "anna.json"],
        "a.light.csv": [eye, "--person", tmp_path / "a.light.csv"],
        "no Input/Eyetracking": [tmp_path],
        "given twice": [eye, eye, "-o", tmp_path / "out"],
        "2 times for 1 recordings": [eye, "--light", "x", "--light", "y", "-o", tmp_path / "out"],
        "no folder .*absent": [eye, "--light", "unread.csv", "--person", tmp_path / "absent/anna.json"],
        "no folder .*missing": [eye, "--light", "unread.csv", "-o", tmp_path / "missing/out"],
        "need a video": [eye, "--map", "grid", "-o", tmp_path / "out"],
    }
    for phrase, arguments in mistakes.items():
        with pytest.raises(LivepupilError, match=phrase):
            run_command(fit, *arguments)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.eye.csv", "a.light.csv"]


def test_a_person_file_that_a_daemon_holds_is_left_alone(tmp_path):
    eye, person = write_recording(tmp_path / "a", watched(0, whole_field=True)), tmp_path / "anna.json"
    with closing(PersonFile(person)):
        with pytest.raises(LivepupilError, match="daemon is using"):
            run_command(fit, eye, "--light", "unread.csv", "--person", person)
        with pytest.raises(LivepupilError, match="daemon is using"):
            fit_and_write(SETTINGS, [trial(0, whole_field=True)], person, None, None)
    assert not person.exists()
