"""The stacked plots of light, pupil and arousal."""

from collections.abc import Iterable, Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from livepupil.models.field import SUSTAINED_WEIGHTS
from livepupil.monitor import theme
from livepupil.monitor.series import PLOT_RATE_HZ, between, thinned
from livepupil.monitor.theme import em
from livepupil.signals import AROUSAL, CORRECTED, PREDICTED, PUPIL, QUALITY, REGIONS, TIME, Event, Floats

MAX_POINTS = 1500
LONGEST_JOIN_S = 0.25


class Strip(pg.PlotItem):
    """One plot. Its title is also its legend."""

    def __init__(self, title: str, colours: dict[str, str], least_span: float) -> None:
        super().__init__(enableMenu=False)
        self._title, self._colours, self._least_span = title, colours, least_span
        self._lines = [
            pg.PlotCurveItem(pen=pg.mkPen(colour, width=em(0.14)), antialias=True) for colour in colours.values()
        ]
        for curve in self._lines:
            curve.setSegmentedLineMode("on")  # thick lines are several times slower as one path
            self.addItem(curve)
        self.setMouseEnabled(False, False)
        self.hideButtons()
        self.setYRange(0, 1)
        for side in ("left", "bottom"):
            axis = self.getAxis(side)
            axis.setPen(theme.LINE)
            axis.setTextPen(theme.MUTED)
            axis.setStyle(tickFont=theme.font(0.9), tickLength=em(0.25), maxTickLevel=0)
        self.getAxis("left").setWidth(em(3.4))
        self.getAxis("left").setTickDensity(0.6 * theme.SMALLEST_EM / em())
        self.getAxis("bottom").setStyle(showValues=False)
        self.show_unit("")

    def show_unit(self, unit: str) -> None:
        keys = "".join(
            f'&nbsp;&nbsp;&nbsp;<span style="color:{c}">▬ {name}</span>' for name, c in self._colours.items() if name
        )
        title = f'<b>{self._title}</b> <span style="color:{theme.MUTED}">{unit}</span>{keys}'
        self.setTitle(title, color=theme.TEXT, size=f"{em()}px", justify="left")
        self.titleLabel.setMaximumHeight(em(1.9))
        self.layout.setRowFixedHeight(0, em(1.9))

    def draw(self, time_s: Floats, columns: Sequence[Floats], longest_join_s: float) -> None:
        joins = np.diff(time_s, append=np.inf) < longest_join_s
        for curve, values in zip(self._lines, columns, strict=True):
            known = np.isfinite(values)
            curve.setData(time_s, np.where(known, values, 0), connect=joins & known & np.roll(known, -1))
        self._frame(np.concatenate(columns))

    def _frame(self, values: Floats) -> None:
        """Move the axis only when the traces outgrow it or shrink well inside it: a still axis is easier to read."""
        values = values[np.isfinite(values)]
        if not len(values):
            return
        low, high = values.min(), values.max()
        span = max(high - low, self._least_span)
        bottom, top = self.viewRange()[1]
        if low < bottom or high > top or top - bottom > 2 * span:
            self.setYRange((low + high) / 2 - 0.65 * span, (low + high) / 2 + 0.65 * span, padding=0)


class EventMarks(pg.GraphicsObject):
    """A triangle at each dilation, and a named line at any other event."""

    def __init__(self, strip: Strip) -> None:
        super().__init__()
        self._area = strip.getViewBox()
        self.setParentItem(self._area)
        self.marks: list[tuple[float, Event]] = []

    def boundingRect(self) -> QRectF:
        return self._area.rect()

    def paint(self, painter: QPainter, *_: object) -> None:
        height, taken_to = self._area.height(), [-np.inf] * 3
        painter.setFont(theme.font(0.9))
        for across, event in self.marks:
            x = across * self._area.width()
            if event.name == "dilation":
                painter.setPen(pg.mkPen(theme.YELLOW))
                painter.drawText(QPointF(x - em(0.35), height - em(0.2)), "▲")
                continue
            painter.setPen(pg.mkPen(theme.MUTED, style=Qt.PenStyle.DashLine))
            painter.drawLine(QPointF(x, em(1.3) * sum(end > x for end in taken_to)), QPointF(x, height))
            caption = describe(event)[:40]
            if free := [line for line, end in enumerate(taken_to) if end < x]:
                box = QRectF(x, em(1.3) * free[0], painter.fontMetrics().horizontalAdvance(caption) + em(0.7), em(1.2))
                painter.fillRect(box, pg.mkColor(theme.LINE))
                painter.setPen(pg.mkPen(theme.TEXT))
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, caption)
                taken_to[free[0]] = box.right()


