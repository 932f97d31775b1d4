"""The status line. It is printed from a thread of its own, as selecting text in a Windows console blocks output."""

import math
import queue
import shutil
import sys
import threading
from contextlib import suppress

from livepupil.daemon.health import WINDOW_S
from livepupil.outputs.streams import Health
from livepupil.signals import Event

_LOG_INTERVAL_S = 60.0
_SETTLING_S = WINDOW_S + 0.5  # after a change, the rates are true again
_MOST_WAITING = 200


class StatusLine:
    """On a terminal, one line rewritten in place, below the notices. In a log, a line after each change or minute."""

    def __init__(self) -> None:
        self._on_terminal = sys.stderr is not None and sys.stderr.isatty()
        self._log_due_s = -math.inf
        self._width = 0
        self._waiting: queue.Queue[str | None] = queue.Queue(_MOST_WAITING)
        self._printer = threading.Thread(target=self._print_until_closed, name="status", daemon=True)
        self._printer.start()

    def show(self, line: str, now_s: float, changed: bool) -> None:
        if self._on_terminal:
            line = _printable(line)[: shutil.get_terminal_size().columns - 1]
            self._print(f"\r{line:{self._width}}")
            self._width = len(line)
        elif now_s >= self._log_due_s:
            self._log_due_s = now_s + _LOG_INTERVAL_S
            self.notice(line)
        if changed:
            self._log_due_s = min(self._log_due_s, now_s + _SETTLING_S)

    def notice(self, text: str) -> None:
        erase = f"\r{'':{self._width}}\r" if self._width else ""
        self._width = 0
        self._print(f"{erase}{_printable(text)}\n")

    def close(self) -> None:
        self._print("\n" if self._width else "")
        self._print(None)
        self._printer.join(timeout=0.3)

    def _print(self, text: str | None) -> None:
        with suppress(queue.Full):
            self._waiting.put_nowait(text)

    def _print_until_closed(self) -> None:
        with suppress(OSError):  # whoever read the output has gone
            for text in iter(self._waiting.get, None):
                print(text, end="", file=sys.stderr, flush=True)


def describe_health(health: Health, tracker: str, light: str) -> str:
    parts = [
        f"{tracker} {health['eye_rate_hz']:.0f} Hz" if health["tracker"] == "receiving" else f"waiting for {tracker}",
        {
            "none": "no light: not corrected",
            "receiving": f"{light} {health['light_rate_hz']:.0f} Hz",
            "waiting": f"waiting for {light}",
            "stale": f"{light} STALE",
        }[health["light"]],
    ]
    if health["tracker"] == "receiving":
        parts += [f"age {1000 * (health['age_s'] or 0):.0f} ms", f"quality {health['quality']:.2f}"]
    if health["dropped"]:
        parts.append(f"{health['dropped']} dropped")
    if health["recording"] != "off":
        parts.append("recording" if health["recording"] == "on" else "RECORDING FAILED")
    return " | ".join(parts)


def describe_event(event: Event) -> str:
    details = (
        f"{key} {value:.4g}" if isinstance(value, float) else f"{key} {value}" for key, value in event.details.items()
    )
    text = event.details.get("message") or ", ".join(details)
    return f"{event.name}: {text}" if text else event.name


def _printable(text: str) -> str:
    """Names and markers come from the network, and must not steer the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)
