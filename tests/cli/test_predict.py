import av
import numpy as np
import pytest

from livepupil.cli.correct import correct
from livepupil.cli.predict import predict
from livepupil.errors import LivepupilError
from tests.analysis.simulated import run_command, watched, write_csv, write_recording
from tests.sources.light.videos import grey, write_video
from tests.support import assert_refused, livepupil


def predicted(tmp_path, *arguments):
    run_command(predict, *arguments, "-o", tmp_path / "out.csv")
    return np.genfromtxt(tmp_path / "out.csv", delimiter=",", names=True)


def test_a_video_that_brightens_constricts_after_a_latency_and_the_parts_add_up(tmp_path):
    table = predicted(tmp_path, write_video(tmp_path / "step.mp4", [grey(40)] * 50 + [grey(220)] * 550))
    assert table["time_s"] == pytest.approx(np.arange(len(table)) / 100)
    assert table["time_s"][-1] == pytest.approx(24, abs=0.15)
    assert np.ptp(table["predicted"][:210]) < 1e-3
    assert 8 > table["predicted"][0] > table["predicted"][-1] + 1 > 3
    assert table["luminance_part"] + table["contrast_part"] == pytest.approx(table["predicted"])
    assert table["contrast_part"][200:400].min() < -0.01
    assert table["contrast_part"][-1] == pytest.approx(0, abs=0.01)


def test_gaze_alone_changes_the_prediction_whether_planned_or_recorded(tmp_path):
    left_white = av.VideoFrame.from_ndarray(np.tile(np.uint8([255, 0]).repeat(32), (36, 1)), "gray")
    video = write_video(tmp_path / "still.mp4", [left_white] * 250)
    plan = write_csv(tmp_path / "plan.csv", ["time_s", "gaze_x", "gaze_y"], [[0, 0.85, 0.5], [5, 0.15, 0.5]])
    samples = [[t, 0.85 if t < 5 else 0.15, 0.5, 4 + np.sin(t)] for t in np.arange(1000) / 100]
    eye = write_csv(tmp_path / "eye.csv", ["time_s", "gaze_x", "gaze_y", "pupil_mm"], samples)

    ahead, planned, recorded = (
        predicted(tmp_path, video, *gaze)["predicted"][:990]
        for gaze in ([], ["--fixations", plan], ["--eye-file", eye])
    )
    assert np.ptp(ahead) < 0.01
    assert planned[490] > ahead[0] > planned[-1]
    assert recorded == pytest.approx(planned, abs=0.01)


def test_it_is_what_correct_predicts_before_it_has_learned(tmp_path):
    eye = write_recording(tmp_path / "a", watched(0, whole_field=True))
    table = predicted(tmp_path, tmp_path / "a.light.csv")
    run_command(correct, eye, "--light", tmp_path / "a.light.csv", "-o", tmp_path / "corrected.csv")
    live = np.genfromtxt(tmp_path / "corrected.csv", delimiter=",", names=True, skip_footer=1)[60:]
    assert np.corrcoef(np.interp(live["time_s"], table["time_s"], table["predicted"]), live["predicted"])[0, 1] > 0.95


def test_bad_input_is_refused_and_nothing_is_overwritten(tmp_path):
    output, broken = tmp_path / "out.csv", tmp_path / "broken.mp4"
    output.write_text("earlier")
    broken.write_text("not a video")
    assert_refused(livepupil("predict", broken, "-o", output), "broken.mp4")
    endless = write_csv(tmp_path / "light.csv", ["time_s", "luminance_cd_m2"], [[0, 1], [1e12, 2]])
    with pytest.raises(LivepupilError, match="limit"):
        run_command(predict, endless, "-o", output)
    with pytest.raises(LivepupilError, match="replace the input"):
        run_command(predict, endless, "-o", endless)
    light = write_csv(tmp_path / "short.csv", ["time_s", "luminance_cd_m2"], [[0, 1], [20, 2]])
    in_ms = write_csv(tmp_path / "plan.csv", ["time_s", "gaze_x", "gaze_y"], [[0, 0.5, 0.5], [15_000, 0.1, 0.5]])
    with pytest.raises(LivepupilError, match="one clock, in seconds"):
        run_command(predict, light, "--fixations", in_ms, "-o", output)
    centred = write_csv(tmp_path / "plan.csv", ["time_s", "gaze_x", "gaze_y"], [[0, -0.2, 0.1], [5, 0.3, -0.1]])
    with pytest.raises(LivepupilError, match="from the top left"):
        run_command(predict, light, "--fixations", centred, "-o", output)
    assert output.read_text() == "earlier"
