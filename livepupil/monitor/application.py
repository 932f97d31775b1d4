"""Start Qt, and run a window until it is closed."""

import os
import signal
import sys

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QWidget

from livepupil.errors import LivepupilError
from livepupil.monitor.theme import apply_theme


def start_qt() -> None:
    if QApplication.instance():
        return
    # With no display Qt aborts the process, so the question must be asked first.
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        raise LivepupilError("There is no display to open a window on. Run this from a desktop, or set DISPLAY.")
    apply_theme(QApplication(["livepupil"]))


def run_until_closed(window: QWidget) -> None:
    """Ctrl-C closes the window too."""
    previous = signal.signal(signal.SIGINT, lambda *_: QApplication.closeAllWindows())
    heartbeat = QTimer(window)  # Python runs signal handlers only when Qt calls into it
    heartbeat.timeout.connect(lambda: None)
    heartbeat.start(200)
    window.show()
    try:
        QApplication.exec()
    finally:
        signal.signal(signal.SIGINT, previous)
