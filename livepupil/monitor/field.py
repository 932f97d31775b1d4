"""Pictures of the light: the regions around the gaze with their weights, and a video frame with the gaze on it."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from livepupil.models.field import SUSTAINED_WEIGHTS
from livepupil.monitor import theme
from livepupil.monitor.series import GAZE
from livepupil.monitor.theme import em
from livepupil.signals import LIGHT_CHANNELS, REGIONS, RING_EDGES_DEG, WEDGES, Floats

_RADII = (np.array(RING_EDGES_DEG) / RING_EDGES_DEG[-1]) ** 0.7  # the centre is enlarged, as it matters most
_LOG_RANGE = (-0.7, 2.5)  # of cd/m², from black to white in the picture


class _Picture(QWidget):
    """Shows one row of LIGHT_CHANNELS."""

    def __init__(self) -> None:
        super().__init__()
        self.channels: Floats = np.full(len(LIGHT_CHANNELS), np.nan)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def show_light(self, channels: Floats) -> None:
        self.channels = channels
        self.update()

    def _paint_gaze(self, painter: QPainter, display: QRectF, radius: float) -> None:
        x, y = self.channels[GAZE]
        if 0 <= x <= 1 and 0 <= y <= 1:
            painter.setBrush(Qt.BrushStyle.NoBrush)
            for colour, width in ((theme.BACKGROUND, 0.6), (theme.SKY, 0.3)):
                painter.setPen(QPen(QColor(colour), width * radius))
                place = display.topLeft() + QPointF(x * display.width(), y * display.height())
                painter.drawEllipse(place, radius, radius)


class FieldView(_Picture):
    """Grey is a region's luminance and a dot's area its weight. A small screen beside them shows the gaze."""

    def paintEvent(self, event: QPaintEvent) -> None:
        radius = min(self.height(), self.width() - em(7.5)) / 2 - em(0.2)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._paint_key(painter, QRectF(self.width() - em(6.6), self.height() / 2 - em(5), em(6.4), em(3.6)))
            painter.translate((self.width() - em(7.5)) / 2, self.height() / 2)
            self._paint_regions(painter, radius)
            self._paint_weights(painter, radius)

    def _paint_regions(self, painter: QPainter, radius: float) -> None:
        greys = np.interp(np.log10(np.maximum(self.channels[:REGIONS], 1e-6)), _LOG_RANGE, (0, 255))
        painter.setPen(QPen(QColor(theme.LINE), 1))
        for region in reversed(range(REGIONS)):  # inner slices cover the tips of outer ones
            ring, wedge = divmod(region + WEDGES - 1, WEDGES)
            grey = greys[region]
            painter.setBrush(QColor(theme.PANEL) if np.isnan(grey) else QColor(*[int(grey)] * 3))
            reach = radius * _RADII[ring]
            disc, angle = QRectF(-reach, -reach, 2 * reach, 2 * reach), 16 * 360 // WEDGES
            if region:
                painter.drawPie(disc, wedge * angle, angle)
            else:
                painter.drawEllipse(disc)

    def _paint_weights(self, painter: QPainter, radius: float) -> None:
        painter.setPen(QPen(QColor(theme.BACKGROUND), 1))
        painter.setBrush(QColor(theme.ORANGE))
        for region, size in enumerate(0.06 * radius * np.sqrt(SUSTAINED_WEIGHTS / SUSTAINED_WEIGHTS.max())):
            ring, wedge = divmod(region + WEDGES - 1, WEDGES)
            distance = radius * _RADII[ring - 1 : ring + 1].mean() if region else 0
            place = distance * np.exp(-2j * np.pi * (wedge + 0.5) / WEDGES)
            painter.drawEllipse(QPointF(place.real, place.imag), size, size)

    def _paint_key(self, painter: QPainter, display: QRectF) -> None:
        painter.setPen(QPen(QColor(theme.MUTED), 1))
        painter.setBrush(QColor(theme.BACKGROUND))
        painter.drawRect(display)
        self._paint_gaze(painter, display, em(0.35))
        painter.setFont(theme.font(0.9))
        lines = (("○ gaze", theme.SKY), ("● weight", theme.ORANGE), ("■ luminance", theme.MUTED))
        for line, (text, colour) in enumerate((*lines, (f"out to {RING_EDGES_DEG[-1]:g}°", theme.MUTED)), start=1):
            painter.setPen(QColor(colour))
            painter.drawText(display.bottomLeft() + QPointF(0, em(1.5 * line)), text)


class FrameView(_Picture):
    """A picture of another shape than the display is letterboxed, as the gaze is measured on the display."""

    def __init__(self, aspect: float) -> None:
        super().__init__()
        self.image, self._aspect = QImage(), aspect

    def show_frame(self, rgb: np.ndarray | None) -> None:
        if rgb is None:
            self.image = QImage()
        else:
            height, width, _ = rgb.shape
            self.image = QImage(rgb.tobytes(), width, height, 3 * width, QImage.Format.Format_RGB888).copy()
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self.image.isNull():
                painter.setPen(QColor(theme.MUTED))
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, "No video at this time")
                return
            painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
            display = _fitted(QSizeF(self._aspect, 1), QRectF(self.rect()))
            painter.fillRect(display, Qt.GlobalColor.black)
            painter.drawImage(_fitted(QSizeF(self.image.size()), display), self.image)
            self._paint_gaze(painter, display, em(0.8))


def _fitted(shape: QSizeF, room: QRectF) -> QRectF:
    fitted = QRectF(QPointF(), shape.scaled(room.size(), Qt.AspectRatioMode.KeepAspectRatio))
    fitted.moveCenter(room.center())
    return fitted
