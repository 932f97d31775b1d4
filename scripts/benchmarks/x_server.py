"""A screen to capture."""

import os
import subprocess


class XServer:
    """Xvfb, named by DISPLAY while it runs. Started again, it takes the same display."""

    def __init__(self, size: str = "1920x1080") -> None:
        self._options = ["-displayfd", "1", "-screen", "0", f"{size}x24", "-nolisten", "tcp", "-noreset"]
        self._display: list[str] = []

    def __enter__(self) -> "XServer":
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self) -> None:
        command = ["Xvfb", *self._display, *self._options]
        self._process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        self._display = [f":{self._process.stdout.readline().strip()}"]
        os.environ["DISPLAY"] = self._display[0]
        for wayland_sign in ("WAYLAND_DISPLAY", "XDG_SESSION_TYPE"):
            os.environ.pop(wayland_sign, None)

    def stop(self) -> None:
        self._process.terminate()
        self._process.communicate()
