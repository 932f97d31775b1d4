"""The frame that the live and the review window share: the plots, a column of panels beside them, and bars."""

from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from livepupil.monitor.field import FieldView
from livepupil.monitor.theme import em, label, panel
from livepupil.monitor.traces import Traces


def bar(*widgets: QWidget, stretched: QWidget | None = None) -> QWidget:
    """Widgets side by side. Unless one is `stretched`, they share the width equally."""
    row = QWidget()
    layout = QHBoxLayout(row)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(em(0.5))
    for widget in widgets:
        layout.addWidget(widget, int(stretched in (None, widget)))
    return row


class Dashboard(QWidget):
    def __init__(self, time_label: str) -> None:
        super().__init__()
        self.resize(self.screen().availableSize() * 0.92)
        self.traces, self.field = Traces(time_label), FieldView()

    def arrange(self, above: list[QWidget], beside: dict[str, QWidget], below: QWidget) -> None:
        """`beside` holds titled panels, which go above the light around the gaze."""
        column = QVBoxLayout()
        for title, widget in {**beside, "Light around the gaze": self.field}.items():
            column.addWidget(panel(label(title, bold=True), widget), 1)
        middle = QHBoxLayout()
        middle.addWidget(panel(self.traces), 7)
        middle.addLayout(column, 3)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(*[em(0.7)] * 4)
        layout.setSpacing(em(0.5))
        for widget in above:
            layout.addWidget(widget)
        layout.addLayout(middle, 1)
        layout.addWidget(below)
