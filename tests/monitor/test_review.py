import numpy as np
import pytest
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QFileDialog, QMessageBox

from livepupil.monitor import theme
from livepupil.monitor.past import look_back
from livepupil.monitor.review import open_review
from livepupil.monitor.series import PLOT_RATE_HZ
from livepupil.monitor.stills import still_at
from livepupil.outputs.table import write_table
from livepupil.settings import Settings
from livepupil.signals import CORRECTED, PREDICTED, TIME
from livepupil.sources.files.recording import open_recording
from tests.daemon.harness import Daemon, EyeSender, LightSender
from tests.monitor.looking import click, pixels_of, until
from tests.sources.light.videos import grey, write_video
from tests.support import assert_refused, livepupil


@pytest.fixture
def window(shown, tmp_path):
    """Twelve seconds from time 100. The video starts a second late, and turns from dark to bright at 106."""
    video = write_video(tmp_path / "game.mp4", [grey(30)] * 125 + [grey(220)] * 125)
    time_s = 100 + np.arange(1440) / 120
    columns = np.broadcast_arrays(time_s, 0.25, 0.75, 4 + 0.2 * np.sin(time_s))
    write_table(eyes := tmp_path / "eyes.csv", ["time_s", "gaze_x", "gaze_y", "pupil_mm"], [np.column_stack(columns)])
    return shown(open_review(eyes, open_recording(eyes, Settings(), video, video_start="101"), video))


def slide_to(window, since_s, code):
    window.slider.setValue(round(since_s * PLOT_RATE_HZ))
    until(lambda: not window.frame.image.isNull() and abs(window.frame.image.pixelColor(9, 9).red() - code) < 5)
    return window.field.channels[0], float(window.readout.text().split()[1 + 2 * PREDICTED])


def test_the_slider_moves_frame_light_and_pupil_together(window):
    (dark_cd_m2, dark_mm), (bright_cd_m2, bright_mm) = slide_to(window, 5.9, 30), slide_to(window, 8, 220)
    assert bright_cd_m2 > 20 * dark_cd_m2
    assert bright_mm < dark_mm - 0.3
    assert window.readout.text().startswith("time_s 108.00")
    assert window.frame.channels[-2:] == pytest.approx([0.25, 0.75], abs=0.01)
    assert pixels_of(theme.SKY, window.frame) > 30
    window.slider.setValue(0)
    until(lambda: window.frame.image.isNull())


def test_the_plots_are_saved_or_the_failure_is_told(window, tmp_path):
    click(window.save_button)
    dialog = window.findChild(QFileDialog)
    dialog.selectFile(str(tmp_path / "eyes.png"))
    dialog.accept()
    assert QImage(str(tmp_path / "eyes.png")).size() == window.traces.size()
    dialog.fileSelected.emit(str(tmp_path / "absent" / "plots.png"))
    assert "Cannot write" in window.findChild(QMessageBox).text()


@pytest.mark.parametrize("name", ["video.mp4", "video.mkv", "video.ts"])
def test_a_still_is_the_frame_that_was_showing(tmp_path, name):
    ticks = [50, 51, 60, 61, 62, 100, 101]
    video = write_video(tmp_path / name, [grey(30 * n) for n in range(7)], ticks=ticks, gop_size=3)
    for since_s, number in [(0, 0), (0.39, 1), (0.4, 2), (1.9, 4), (2.05, 6)]:
        assert still_at(video, since_s).mean() == pytest.approx(30 * number, abs=4)
    assert still_at(video, -0.1) is None
    assert still_at(video, 4) is None


def test_a_daemons_recording_shows_what_was_published_live(tmp_path):
    path = tmp_path / "session.xdf"
    with (
        EyeSender() as eye,
        LightSender() as light,
        Daemon("--eye", eye.name, "--light", f"lsl:{light.name}", "--record", path) as daemon,
    ):
        daemon.send("boss")
        live = daemon.wait_for_samples(200, daemon.wait_for_event("marker").time_s)
        daemon.stop()
    past = look_back(open_recording(path, Settings()), lambda samples: None)
    both = past.outputs[np.isin(past.outputs[:, TIME], live[:, TIME])]
    assert len(both) > 30
    np.testing.assert_allclose(both[:, CORRECTED], live[np.isin(live[:, TIME], both[:, TIME]), CORRECTED], atol=1e-6)
    assert {"text": "boss"} in [event.details for event in past.events]
    assert 39 < np.nanmedian(past.light[:, 1]) < 61


def test_file_options_without_a_file_are_refused():
    assert_refused(livepupil("monitor", "--video", "game.mp4"), "Give a FILE")
