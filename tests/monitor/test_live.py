import os
import re
import signal
import socket
import sys

import mss
import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox

from livepupil.monitor import theme
from livepupil.monitor.feed import has_namesake
from livepupil.monitor.health import Grade
from livepupil.monitor.launch import start_monitor
from livepupil.monitor.live import LiveWindow
from tests.daemon.harness import Daemon, EyeSender, LightSender, unique
from tests.monitor.looking import click, pixels_of, until
from tests.support import assert_refused, livepupil, wait_until


def says(window, words):
    return until(lambda: words in window.banner.finding.value)


def test_the_window_follows_a_daemon_from_before_its_start_to_after_its_end(shown):
    name = unique("daemon")
    window = shown(LiveWindow(name))
    says(window, "No daemon")
    assert not window.controls.isEnabled()
    with (
        EyeSender() as eye,
        LightSender(values=lambda time_s: np.full((len(time_s), 1), 50.0)) as light,
        Daemon("--eye", eye.name, "--light", f"lsl:{light.name}", name=name) as daemon,
    ):
        until(lambda: window.banner.finding.grade == Grade.GOOD and np.isfinite(window.gauge.level), 60)
        for colour in (theme.SKY, theme.ORANGE, theme.GREEN, theme.PINK):
            until(lambda colour=colour: pixels_of(colour, window.traces) > 150)
        assert pixels_of(theme.ORANGE, window.field) > 100
        until(lambda: re.fullmatch(r"1[12]\d Hz", window.tiles["Tracker"].finding.value))
        assert window.width() <= 1366 and window.height() <= 768
        check_the_controls(window, daemon)

        eye.paused = True
        says(window, "tracker is lost")
        until(lambda: np.isnan(window.gauge.level))
        assert pixels_of(theme.VERMILION, window.banner) > 10_000
    says(window, "has stopped")
    assert not window.controls.isEnabled()
    with Daemon("--eye", unique("absent"), "--light", "none", name=name):
        says(window, "Waiting for the eye tracker")


def check_the_controls(window, daemon):
    controls = window.controls
    for command in ("baseline_start", "baseline_stop", "baseline_reset", "model_freeze", "model_learn"):
        click(controls.buttons[command])
        daemon.wait_for_event(command)
    click(controls.buttons["new_person"])
    click(controls.confirmation.button(QMessageBox.StandardButton.Cancel))
    QTest.keyClicks(controls.marker, "<b>boss</b>\r")
    assert daemon.wait_for_event("marker").details["text"] == "<b>boss</b>"
    until(lambda: "marker" in [event.name for _, event in window.traces.events.marks])
    assert not daemon.events("new_person")
    click(controls.buttons["new_person"])
    click(controls.confirmation.button(QMessageBox.StandardButton.Ok))
    daemon.wait_for_event("new_person")


def test_the_picker_changes_player_and_commands_go_to_that_one_only(shown):
    with (
        EyeSender() as eye,
        Daemon("--eye", unique("absent"), "--light", "none", name=unique("a")) as first,
        Daemon("--eye", eye.name, "--light", "none", name=unique("b")) as second,
    ):
        window = shown(LiveWindow(first.name))
        says(window, "Waiting for the eye tracker")
        until(lambda: window.picker.count() == 2)
        QTest.keyClick(window.picker, Qt.Key.Key_Down)
        until(lambda: window.tiles["Tracker"].finding.grade == Grade.GOOD)
        assert window.picker.currentText() == f"{second.name}@{socket.gethostname()}"
        assert window.banner.finding.grade > Grade.GOOD  # nothing is corrected
        click(window.controls.buttons["marker"])
        second.wait_for_event("marker")
        assert not first.events("marker")


def test_commands_are_withheld_only_where_a_namesake_would_obey_them():
    addresses = [f"p@{socket.gethostname()}", "p@elsewhere", "q@elsewhere"]
    assert [has_namesake(address, addresses) for address in addresses] == [False, True, False]


def test_the_command_opens_a_window_and_ends_quietly_on_ctrl_c(xvfb, capfd):
    with mss.MSS() as screen, start_monitor("nobody") as process:
        try:
            wait_until(lambda: np.asarray(screen.grab(screen.monitors[1]))[..., 2].max() > 200, 60)
            process.send_signal(signal.SIGINT)
            assert process.wait(30) == 0
        finally:
            process.kill()
    assert "Traceback" not in capfd.readouterr().err


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
@pytest.mark.parametrize("display", ["", "not a display"])
def test_no_display_gets_a_message(display):
    environment = os.environ | {"DISPLAY": display, "WAYLAND_DISPLAY": "", "QT_QPA_PLATFORM": "xcb"}
    result = livepupil("monitor", env=environment)
    assert_refused(result, "no display")
    assert result.returncode == 1
