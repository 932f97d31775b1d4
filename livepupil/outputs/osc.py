"""Feedback over OSC, for engines and audio tools that do not speak LSL."""

import math
import socket
from contextlib import suppress

from livepupil.errors import LivepupilError
from livepupil.signals import FEEDBACK_CHANNELS, Event, Floats

THIS_COMPUTER = "127.0.0.1"


class OscSender:
    """Sends `/<name>/<channel> value` for each feedback channel, and `/<name>/event name` for each event."""

    def __init__(self, target: str, name: str) -> None:
        """`target` is PORT, on this computer, or HOST:PORT."""
        from pythonosc.udp_client import SimpleUDPClient  # brings in asyncio, which would slow every launch

        host, _, port = target.rpartition(":")
        if not (port.isdecimal() and 0 < int(port) < 65536):
            raise LivepupilError(f"--osc {target} has no port from 1 to 65535. Give PORT or HOST:PORT, such as 9000.")
        try:
            # Looked up once: sending to a name would ask for its address at every message.
            self._client = SimpleUDPClient(socket.gethostbyname(host or THIS_COMPUTER), int(port))
        except (OSError, UnicodeError) as error:
            raise LivepupilError(f"Cannot send OSC to {host}: {error}. Give the computer's IPv4 address.") from error
        self._name = name

    def send_feedback(self, values: Floats) -> None:
        for channel, value in zip(FEEDBACK_CHANNELS, values.tolist(), strict=True):
            # One NaN silences an audio filter for good. `quality` is 0 whenever a value is left out.
            if math.isfinite(value):
                self._send(channel, value)

    def send_event(self, event: Event) -> None:
        self._send("event", event.name)

    def _send(self, address: str, value: float | str) -> None:
        with suppress(OSError):  # nobody listening, or no network: the next message replaces this one anyway
            self._client.send_message(f"/{self._name}/{address}", value)
