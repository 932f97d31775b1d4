import time
from contextlib import closing

import pylsl
import pytest

from livepupil.daemon.control import ControlStreams
from tests.daemon.harness import control_outlet, unique
from tests.support import wait_until


def outlet(name, channel_format):
    return pylsl.StreamOutlet(pylsl.StreamInfo(name, "Markers", 1, 0, channel_format, unique("id")))


def test_trigger_codes_bad_bytes_and_foreign_clocks():
    with closing(ControlStreams(name := unique("daemon"))) as control:
        codes, texts = outlet(f"{name}_control", "int32"), outlet(f"{name}_control", "string")
        wait_until(lambda: codes.have_consumers() and texts.have_consumers())
        codes.push_sample([42])
        assert wait_until(control.take)[0].text == "42"
        texts.push_sample([b"caf\xe9"], time.time())
        (message,) = wait_until(control.take)
    assert message.text == "caf\ufffd"
    assert message.time_s == pytest.approx(pylsl.local_clock(), abs=30)


def test_a_computer_with_its_own_daemon_of_this_name_is_not_obeyed(monkeypatch):
    monkeypatch.setattr("socket.gethostname", lambda: "elsewhere")  # so every stream here is another computer's
    with closing(ControlStreams(name := unique("daemon"))) as control:
        theirs = control_outlet(name)
        theirs.push_sample(["new_person"])
        assert wait_until(control.take)[0].text == "new_person"
        _their_daemon = outlet(f"{name}_state", "string")

        def is_ignored():
            theirs.push_sample(["new_person"])
            time.sleep(0.5)
            return not control.take()

        wait_until(is_ignored)
