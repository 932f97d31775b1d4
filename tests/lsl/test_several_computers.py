"""Six computers on a sealed network with no multicast, each with its own name and clock.

The test starts this file as a program in new namespaces. That program is the lab's computer and the network's switch;
the other computers are namespaces joined to it alone, so no packet can leave.
"""

import os
import shlex
import socket
import subprocess
import sys
from contextlib import ExitStack, closing

import numpy as np
import pytest
from pylsl import local_clock

from livepupil.lsl.local import LOCAL_CONFIG
from livepupil.pipeline.pipeline import Pipeline
from livepupil.settings import Settings
from livepupil.signals import LIGHT_CHANNELS, PUPIL, TIME, EyeFormat
from livepupil.sources.trackers.live import open_tracker
from tests.daemon.harness import Daemon
from tests.sources.light.videos import grey, write_video
from tests.sources.trackers import sender_process
from tests.sources.trackers.pulling import pull_until_problem
from tests.support import LIVEPUPIL, ROOT, require, wait_until

PLAYERS = (1, 2, 3, 4)
GAME, LAB = 5, 6
SEALED = ["unshare", "--net", "--uts", "--pid", "--fork", "--kill-child"]


def address(number):
    return f"192.0.2.{number}"


@pytest.mark.skipif(sys.platform != "linux", reason="namespaces are Linux's")
def test_four_players_with_identical_trackers_and_a_game_on_computers_of_their_own(tmp_path):
    trial = f"{shlex.join(SEALED)} unshare --time --fork ip link add type veth"
    require(subprocess.call(trial, shell=True) == 0, "this needs root, iproute2, and network and time namespaces")
    Pipeline(Settings(), EyeFormat("mm"), keep_steps=True)  # so that four daemons do not all compile the kernels
    peers = ", ".join(address(number) for number in (*PLAYERS, GAME, LAB))
    config = tmp_path / "lsl_api.cfg"
    config.write_text(
        LOCAL_CONFIG.read_text()
        .replace("KnownPeers = {127.0.0.1}", f"KnownPeers = {{{peers}}}")
        .replace("[ports]", "[ports]\nPortRange = 96")
    )
    write_video(tmp_path / "game.mkv", (grey(100 + n % 2) for n in range(240)), ticks=range(0, 240 * 25, 25))
    command = [*SEALED, sys.executable, "-m", "tests.lsl.test_several_computers", str(tmp_path / "game.mkv")]
    subprocess.run(command, cwd=ROOT, env=os.environ | {"LSLAPICFG": str(config)}, timeout=220, check=True)


def join_network(number, name, device):
    return (
        f"hostname {name} && ip address add {address(number)}/24 dev {device} && ip link set {device} up multicast off"
    )


def start_computer(number, name, command):
    """Its clock is 1000 s ahead of the lab's for each step of `number`."""
    cable = f"ip link set lo up && ip link add eth0 type veth peer name port{number} netns 1"
    script = f"{cable} && {join_network(number, name, 'eth0')} && exec {shlex.join(command)}"
    namespaces = ["unshare", "--net", "--uts", "--time", f"--monotonic={1000 * number}", "--fork"]
    subprocess.Popen([*namespaces, "sh", "-c", script])
    plug_in = f"ip link set port{number} master switch up".split()
    wait_until(lambda: subprocess.call(plug_in, stderr=subprocess.DEVNULL) == 0)


def start_desk(player):
    start_computer(player, f"desk{player}", sender_process.command("Tobii", "Tobiiat_usb", 60, 2 + player))


def check_player(player, daemon):
    rows = daemon.wait_for_samples(60, good=True)
    rows = rows[np.isfinite(rows[:, PUPIL])]
    np.testing.assert_allclose(rows[:, PUPIL], sender_process.true_pupil_mm(rows[:, TIME], 2 + player), atol=0.03)
    daemon.wait_until(lambda: daemon.light()[-1, 1 + LIGHT_CHANNELS.index("stale_s")] == 0)
    assert not daemon.events("clock_step"), "LSL's own clock offsets should be enough"


def lab(video):
    assert [name for _, name in socket.if_nameindex() if name.startswith(("eth", "en", "wl"))] == []
    switch = f"ip link set lo up && ip link add switch type bridge && {join_network(LAB, 'lab', 'switch')}"
    subprocess.run(switch, shell=True, check=True)
    for player in PLAYERS:
        start_desk(player)
    start_computer(GAME, "game", [*LIVEPUPIL, "capture", "--name", "Screen", "--light", f"video:{video}"])
    with ExitStack() as stack:
        daemons = {n: Daemon("--eye", f"Tobii@desk{n}", "--light", "lsl:Screen@game", name=f"p{n}") for n in PLAYERS}
        unasked = [stack.enter_context(closing(open_tracker(eye, Settings()))) for eye in (None, "Tobii")]
        for player, daemon in daemons.items():
            check_player(player, stack.enter_context(daemon))
        for tracker in unasked:
            pull_until_problem(tracker, "Tobii@desk1, Tobii@desk2, Tobii@desk3, Tobii@desk4")

        daemons[2].send("model_freeze")
        daemons[2].wait_for_event("model_freeze")
        subprocess.run(["ip", "link", "set", "port1", "down"], check=True)
        lost_s = daemons[1].wait_for_event("tracker_lost", local_clock()).time_s
        daemons[3].wait_for_samples(180, after_s=lost_s)
        assert not daemons[1].events("tracker_found", lost_s)
        subprocess.run(["ip", "link", "set", "port1", "up"], check=True)
        daemons[1].wait_for_event("tracker_found", lost_s)
        daemons[1].wait_for_samples(after_s=local_clock(), good=True)

        for player, daemon in daemons.items():
            check_player(player, daemon)
            assert len(daemon.events("model_freeze")) == (player == 2)


if __name__ == "__main__":
    lab(sys.argv[1])
