"""The banner and the tiles. A grade shows as a sign as well as a colour."""

from PySide6.QtWidgets import QFrame, QHBoxLayout, QLabel, QSizePolicy

from livepupil.monitor import theme
from livepupil.monitor.health import UNKNOWN, Finding, Grade
from livepupil.monitor.theme import em, label, panel

LOOKS = {
    Grade.NEUTRAL: ("", theme.MUTED),
    Grade.GOOD: ("✔ ", theme.GREEN),
    Grade.CAUTION: ("▲ ", theme.YELLOW),
    Grade.BAD: ("✖ ", theme.VERMILION),
}


def shrinkable(widget: QLabel) -> QLabel:
    """Long text must not widen the window."""
    widget.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    return widget


class Tile:
    def __init__(self, title: str) -> None:
        self.finding = UNKNOWN
        self._value = shrinkable(label(UNKNOWN.value, 1.3, theme.MUTED, bold=True))
        self.widget = panel(label(title, 0.9, theme.MUTED), self._value)

    def show_finding(self, finding: Finding) -> None:
        sign, colour = LOOKS[finding.grade]
        if finding.grade != self.finding.grade:
            self._value.setStyleSheet(f"color: {colour}")
        self._value.setText(sign + finding.value)
        self.finding = finding


class Banner(QFrame):
    """Dark while all is well, and filled with colour when it is not."""

    def __init__(self) -> None:
        super().__init__()
        self.finding = UNKNOWN
        self._headline, self._advice = label("", 1.5, bold=True), shrinkable(label())
        self._advice.setWordWrap(True)
        self.setFixedHeight(em(3.4))
        layout = QHBoxLayout(self)
        layout.setContentsMargins(em(0.9), 0, em(0.9), 0)
        layout.setSpacing(em())
        layout.addWidget(self._headline)
        layout.addWidget(self._advice, 1)

    def show_finding(self, finding: Finding) -> None:
        sign, colour = LOOKS[finding.grade]
        if finding.grade != self.finding.grade:
            fill, ink = (colour, theme.BACKGROUND) if finding.grade > Grade.GOOD else (theme.PANEL, colour)
            self.setStyleSheet(f"QFrame {{ background: {fill}; border-radius: {em(0.45)}px; }}")
            for text in (self._headline, self._advice):
                text.setStyleSheet(f"color: {ink}; background: transparent")
        self._headline.setText(sign + finding.value)
        self._advice.setText(finding.advice)
        self.finding = finding
