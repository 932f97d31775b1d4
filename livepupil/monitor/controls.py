"""The buttons for the daemon's commands, and the marker box."""

from collections.abc import Callable

from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QMessageBox, QPushButton, QWidget

from livepupil.monitor import theme
from livepupil.monitor.theme import em, label

GROUPS = {
    "Baseline": {"Start": "baseline_start", "Stop": "baseline_stop", "Reset": "baseline_reset"},
    "Model": {"Freeze": "model_freeze", "Learn": "model_learn", "New person…": "new_person"},
}


class Controls(QWidget):
    def __init__(self, send: Callable[[str], None]) -> None:
        super().__init__()
        self._send = send
        self.buttons: dict[str, QPushButton] = {}
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(em(0.4))
        for title, commands in GROUPS.items():
            layout.addWidget(label(title, colour=theme.MUTED))
            for caption, command in commands.items():
                button = self.buttons[command] = QPushButton(caption)
                button.clicked.connect(lambda _, command=command: self._command(command))
                layout.addWidget(button)
            layout.addSpacing(em())
        self.marker = QLineEdit()
        self.marker.returnPressed.connect(self._mark)
        self.buttons["marker"] = QPushButton("Add marker")
        self.buttons["marker"].clicked.connect(self._mark)
        layout.addWidget(self.marker, 1)
        layout.addWidget(self.buttons["marker"])
        question = "Start afresh for a new person? The model and the baseline are reset."
        answers = QMessageBox.StandardButton.Ok | QMessageBox.StandardButton.Cancel
        self.confirmation = QMessageBox(QMessageBox.Icon.NoIcon, "New person", question, answers, self)
        self.confirmation.accepted.connect(lambda: send("new_person"))

    def allow(self, heard: bool, has_namesake: bool) -> None:
        self.setEnabled(heard and not has_namesake)
        hint = "To send commands, give each daemon its own --name" if has_namesake else "Marker text"
        self.marker.setPlaceholderText(hint)

    def _command(self, command: str) -> None:
        if command == "new_person":
            self.confirmation.open()
        else:
            self._send(command)

    def _mark(self) -> None:
        self._send(self.marker.text() or "marker")
        self.marker.selectAll()
