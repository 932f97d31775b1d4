"""Try a light source for a moment, and show what it sees."""

import time
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import mss.tools
import numpy as np

from livepupil.atomic import write_atomically
from livepupil.errors import LivepupilError
from livepupil.settings import Settings
from livepupil.signals import Light
from livepupil.sources.light.live import open_light
from livepupil.sources.light.watch import PATIENCE_S

TRIAL_S = PATIENCE_S + 0.6
LONGEST_START_S = 3.0
PICTURE_WIDTH = 960


class Trial(NamedTuple):
    summary: str
    problems: list[str]


def try_light(source: str, settings: Settings, picture: Path | None = None) -> Trial:
    """`picture` gets a PNG of the luminance grid: what the model is given, too coarse to read text from."""
    with closing(open_light(source, settings)) as live:
        deadline_s = time.monotonic() + LONGEST_START_S
        while live.describe()["status"] == "waiting" and time.monotonic() < deadline_s:
            time.sleep(0.05)
        if live.describe()["status"] != "waiting":
            time.sleep(TRIAL_S)
        live.take_events()
        lights, state = [light for light in live.take() if not np.isnan(light.cd_m2[-1]).any()], live.describe()
    if not lights:
        raise LivepupilError(f"No light came from {source}. {state['problem']}")
    if picture:
        with write_atomically(picture) as file:
            file.write(_as_png(lights[-1], settings))
    time_s, latest = np.concatenate([light.time_s for light in lights]), lights[-1].cd_m2[-1]
    rate_hz = (len(time_s) - 1) / (np.ptp(time_s) or 1)
    found = [state[key] for key in ("backend", "area", "camera", "stream") if key in state]
    summary = [*found, f"{rate_hz:.0f} Hz", f"{latest.min():.3g} to {latest.max():.4g} cd/m², mean {latest.mean():.3g}"]
    return Trial(f"{source}: {', '.join(summary)}", [state["problem"]] if state["problem"] else [])


def _as_png(light: Light, settings: Settings) -> bytes:
    grid = np.atleast_2d(light.cd_m2[-1])
    share_of_white = ((grid - settings.black) / (settings.white - settings.black)).clip(0, 1)
    codes = np.round(255 * share_of_white ** (1 / settings.gamma)).astype(np.uint8)
    height = max(round(PICTURE_WIDTH / max(light.aspect, 0.25)), 1)
    rows, columns = (
        np.arange(height) * grid.shape[0] // height,
        np.arange(PICTURE_WIDTH) * grid.shape[1] // PICTURE_WIDTH,
    )
    return mss.tools.to_png(codes[np.ix_(rows, columns)].repeat(3).tobytes(), (PICTURE_WIDTH, height)) or b""
