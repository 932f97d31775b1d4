from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest

from livepupil.analysis.evaluate.ladder import rungs
from livepupil.cli.evaluate import evaluate
from livepupil.errors import LivepupilError
from livepupil.signals import Light
from livepupil.simulation.behaviour import RandomArousal
from tests.analysis.simulated import SETTINGS, read_csv, run_command, watched, write_csv, write_recording, write_study
from tests.support import shared

MARKUP, FORMULA = "<script>alert(1)</script> $x^$ é", "=1+1"


class Report(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.addresses, self.text = [], [], ""
        self.feed(path.read_text(encoding="utf-8"))
        self.rows = read_csv(path.with_suffix(".figures.csv"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data

    def values(self, section, item, measure):
        wanted = [row for row in self.rows if (row["section"], row["item"], row["measure"]) == (section, item, measure)]
        return np.array([float(row["value"]) for row in wanted])


def evaluated(tmp_path, *arguments):
    run_command(evaluate, *arguments, "-o", tmp_path / "report.html")
    return Report(tmp_path / "report.html")


def test_a_study_gets_every_rung_and_a_self_contained_page_despite_a_bad_file(tmp_path):
    arguments = write_study(tmp_path, people=("p1", FORMULA))
    (tmp_path / "Input/Eyetracking/p3").mkdir()
    (tmp_path / "Input/Eyetracking/p3/0.csv").touch()
    with pytest.raises(LivepupilError, match="is empty"):
        evaluated(tmp_path, *arguments, "--fanourakis")
    report = Report(tmp_path / "report.html")

    for rung in rungs(SETTINGS):
        assert len(report.values("ladder", rung, "variance_removed")) == 2
    assert report.values("ladder", "As corrected", "variance_removed").min() > 0.5
    raw, published, corrected = (
        report.values("probe: luminance", signal, "median_ccc")
        for signal in ("Raw pupil", "Fanourakis & Chanel, dynamic", "Corrected pupil")
    )
    assert max(corrected, published) < raw
    before, after = (report.values("after light", "Brighter", name) for name in ("raw_percent", "corrected_percent"))
    assert before.min() < -10
    assert abs(after).max() < -before.min() / 2
    assert {row["person"] for row in report.rows} == {"", "p1", f"'{FORMULA}"}
    assert "is empty" in report.text
    assert "did not work" not in report.text
    assert len(report.addresses) >= 11
    assert all(address.startswith("data:image/png") for address in report.addresses)


def test_arousal_is_easier_to_tell_after_correction_and_users_text_stays_text(tmp_path):
    eyes = []
    for person in range(3):
        run = watched(person, person, seconds=180, whole_field=True)
        eyes.append(write_recording(tmp_path / f"p{person}", run))
        onsets_s = RandomArousal(101 * person).events.onsets_s(np.arange(17))
        marks = [[time_s, label] for time_s in onsets_s for label in (MARKUP, FORMULA)]
        write_csv(tmp_path / f"p{person}.markers.csv", ["time_s", "marker"], marks)
        rating = np.column_stack([run.eyes[:, 0], run.arousal_mm])[::6]
        write_csv(tmp_path / f"p{person}.rating.csv", ["time_s", "rating"], rating)

    report = evaluated(tmp_path, *eyes, "--marker-weight", f"{FORMULA}=2", "--marker-weight", "typo=1", "--hindsight")

    for target in ("probe: arousal indicator", "probe: detrended rating"):
        raw, corrected, light = (
            report.values(target, signal, "median_ccc") for signal in ("Raw pupil", "Corrected pupil", "Light alone")
        )
        assert corrected > max(raw, light) + 0.1
    assert report.values("after marker", f"'{FORMULA}", "corrected_percent").max() > 5
    before, after = (report.values("after light", "Brighter", name) for name in ("raw_percent", "corrected_percent"))
    assert abs(after).max() < -before.min() / 5
    assert "The correction worked" in report.text
    assert MARKUP in report.text
    assert "script" not in report.tags
    assert "The weight of typo, because no marker" in report.text
    assert "Regional weights, Gaze-contingent, Polar map, because regions need a video" in report.text


def test_the_verdict_owns_up_to_the_wrong_light_and_to_no_light(tmp_path):
    run = watched(0, seconds=120, whole_field=True)
    wrong = write_recording(tmp_path / "wrong", run, replace(run.light, cd_m2=run.light.cd_m2[::-1]))
    assert "did not work on these data" in evaluated(tmp_path, wrong).text
    constant = write_recording(tmp_path / "constant", run, Light(np.zeros(1), np.ones(1)))
    assert "nothing to correct" in evaluated(tmp_path, constant, "--fanourakis").text


def test_a_short_recording_is_reported_with_the_reasons_for_what_is_missing(tmp_path):
    report = evaluated(tmp_path, write_recording(tmp_path / "short", watched(0, seconds=18, whole_field=True)))
    assert "too few data" in report.text
    assert "Pamplona, Combined, because a lone recording needs 20 s" in report.text


def test_no_report_is_written_over_an_input_or_without_a_readable_recording(tmp_path):
    eye = write_recording(tmp_path / "a", watched(0, whole_field=True))
    with pytest.raises(LivepupilError, match="replace the input"):
        run_command(evaluate, eye, "-o", tmp_path / "a.light.csv")
    with pytest.raises(LivepupilError, match=r"not the name of a \.html file"):
        run_command(evaluate, "-o", tmp_path / "other.eye.csv", eye)
    with pytest.raises(LivepupilError, match="marker"):
        evaluated(tmp_path, eye, "--markers", eye)
    assert not (tmp_path / "report.html").exists()


def test_a_real_labrecorder_file_needs_no_other_option(tmp_path):
    report = evaluated(tmp_path, shared("files/labrecorder_tobii_layout.xdf"))
    assert report.values("ladder", "As corrected", "variance_removed") > 0.7
