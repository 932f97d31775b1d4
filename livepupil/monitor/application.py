"""Start Qt, and run a window until it is closed."""

import os
import signal
import sys

from PySide6.QtCore import QMessageLogContext, QTimer, QtMsgType, qInstallMessageHandler
from PySide6.QtWidgets import QApplication, QWidget

from livepupil.monitor.theme import apply_theme

NO_WINDOW = (
    "livepupil: There is no display to open a window on, or Qt cannot use it. Run this from a desktop; "
    "on Linux, check DISPLAY and install libxcb-cursor0."
)


def start_qt() -> None:
    if QApplication.instance():
        return
    previous = qInstallMessageHandler(_exit_instead_of_aborting)
    application = QApplication(["livepupil"])
    qInstallMessageHandler(previous)
    apply_theme(application)


def _exit_instead_of_aborting(kind: QtMsgType, _: QMessageLogContext, message: str) -> None:
    """No exception can pass through Qt. The warnings before its fatal message name the cause."""
    is_fatal = kind == QtMsgType.QtFatalMsg
    print(NO_WINDOW if is_fatal else message, file=sys.stderr, flush=True)
    if is_fatal:
        os._exit(1)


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
