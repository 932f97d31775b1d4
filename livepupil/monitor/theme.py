"""Colours and sizes. The hues are Okabe and Ito's, which stay distinct in every kind of colour blindness."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QPalette
from PySide6.QtWidgets import QApplication, QFrame, QLabel, QVBoxLayout, QWidget

BACKGROUND, PANEL, LINE, MUTED, TEXT = "#101318", "#1a1f27", "#333b48", "#9aa5b5", "#eef1f5"
SKY, ORANGE, GREEN, YELLOW, PINK, VERMILION = "#56b4e9", "#e69f00", "#2bc49a", "#f0e442", "#e08fbc", "#f0691e"
SMALLEST_EM = 13


def em(times: float = 1.0) -> int:
    """Pixels, in multiples of the text's height: every size follows the screen's."""
    return round(times * QApplication.font().pixelSize())


def font(size_em: float = 1.0, bold: bool = False) -> QFont:
    sized = QApplication.font()
    sized.setPixelSize(em(size_em))
    sized.setBold(bold)
    return sized


def label(text: str = "", size_em: float = 1.0, colour: str = TEXT, bold: bool = False) -> QLabel:
    """A label that never takes its text for HTML."""
    widget = QLabel(text)
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setFont(font(size_em, bold))
    widget.setStyleSheet(f"color: {colour}")
    return widget


def panel(*contents: QWidget) -> QFrame:
    frame = QFrame()
    frame.setObjectName("panel")
    layout = QVBoxLayout(frame)
    layout.setContentsMargins(em(0.6), em(0.4), em(0.6), em(0.4))
    layout.setSpacing(em(0.1))
    for widget in contents:
        layout.addWidget(widget)
    return frame


def apply_theme(application: QApplication) -> None:
    sized = application.font()
    sized.setPixelSize(max(SMALLEST_EM, application.primaryScreen().size().height() // 68))
    application.setFont(sized)
    application.setStyle("Fusion")
    application.setPalette(QPalette(QColor(PANEL), QColor(BACKGROUND)))
    application.setStyleSheet(f"""
        #panel {{ background: {PANEL}; border-radius: {em(0.45)}px; }}
        QPushButton, QLineEdit {{
            background: {PANEL}; border: 1px solid {LINE}; border-radius: {em(0.35)}px;
            padding: {em(0.4)}px {em(0.8)}px;
        }}
        QPushButton:hover, QPushButton:focus, QLineEdit:focus {{ border-color: {SKY}; }}
        QPushButton:pressed {{ background: {LINE}; }}
        QPushButton:disabled, QLineEdit:disabled {{ color: #6f7a8b; placeholder-text-color: {MUTED}; }}
        QComboBox {{ min-height: {em(2.2)}px; }}
        QSlider {{ min-height: {em(1.6)}px; }}
        QSlider::groove {{ background: {LINE}; height: {em(0.4)}px; border-radius: {em(0.2)}px; }}
        QSlider::sub-page {{ background: {SKY}; border-radius: {em(0.2)}px; }}
        QSlider::handle {{ background: {TEXT}; width: {em()}px; margin: -{em(0.4)}px 0; border-radius: {em(0.4)}px; }}
    """)
