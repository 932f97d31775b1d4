"""The review window: a slider through a recording."""

import math
from pathlib import Path

import pyqtgraph as pg
from PySide6.QtCore import QBuffer, Qt
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QComboBox, QFileDialog, QMessageBox, QPushButton, QSlider
from rich.progress import Progress

from livepupil.atomic import write_atomically
from livepupil.errors import LivepupilError
from livepupil.monitor import theme
from livepupil.monitor.dashboard import Dashboard, bar
from livepupil.monitor.field import FrameView
from livepupil.monitor.indicators import shrinkable
from livepupil.monitor.past import Past, look_back
from livepupil.monitor.series import PLOT_RATE_HZ, row_at
from livepupil.monitor.stills import Stills
from livepupil.monitor.theme import em, label
from livepupil.signals import OUTPUT_COLUMNS, TIME
from livepupil.sources.files.recording import Recording
from livepupil.sources.files.replay import Replay

SPANS_S = {"10 seconds": 10.0, "30 seconds": 30.0, "3 minutes": 180.0, "Everything": math.inf}
_MAX_AGE_S = 0.25


class ReviewWindow(Dashboard):
    def __init__(self, path: Path, past: Past, stills: Stills | None) -> None:
        super().__init__("seconds from the first sample")
        self.setWindowTitle(f"{path.name} – livepupil review")
        self._path, self._past, self._stills = path, past, stills
        self._start_s = past.outputs[0, TIME]
        self._length_s = max(past.outputs[-1, TIME] - self._start_s, 1.0)
        self._cursors = [strip.addLine(x=0, pen=pg.mkPen(theme.TEXT, width=em(0.08))) for strip in self.traces.strips]
        self.traces.show_unit(past.unit)
        self.frame, self.readout = FrameView(past.aspect), shrinkable(label(size_em=1.1))
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setMaximum(math.ceil(self._length_s * PLOT_RATE_HZ))
        self.slider.setPageStep(5 * PLOT_RATE_HZ)
        self.slider.valueChanged.connect(self._show_moment)
        self.span = QComboBox()
        self.span.addItems(list(SPANS_S))
        self.span.setCurrentIndex(1)
        self.span.currentIndexChanged.connect(self._show_moment)
        self.save_button = QPushButton("Save plots…")
        self.save_button.clicked.connect(self._ask_where_to_save)
        heading = bar(self.readout, self.span, self.save_button, stretched=self.readout)
        self.arrange([heading], {"Video and gaze": self.frame} if stills else {}, self.slider)
        if stills:
            stills.fetched.connect(self.frame.show_frame)
        self.slider.setFocus()
        self._show_moment()

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._stills:
            self._stills.close()

    def _show_moment(self) -> None:
        past, since_s = self._past, self.slider.value() / PLOT_RATE_HZ
        time_s, span_s = self._start_s + since_s, min(SPANS_S[self.span.currentText()], self._length_s)
        left_s = min(max(since_s - span_s / 2, 0), self._length_s - span_s)
        self.traces.draw(past.outputs, past.light, past.events, self._start_s, (left_s, left_s + span_s))
        for cursor in self._cursors:
            cursor.setValue(since_s)
        for picture in (self.field, self.frame):
            picture.show_light(row_at(past.light, time_s, _MAX_AGE_S)[1:])
        if self._stills:
            self._stills.request(time_s)
        values = zip(OUTPUT_COLUMNS, (time_s, *row_at(past.outputs, time_s, _MAX_AGE_S)[1:]), strict=True)
        self.readout.setText("      ".join(f"{name} {value:.2f}".replace(" nan", " –") for name, value in values))

    def _ask_where_to_save(self) -> None:
        dialog = QFileDialog(self, "Save plots", str(self._path.with_suffix(".png")), "Pictures (*.png)")
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix("png")
        dialog.fileSelected.connect(self._save)
        dialog.open()

    def _save(self, name: str) -> None:
        picture = QBuffer()
        self.traces.grab().save(picture, "PNG")
        try:
            with write_atomically(Path(name)) as file:
                file.write(picture.data().data())
        except LivepupilError as error:
            message = QMessageBox(QMessageBox.Icon.Warning, "Not saved", str(error), parent=self)
            message.setTextFormat(Qt.TextFormat.PlainText)
            message.open()


def open_review(path: Path, source: Recording | Replay, video: Path | None) -> ReviewWindow:
    """Correct the recording, with a progress bar in the terminal."""
    with Progress(transient=True) as progress:
        task = progress.add_task("Correcting (the first run also compiles)", total=source.sample_count)
        past = look_back(source, lambda samples: progress.advance(task, samples))
    for note in source.notes:
        print(note)
    video_start_s = source.video_start_s if isinstance(source, Recording) else None
    return ReviewWindow(path, past, Stills(video, video_start_s) if video and video_start_s is not None else None)
