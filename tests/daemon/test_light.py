"""The real daemon with real capture, and with light that fails."""

import os
import shutil
import signal
import subprocess

import numpy as np
import pytest
from pylsl import local_clock

from livepupil.signals import PREDICTED, QUALITY
from tests.daemon.harness import Daemon, EyeSender, LightSender, tobii_values, unique
from tests.sources.light.watching import window
from tests.support import require

EYE_RATE_HZ = 60
NOTICED_S = 0.6  # the light's hold, the model's lag and the fall of quality


def looking_at(gaze_x):
    return lambda time_s: tobii_values(4 + 0.02 * np.sin(3 * time_s), gaze_x)


def steady_lamp(time_s):
    """A light that varied would not match the pupil, and quality would fall for that reason instead."""
    return np.full((len(time_s), 1), 50.0)


def delayed(push, delay_s):
    queued = []

    def push_later(time_s, values):
        queued.append((time_s, values))
        while queued and queued[0][0][-1] < local_clock() - delay_s:
            push(*queued.pop(0))

    return push_later


def predicted_after(daemon, seconds):
    return daemon.wait_for_samples(after_s=local_clock() + seconds)[0, PREDICTED]


def assert_noticed(daemon, event, failed_s):
    """The fault is reported, and samples go on, marked as not to be used."""
    reported_s = daemon.wait_for_event(event, failed_s).time_s
    rows = daemon.wait_for_samples(EYE_RATE_HZ // 4, reported_s + NOTICED_S)
    assert (rows[:, QUALITY] == 0).all()
    assert daemon.arousal()[-1, 5] == 0


def assert_recovers(daemon, event, mended_s):
    daemon.wait_for_event(event, mended_s)
    daemon.wait_for_samples(after_s=mended_s, good=True)


def test_moving_only_the_gaze_over_a_half_white_screen_changes_the_prediction(xvfb):
    with (
        window("left half", 0, 0, 640, 720),
        EyeSender(rate_hz=EYE_RATE_HZ, values=looking_at(0.85)) as eye,
        Daemon("--eye", eye.name, "--capture-hz", 20) as daemon,
    ):
        daemon.send("model_freeze")  # this pupil ignores the light, which the model would learn
        daemon.wait_for_event("model_freeze")
        on_black = predicted_after(daemon, 0.5)
        eye.values = looking_at(0.15)
        on_white = predicted_after(daemon, 1.2)
        eye.values = looking_at(0.85)
        on_black_again = predicted_after(daemon, 2.0)
    assert on_white < 0.9 * on_black
    assert on_black_again > 1.05 * on_white


def test_a_light_stream_that_is_late_or_lost():
    eye_name = unique("eye")
    with (
        LightSender(values=steady_lamp) as light,
        Daemon("--eye", eye_name, "--light", f"lsl:{light.name}", "--baseline-s", 1) as daemon,
        EyeSender(eye_name, EYE_RATE_HZ),
    ):
        daemon.wait_for_event("baseline_ready")

        failed_s, push = local_clock(), light.push
        light.push = delayed(push, 0.8)
        assert_noticed(daemon, "light_late", failed_s)
        light.push = push
        assert_recovers(daemon, "light_normal", local_clock())

        failed_s = local_clock()
        light.stop()
        assert_noticed(daemon, "light_lost", failed_s)
        mended_s = local_clock()
        with LightSender(light.name, values=steady_lamp):
            assert_recovers(daemon, "light_found", mended_s)
            daemon.wait_for_samples(3 * EYE_RATE_HZ, mended_s, good=True)
            daemon.assert_learning_was_kept()


@pytest.fixture
def x_servers():
    """Starts X servers, and kills those that are left."""
    servers = []

    def start(size, *display):
        options = ["-displayfd", "1", "-screen", "0", f"{size}x24", "-nolisten", "tcp", "-noreset", "-wr"]
        servers.append(subprocess.Popen(["Xvfb", *display, *options], stdout=subprocess.PIPE, text=True))
        return servers[-1], f":{servers[-1].stdout.readline().strip()}"

    require(shutil.which("Xvfb"), "Xvfb is not installed")
    yield start
    for server in servers:
        with server:
            server.send_signal(signal.SIGCONT)
            server.terminate()


def test_an_x_server_that_is_frozen_then_killed_and_restarted(x_servers, monkeypatch):
    # A number of its own: the lowest free one could be taken by another test while this server is down.
    server, display = x_servers("640x360", f":{1000 + os.getpid() % 30000}")
    monkeypatch.setenv("DISPLAY", display)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    with EyeSender(rate_hz=EYE_RATE_HZ) as eye, Daemon("--eye", eye.name, "--capture-hz", 20) as daemon:
        daemon.wait_for_samples(good=True)

        failed_s = local_clock()
        server.send_signal(signal.SIGSTOP)
        assert_noticed(daemon, "light_lost", failed_s)
        mended_s = local_clock()
        server.send_signal(signal.SIGCONT)
        assert_recovers(daemon, "light_found", mended_s)

        failed_s = local_clock()
        server.kill()
        server.wait()
        assert_noticed(daemon, "light_lost", failed_s)
        mended_s = local_clock()
        x_servers("800x600", display)
        assert_recovers(daemon, "light_found", mended_s)
        assert daemon.events("light_found")[-1].details["area"] == "800x600 at 0,0"
