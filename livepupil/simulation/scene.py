"""A game-like scene: a scrolling landscape under a sky, with dark towers, a moving lamp, cuts and explosions."""

import numpy as np

from livepupil.signals import GRID_SHAPE, Floats, Luminances
from livepupil.simulation.schedule import Schedule

_Y, _X = ((np.arange(cells) + 0.5) / cells for cells in GRID_SHAPE)


class GameScene:
    """Called with n times, it gives n grids in cd/m²."""

    def __init__(self, seed: int = 0, white: float = 200.0, black: float = 0.2) -> None:
        self.cuts = Schedule(seed, "cuts", 6.0)
        self.flashes = Schedule(seed, "flashes", 9.0)
        self._white, self._black = white, black

    def __call__(self, time_s: Floats) -> Luminances:
        picture = self._landscape(time_s)
        picture += self._explosions(time_s)
        np.minimum(picture, 1, out=picture)
        return picture * np.float32(self._white - self._black) + np.float32(self._black)

    def whole_field(self, time_s: Floats) -> Luminances:
        """Only the cuts and flashes, as one luminance for each time: far quicker, for long runs."""
        shots, _ = self.cuts.latest(time_s)
        level = np.minimum(0.4 * self._daylight(shots) + 0.4 * self._flash_strength(time_s), 1)
        return (self._black + (self._white - self._black) * level).astype(np.float32)

    def _daylight(self, shots: np.ndarray) -> Floats:
        return 10 ** self.cuts.draw(shots, "daylight", -2, 0)

    def _flash_strength(self, time_s: Floats) -> Floats:
        flashes, since_s = self.flashes.latest(time_s)
        return self.flashes.draw(flashes, "strength", 0.6, 1.5) * np.exp(-((since_s / 0.35) ** 2))

    def _landscape(self, time_s: Floats) -> Luminances:
        shots, since_s = self.cuts.latest(time_s)
        camera = self.cuts.draw(shots, "start", 0, 100) + self.cuts.draw(shots, "speed", -0.15, 0.15) * since_s
        far, near = _X + 0.4 * camera[:, None], _X + camera[:, None]
        horizon = 0.5 + 0.1 * np.sin(5 * far) + 0.04 * np.sin(13 * far)
        roofs = np.where(np.sin(7 * near) + np.sin(4.3 * near) > 0.9, 0.25, 1.0)
        sky, ground = (1 - 0.9 * _Y).astype(np.float32), (0.03 + 0.12 * _Y).astype(np.float32)
        picture = np.where(_Y[:, None] < horizon[:, None, :], sky[:, None], ground[:, None])
        picture[_Y[:, None] > roofs[:, None, :]] = 0.01
        picture *= self._daylight(shots).astype(np.float32)[:, None, None]
        lamp_x, lamp_y = 0.5 + 0.38 * np.sin(4 * camera), self.cuts.draw(shots, "lamp", 0.15, 0.6)
        return picture + _glow(lamp_x, lamp_y, 0.05, np.full(len(time_s), 0.9))

    def _explosions(self, time_s: Floats) -> Luminances:
        flashes, _ = self.flashes.latest(time_s)
        x, y = (self.flashes.draw(flashes, axis, 0.25, 0.75) for axis in "xy")
        return _glow(x, y, 0.3, self._flash_strength(time_s))


def _glow(x: Floats, y: Floats, radius: float, strength: Floats) -> Luminances:
    """Round patches of light, one for each frame; the radius is a share of the picture's width."""
    across = np.exp(-(((_X - x[:, None]) / radius) ** 2)) * strength[:, None]
    down = np.exp(-(((_Y - y[:, None]) * len(_Y) / len(_X) / radius) ** 2))
    # Rounding keeps the faint tails from becoming subnormal numbers, which are slow.
    return down.round(5).astype(np.float32)[:, :, None] * across.round(5).astype(np.float32)[:, None, :]
