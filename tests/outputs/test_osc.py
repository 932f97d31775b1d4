import socket

import numpy as np
import pytest
from pythonosc.osc_message import OscMessage

from livepupil.errors import LivepupilError
from livepupil.outputs.osc import OscSender
from livepupil.signals import Event


@pytest.mark.parametrize("host", ["", "127.0.0.1:"])
def test_feedback_and_events_arrive_without_any_nan(host):
    with socket.socket(type=socket.SOCK_DGRAM) as receiver:
        receiver.bind(("127.0.0.1", 0))
        receiver.settimeout(30)
        sender = OscSender(f"{host}{receiver.getsockname()[1]}", "p1")
        sender.send_feedback(np.array([np.nan, np.nan, np.nan, np.nan, 0.0, 1.5]))
        sender.send_event(Event(1.0, "dilation", {"size": 0.2}))
        messages = [OscMessage(receiver.recv(1000)) for _ in range(3)]
    received = [(message.address, *message.params) for message in messages]
    assert received == [("/p1/quality", 0.0), ("/p1/age_s", 1.5), ("/p1/event", "dilation")]


@pytest.mark.parametrize("target", ["127.0.0.1", "127.0.0.1:", "0", "65536", "-1"])
def test_a_target_with_no_port(target):
    with pytest.raises(LivepupilError, match="HOST:PORT"):
        OscSender(target, "p1")
