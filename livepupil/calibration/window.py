"""The full-screen window that the participant watches."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QKeyEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QApplication, QWidget

from livepupil.calibration.slides import SLIDES, Slide
from livepupil.errors import LivepupilError
from livepupil.monitor.theme import em, font

INSTRUCTIONS = "Keep your eyes on the cross while the screen changes brightness.\nBlink as usual. Esc stops."


class SlideWindow(QWidget):
    def __init__(self, screen: int) -> None:
        super().__init__()
        screens = QApplication.screens()
        if screen > len(screens):
            raise LivepupilError(f"There is no screen {screen}. Choose --screen from 1 to {len(screens)}.")
        self._slide = SLIDES[0]
        self.setWindowTitle("livepupil calibration")
        self.setCursor(Qt.CursorShape.BlankCursor)
        self.setGeometry(screens[screen - 1].geometry())

    def show_slide(self, slide: Slide) -> None:
        """Returns once it is drawn."""
        self._slide = slide
        self.repaint()
        QApplication.processEvents()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.close()

    def paintEvent(self, event: QPaintEvent) -> None:
        pixels, centre = self._slide.bgra(), QRectF(self.rect()).center()
        rows, columns, _ = pixels.shape
        with QPainter(self) as painter:
            painter.drawImage(self.rect(), QImage(pixels.data, columns, rows, QImage.Format.Format_RGB32))
            for grey, width in ((0, em(0.35)), (150, em(0.12))):  # outlined, so that it shows on any grey
                painter.setPen(QPen(QColor(grey, grey, grey), width))
                for arm in (QPointF(em(0.7), 0), QPointF(0, em(0.7))):
                    painter.drawLine(centre - arm, centre + arm)
            if self._slide is SLIDES[0]:
                painter.setFont(font(1.5))
                painter.drawText(self.rect().translated(0, em(5)), Qt.AlignmentFlag.AlignCenter, INSTRUCTIONS)
