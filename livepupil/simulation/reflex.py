"""The simulated participant's light reflex. It is built from physiology, and is none of the product's models."""

import math
from typing import NamedTuple

import numpy as np

from livepupil.compiled import kernel
from livepupil.settings.display import DisplaySettings
from livepupil.signals import Floats, Light, Luminances

STEP_S = 0.005
POOL_SIGMAS_DEG = (5.0, 18.0)  # the retina sums light over a central and a wide Gaussian pool
DARK_CD_M2 = 0.003
_DELAY_STEPS = 128
# The state: three adaptation levels in log luminance, then the nerve's and the iris muscles' activity from 0 to 1.
_SLOW, _CENTRE, _WIDE, _NERVE, _QUICK_MUSCLE, _SLOW_MUSCLE, _STATE_SIZE = range(7)


class Physiology(NamedTuple):
    """One person's constants."""

    widest_mm: float = 7.4
    narrowest_mm: float = 2.2
    half_cd_m2: float = 4.0  # the steady light that closes the pupil halfway
    centre_share: float = 0.45
    latency_s: float = 0.22  # in bright light; up to 60 ms more in the dark
    constriction_s: float = 0.25
    dilation_s: float = 0.9
    transient: float = 0.09  # the largest passing constriction, as a share of the pupil's range

    @classmethod
    def random(cls, seed: int) -> "Physiology":
        """A person whose constants each lie within about 10 to 40% of the typical ones."""
        spreads = np.array([0.08, 0.1, 0.35, 0.25, 0.1, 0.2, 0.25, 0.3])
        factors = np.exp(spreads * np.random.default_rng(seed).uniform(-1, 1, len(spreads)))
        return cls(*(np.array(cls()) * factors).tolist())


class LightReflex:
    """Takes one step of STEP_S for each row it is given. It starts adapted to the first light it sees."""

    def __init__(self, physiology: Physiology, display: DisplaySettings) -> None:
        self._physiology, self._display = physiology, display
        self._state, self._drives = np.zeros(_STATE_SIZE), np.zeros(_DELAY_STEPS)
        self.steps_taken = 0

    def respond(self, light: Light, time_s: Floats, gaze: Floats) -> Floats:
        """The diameter in mm at each step."""
        frames = np.maximum(np.searchsorted(light.time_s, time_s, side="right") - 1, 0)
        if light.cd_m2.ndim == 1:
            pools = np.repeat(light.cd_m2[frames, None].astype(np.float64), 2, axis=1)
        else:
            view = self._display.field_of_view(light.aspect)
            size_deg = np.degrees(np.arctan([view.top, view.right]) - np.arctan([view.bottom, view.left]))
            grids = np.ascontiguousarray(light.cd_m2, np.float32)
            pools = _pool(grids, frames, gaze, size_deg, self._display.ambient)
        diameter_mm = _respond(self._physiology, self._state, self._drives, self.steps_taken, pools)
        self.steps_taken += len(time_s)
        return diameter_mm


@kernel
def _gaussian_shares(cells: int, centre: float, sigma: float) -> Floats:
    """The share of a Gaussian that falls in each of the equal cells between 0 and 1."""
    below = np.array([math.erf((edge / cells - centre) / sigma / math.sqrt(2)) / 2 for edge in range(cells + 1)])
    return below[1:] - below[:-1]


@kernel
def _pool(grids: Luminances, frames: np.ndarray, gaze: Floats, size_deg: Floats, ambient: float) -> Floats:
    pools = np.empty((len(frames), len(POOL_SIGMAS_DEG)))
    rows, columns = grids.shape[1:]
    for step, frame in enumerate(frames):
        x, y = gaze[step]
        if step and frame == frames[step - 1] and x == gaze[step - 1, 0] and y == gaze[step - 1, 1]:
            pools[step] = pools[step - 1]
            continue
        for pool, sigma_deg in enumerate(POOL_SIGMAS_DEG):
            down = _gaussian_shares(rows, y, sigma_deg / size_deg[0])
            across = _gaussian_shares(columns, x, sigma_deg / size_deg[1])
            by_column = np.zeros(columns)
            for row in range(rows):
                for column in range(columns):
                    by_column[column] += down[row] * grids[frame, row, column]
            pools[step, pool] = (by_column * across).sum() + ambient * (1 - down.sum() * across.sum())
    return pools


@kernel
def _follow(state: Floats, index: int, target: float, rise_s: float, fall_s: float) -> None:
    state[index] += (target - state[index]) * STEP_S / (rise_s if target > state[index] else fall_s)


@kernel
def _retina(person: Physiology, state: Floats, centre_cd_m2: float, wide_cd_m2: float, first: bool) -> float:
    """The drive to constrict, from 0 to 1: a saturating sustained part and a transient at any change."""
    centre, wide = math.log(centre_cd_m2 + DARK_CD_M2), math.log(wide_cd_m2 + DARK_CD_M2)
    pooled_cd_m2 = person.centre_share * centre_cd_m2 + (1 - person.centre_share) * wide_cd_m2
    level = math.log((pooled_cd_m2 + DARK_CD_M2) / person.half_cd_m2)
    if first:
        state[_SLOW], state[_CENTRE], state[_WIDE] = level, centre, wide
    _follow(state, _SLOW, level, 5.0, 12.0)
    _follow(state, _CENTRE, centre, 0.35, 0.35)
    _follow(state, _WIDE, wide, 0.35, 0.35)
    # Naka-Rushton, with a half-saturation that adapts: under steady light the pupil partly escapes.
    sustained = 1 / (1 + math.exp(-0.52 * (level - 0.17 * state[_SLOW])))
    contrast = 0.0
    for change in (centre - state[_CENTRE], wide - state[_WIDE]):
        contrast += max(change, -0.3 * change) / 2
    return sustained + 2 * person.transient * math.tanh(contrast) * (1 - sustained)


@kernel
def _respond(person: Physiology, state: Floats, drives: Floats, first_step: int, pools: Floats) -> Floats:
    diameter_mm = np.empty(len(pools))
    for row in range(len(pools)):
        step = first_step + row
        drives[step % _DELAY_STEPS] = _retina(person, state, pools[row, 0], pools[row, 1], step == 0)
        if step == 0:
            drives[:] = drives[0]
            state[_NERVE:] = drives[0]
        latency_s = person.latency_s + 0.06 * (1 - state[_SLOW_MUSCLE])
        _follow(state, _NERVE, drives[(step - round(latency_s / STEP_S)) % _DELAY_STEPS], 0.1, 0.15)
        _follow(state, _QUICK_MUSCLE, state[_NERVE], person.constriction_s, person.dilation_s)
        _follow(state, _SLOW_MUSCLE, state[_NERVE], 3 * person.constriction_s, 4.5 * person.dilation_s)
        closed = 0.7 * state[_QUICK_MUSCLE] + 0.3 * state[_SLOW_MUSCLE]
        diameter_mm[row] = person.widest_mm - (person.widest_mm - person.narrowest_mm) * closed
    return diameter_mm
