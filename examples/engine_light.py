"""Send light as a game engine would: python engine_light.py [NAME], then livepupil run --light lsl:NAME.

It needs only pylsl and numpy. The format is described in docs/light.md.
"""

import socket
import sys
import time
from contextlib import suppress

import numpy as np
import pylsl

ROWS, COLUMNS = 18, 32
RATE_HZ = 60
WHITE_CD_M2, BLACK_CD_M2 = 100.0, 0.1


def open_outlet(name):
    source_id = f"{name}-{socket.gethostname()}"
    info = pylsl.StreamInfo(name, "Luminance", ROWS * COLUMNS, pylsl.IRREGULAR_RATE, "float32", source_id)
    grid = info.desc().append_child("grid")
    for key, value in {"version": 1, "rows": ROWS, "columns": COLUMNS, "aspect": 16 / 9, "hold_s": 0.25}.items():
        grid.append_child_value(key, str(value))
    return pylsl.StreamOutlet(info)


def render(time_s):
    """A lamp that swings through a dim room. An engine would shrink its final picture in linear RGB, from 0 to 1."""
    down, across = np.mgrid[0 : 1 : ROWS * 1j, 0 : 1 : COLUMNS * 1j]
    lamp = np.hypot(across - 0.5 - 0.4 * np.sin(time_s), down - 0.25) < 0.15
    return np.where(lamp[..., None], [1.0, 0.9, 0.7], [0.01, 0.01, 0.03])


def send(outlet):
    while True:
        shown_s = pylsl.local_clock()
        share_of_white = render(shown_s) @ [0.2126, 0.7152, 0.0722]
        cd_m2 = BLACK_CD_M2 + (WHITE_CD_M2 - BLACK_CD_M2) * share_of_white
        outlet.push_sample(cd_m2.ravel(), shown_s)  # row by row from the top left
        time.sleep(1 / RATE_HZ)


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        send(open_outlet(sys.argv[1] if len(sys.argv) > 1 else "engine_light"))
