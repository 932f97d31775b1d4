"""The monitors of this computer's desktop."""

import os
import sys
import time
from typing import NamedTuple

import mss

from livepupil.errors import LivepupilError

CONNECTION_ATTEMPTS = 4


class Box(NamedTuple):
    """A rectangle of the desktop, in pixels."""

    left: int
    top: int
    width: int
    height: int

    def __str__(self) -> str:
        return f"{self.width}x{self.height} at {self.left},{self.top}"

    def overlap(self, other: "Box") -> int:
        across = min(self.left + self.width, other.left + other.width) - max(self.left, other.left)
        down = min(self.top + self.height, other.top + other.height) - max(self.top, other.top)
        return max(across, 0) * max(down, 0)


def open_desktop() -> mss.MSS:
    # Under Wayland, X11 capture runs without error but sees only black.
    if os.environ.get("WAYLAND_DISPLAY") and sys.platform == "linux":
        raise LivepupilError(
            "Wayland does not let livepupil capture the screen. Log in to an X11 session, or capture the screen in "
            "OBS, start its virtual camera and use --light camera:OBS."
        )
    # An X server that has just lost its last client resets, and turns new ones away meanwhile.
    for _ in range(CONNECTION_ATTEMPTS):
        try:
            return mss.MSS()
        except (mss.ScreenShotError, AssertionError) as error:
            cause = str(error).rstrip(".")
            time.sleep(0.05)
    raise LivepupilError(
        f"There is no display to capture ({cause}). Run livepupil on the desktop that shows the game, or run "
        "`livepupil capture` there and use --light lsl:NAME@HOST here."
    )


def list_monitors() -> list[Box]:
    """The monitors as they are now, the primary one first. A mirrored one is listed once."""
    with open_desktop() as desktop:  # mss lists monitors only once in an object's life
        whole, *monitors = desktop.monitors
    monitors.sort(key=lambda monitor: not monitor.get("is_primary"))
    return list(dict.fromkeys(Box(*(monitor[side] for side in Box._fields)) for monitor in monitors or [whole]))


def monitor_choices(monitors: list[Box]) -> str:
    return ", ".join(f"screen:{number} ({monitor})" for number, monitor in enumerate(monitors, 1))