def describe(event: Event) -> str:
    return str(event.details.get("text", "")) if event.name == "marker" else event.name.replace("_", " ")


class Traces(pg.GraphicsLayoutWidget):
    def __init__(self, time_label: str) -> None:
        super().__init__()
        self.setBackground(theme.PANEL)
        self.ci.setContentsMargins(0, 0, em(0.3), 0)
        self.light = Strip("Light at the eye", {"": theme.MUTED}, least_span=1.6)
        self.pupil = Strip("Pupil", {"measured": theme.SKY, "predicted from light": theme.ORANGE}, least_span=0.5)
        self.corrected = Strip("Corrected pupil", {"": theme.GREEN}, least_span=0.5)
        self.arousal = Strip("Arousal", {"": theme.PINK}, least_span=4)
        self.strips = (self.light, self.pupil, self.corrected, self.arousal)
        for row, (strip, height) in enumerate(zip(self.strips, (4, 8, 5, 8), strict=True)):
            self.addItem(strip, row, 0)
            self.ci.layout.setRowStretchFactor(row, height)
        self.light.show_unit("cd/m²")
        ticks_cd_m2 = np.outer(10.0 ** np.arange(-3, 5), [1, 3]).T
        self.light.getAxis("left").setTicks([[(np.log10(tick), f"{tick:g}") for tick in row] for row in ticks_cd_m2])
        self.arousal.show_unit(
            f'SD from baseline&nbsp;&nbsp;&nbsp;<span style="color:{theme.YELLOW}">▲ dilation</span>'
        )
        self.arousal.addLine(y=0, pen=pg.mkPen(theme.LINE)).setZValue(-1)
        time_axis = self.arousal.getAxis("bottom")
        time_axis.setStyle(showValues=True)
        time_axis.setTickDensity(1.1 * theme.SMALLEST_EM / em())
        time_axis.enableAutoSIPrefix(False)
        time_axis.setLabel(time_label, color=theme.MUTED)
        self.events = EventMarks(self.arousal)
        self._unit: str | None = None

    def show_unit(self, unit: str | None) -> None:
        if unit != self._unit:
            self._unit = unit
            for strip in (self.pupil, self.corrected):
                strip.show_unit({"mm": "mm", "au": "arbitrary units"}.get(unit or "", ""))

    def draw(
        self, outputs: Floats, light: Floats, events: Iterable[Event], zero_s: float, span_s: tuple[float, float]
    ) -> None:
        """Show `span_s`, counted from the time `zero_s`. Rows of `light` are a time and LIGHT_CHANNELS."""
        (start_s, end_s), length_s = (zero_s + edge_s for edge_s in span_s), span_s[1] - span_s[0]
        rate_hz = min(PLOT_RATE_HZ, MAX_POINTS / length_s)
        outputs, light = (thinned(between(rows, start_s, end_s), rate_hz) for rows in (outputs, light))
        outputs[np.ix_(outputs[:, QUALITY] == 0, [CORRECTED, AROUSAL])] = np.nan  # they must not be used
        join_s = LONGEST_JOIN_S + 1 / rate_hz
        level = np.log10(np.maximum(light[:, 1 : 1 + REGIONS] @ SUSTAINED_WEIGHTS, 1e-3))
        self.light.draw(light[:, TIME] - zero_s, [level], join_s)
        for strip, columns in zip(self.strips[1:], ([PUPIL, PREDICTED], [CORRECTED], [AROUSAL]), strict=True):
            strip.draw(outputs[:, TIME] - zero_s, list(outputs[:, columns].T), join_s)
        for strip in self.strips:
            strip.setXRange(*span_s, padding=0)
        shown = [((event.time_s - start_s) / length_s, event) for event in events if start_s <= event.time_s <= end_s]
        self.events.marks = sorted(shown, key=lambda mark: mark[0])
        self.events.update()
