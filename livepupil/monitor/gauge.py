"""The large dial that shows the feedback level."""

import math

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from livepupil.monitor import theme
from livepupil.monitor.theme import em

START_DEG, SWEEP_DEG = 210, -240


class Gauge(QWidget):
    """`level` fills the arc, and `arousal` is the number inside. A value of no quality is not shown."""

    def __init__(self) -> None:
        super().__init__()
        self.level = self.arousal = math.nan
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def show_values(self, level: float, arousal: float, quality: float) -> None:
        self.level, self.arousal = (level, arousal) if quality > 0 else (math.nan, math.nan)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        size = min(self.width() / 1.2, self.height() / 1.0)
        dial = QRectF((self.width() - size) / 2, (self.height() - 0.85 * size) / 2, size, size)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for colour, share in ((theme.LINE, 1.0), (theme.PINK, self.level)):
                if share > 0:
                    painter.setPen(QPen(QColor(colour), 0.1 * size, c=Qt.PenCapStyle.RoundCap))
                    painter.drawArc(dial, 16 * START_DEG, round(16 * SWEEP_DEG * min(share, 1)))
            number = f"{self.arousal:+.1f}".replace("-", "−") if math.isfinite(self.arousal) else "–"
            for text, x, y, height, colour in (
                (number, 0, -0.06, 0.24, theme.TEXT),
                ("SD from baseline", 0, 0.13, 0.065, theme.MUTED),
                ("calm", -0.42, 0.37, 0.065, theme.MUTED),
                ("aroused", 0.42, 0.37, 0.065, theme.MUTED),
            ):
                painter.setPen(QColor(colour))
                painter.setFont(theme.font(max(height * size / em(), 0.8), bold=text is number))
                painter.drawText(dial.translated(x * size, y * size), Qt.AlignmentFlag.AlignCenter, text)
