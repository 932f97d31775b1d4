"""Notice capture that runs without error but shows the wrong thing. A still picture is normal."""

import numpy as np

from livepupil.settings import Settings
from livepupil.signals import Event, Light, Luminances

PATIENCE_S = 2.0
LOOK_EVERY_S = 0.2
BLACK_SHARE_OF_WHITE = 1e-4
CLIPPED_SHARE_OF_WHITE = 0.99
CLIPPED_SHARE_OF_CELLS = 0.25

ADVICE = {
    "light_black": "The captured picture is all black. If the display is not, set the game to borderless window mode.",
    "light_clipped": "Much of the captured picture is pure white. If the display's is not, turn HDR off.",
}


def is_black(grid: Luminances, settings: Settings) -> bool:
    return bool(grid.max() <= settings.black + BLACK_SHARE_OF_WHITE * (settings.white - settings.black))


class PictureWatch:
    """Reports a picture that stays black or clipped, and its return to normal."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._clipped_above = settings.black + CLIPPED_SHARE_OF_WHITE * (settings.white - settings.black)
        self.restart()

    def restart(self) -> None:
        self._looked_s = self._since_s = -np.inf
        self._seen = self._reported = "light_normal"

    def look(self, light: Light) -> Event | None:
        time_s, grid = float(light.time_s[-1]), light.cd_m2[-1]
        if time_s - self._looked_s < LOOK_EVERY_S:
            return None
        self._looked_s = time_s
        clipped = float(np.mean(grid >= self._clipped_above))
        seen = "light_clipped" if clipped >= CLIPPED_SHARE_OF_CELLS else "light_normal"
        if is_black(grid, self._settings):
            seen = "light_black"
        if seen != self._seen:
            self._seen, self._since_s = seen, time_s
        if seen == self._reported or (seen in ADVICE and time_s - self._since_s < PATIENCE_S):
            return None
        self._reported = seen
        return Event(time_s, seen, {"message": ADVICE[seen], "clipped_share": clipped} if seen in ADVICE else {})
