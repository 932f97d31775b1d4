"""Use a real window as a person does."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.support import wait_until


def until(condition, timeout_s=30):
    return wait_until(lambda: QApplication.processEvents() or condition(), timeout_s)


def click(button):
    until(button.isEnabled)
    QTest.mouseClick(button, Qt.MouseButton.LeftButton)


def pixels_of(colour, widget):
    image = widget.grab().toImage()
    return np.count_nonzero(np.frombuffer(image.constBits(), np.uint32) == QColor(colour).rgb())
