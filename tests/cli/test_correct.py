import numpy as np
import pytest
import typer
from typer.testing import CliRunner

from livepupil.cli.correct import correct
from livepupil.errors import LivepupilError
from livepupil.pipeline.pipeline import Pipeline
from livepupil.settings import Settings
from livepupil.signals import OUTPUT_COLUMNS, PUPIL_LEFT, TIME, Light
from livepupil.simulation.participant import EYE_FORMAT, Participant
from tests.sources.files.made_files import write, write_eyes, write_light, write_rows
from tests.support import assert_refused, livepupil, shared


def run_here(*arguments):
    app = typer.Typer()
    app.command()(correct)
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def read(path):
    return np.genfromtxt(path, delimiter=",", names=True)


@pytest.mark.parametrize("options", [[], ["--hindsight"]])
def test_the_light_response_is_removed_and_each_sample_keeps_its_time(tmp_path, options):
    light = Light(np.arange(0.0, 60, 4), np.resize(np.float32([3, 150, 20, 80]), 15))
    eyes = Participant(1, 60, arousal=np.zeros_like).watch(light, 60).eyes
    source = write_rows(tmp_path / "eye.csv", ("time_s", "pupil_mm"), eyes[:, [TIME, PUPIL_LEFT]])
    table = write_light(tmp_path / "light.csv", *zip(light.time_s, light.cd_m2, strict=True))
    run_here(source, "--light", table, "-o", tmp_path / "out.csv", *options)
    out = read(tmp_path / "out.csv")
    assert out.dtype.names == OUTPUT_COLUMNS
    assert np.array_equal(out["time_s"], eyes[:, TIME])
    late = out[out["time_s"] > 20]
    assert np.nanstd(late["corrected"]) < 0.5 * np.nanstd(late["pupil"])


def test_with_no_light_the_command_says_that_nothing_was_corrected(tmp_path):
    result = livepupil("correct", write_eyes(tmp_path / "eye.csv"), "--light", "none", "-o", tmp_path / "out.csv")
    assert result.returncode == 0
    assert "nothing was corrected" in result.stderr
    out = read(tmp_path / "out.csv")
    assert np.isfinite(out["pupil"]).mean() > 0.9
    np.testing.assert_allclose(out["corrected"], out["pupil"])


def test_a_failure_gives_a_message_and_touches_no_file(tmp_path):
    eyes, output = write_eyes(tmp_path / "eye.csv"), write(tmp_path / "out.csv", "earlier")
    video = write(tmp_path / "film.mp4", "no film")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert_refused(livepupil("correct", eyes, "--video", video, "-o", output), "Cannot read the video")
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_the_output_never_replaces_an_input_and_the_person_file_is_only_read(tmp_path):
    eyes, light = write_eyes(tmp_path / "eye.csv"), write_light(tmp_path / "light.csv", (0, 10))
    config, person = write(tmp_path / "lab.toml", "white = 100"), tmp_path / "person.json"
    arguments = [eyes, "--light", light, "--config", config, "--person", person, "-o"]
    with pytest.raises(LivepupilError, match="no person file"):
        run_here(*arguments, tmp_path / "out.csv")
    Pipeline(Settings(), EYE_FORMAT).person().save(person)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for path in before:
        with pytest.raises(LivepupilError, match="would replace the input"):
            run_here(*arguments, path)
    assert run_here(*arguments, tmp_path / "out.csv").exit_code == 0
    assert {path: path.read_bytes() for path in before} == before


def test_a_labrecorder_file_needs_no_other_option(tmp_path):
    run_here(shared("files/labrecorder_tobii_layout.xdf"), "-o", tmp_path / "out.csv")
    late = read(tmp_path / "out.csv")[2400:]
    assert len(late) == 2400
    assert np.nanvar(late["corrected"]) < 0.5 * np.nanvar(late["pupil"])
