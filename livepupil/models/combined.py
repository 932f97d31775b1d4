"""The default model: a retina that feeds the two published models, a saturating nerve, and an iris.

docs/model.md has the equations.
"""

import math

import numpy as np

from livepupil.compiled import Record, kernel
from livepupil.models import convolution, pamplona
from livepupil.models.delay import delayed
from livepupil.models.field import region_weights
from livepupil.models.parameters import LATENCY, LIGHT_LAG_S, REFERENCE_CD_M2, STRENGTH, Parameter, latency, strength
from livepupil.models.population import SPREADS, VALUES
from livepupil.signals import REGIONS, STEP_RATE_HZ, Floats

STEP_S = 1 / STEP_RATE_HZ
LARGEST_MM = 8.0
RESPONSE_N = 1.8
PAMPLONA_LOOP_S = 0.25

# What the retina sends on, the same for everyone.
SIGNALS = 5
POOLS = 3
LOG_POOL, FLUX, CENTRE, CONTRAST, DELAY_EQUATION = range(SIGNALS)
# What each person's nerve and iris remember.
MEMORIES = 6
ELAPSED_S, ESCAPED, ADAPTED, SLOW, IRIS, IRIS_WITHOUT_CONTRAST = range(MEMORIES)

MIDPOINT, SUSTAINED_GAIN, TRANSIENT_GAIN, PAMPLONA_GAIN, CONSTRICTION_S, DILATION_S, SLOW_SHARE = range(2, 9)
ROOM, ADAPTATION, SLOW_DILATION_S, FLUX_SHARE, CENTRE_SHARE = range(9, 14)
SLOW_CONSTRICTION_S, ESCAPE, ESCAPE_S, ADAPTATION_S, TRANSIENT_CEILING, SMALLEST_MM = range(14, 20)
FIXED = ("slow_constriction_s", "escape", "escape_s", "adaptation_s", "transient_ceiling", "smallest_mm")

RETINA = np.dtype(
    [
        ("dark_cd_m2", "f8"),
        ("contrast_s", "f8"),
        ("darkening_share", "f8"),
        ("saccade_share", "f8"),
        ("habituation", "f8"),
        ("habituation_s", "f8"),
        ("reference_m", "f8"),
        ("sustained_weights", "f8", (REGIONS,)),
        ("transient_weights", "f8", (REGIONS,)),
        ("flux_weights", "f8", (REGIONS,)),
        ("centre_weights", "f8", (REGIONS,)),
        ("level", "f8"),
        ("levels", "f8", (REGIONS,)),
        ("busy", "f8", (REGIONS,)),
        ("changes", "f8", (REGIONS,)),
        ("pamplona", pamplona.PAMPLONA),
        ("luminance", convolution.CONVOLUTION, (POOLS,)),
        ("contrast", convolution.CONVOLUTION),
    ],
    align=True,
)


def prepare(retina: Record) -> list[Parameter]:
    """Set up the retina, and return the person's parameters in the order of the indices above."""
    for name in ("dark_cd_m2", "contrast_s", "darkening_share", "saccade_share", "habituation", "habituation_s"):
        retina[name] = VALUES[name]
    retina["reference_m"] = pamplona.settled_m(REFERENCE_CD_M2 + VALUES["dark_cd_m2"])
    retina["sustained_weights"] = region_weights(VALUES["sustained_falloff_deg"], VALUES["sustained_upper_bias"])
    retina["transient_weights"] = region_weights(VALUES["transient_falloff_deg"], 0.0)
    retina["flux_weights"] = region_weights(VALUES["flux_falloff_deg"], 0.0)
    retina["centre_weights"] = region_weights(VALUES["centre_falloff_deg"], 0.0)
    response = convolution.erlang_response(RESPONSE_N, VALUES["response_peak_s"])
    retina["luminance"]["response"] = retina["contrast"]["response"] = response

    def within(name: str, lowest: float, highest: float) -> Parameter:
        return Parameter(name, VALUES[name], SPREADS.get(name, 0.0), lowest, highest)

    return [
        latency(VALUES["latency_s"], SPREADS["latency_s"]),
        strength(SPREADS["strength"], VALUES["strength"]),
        within("midpoint", -3, 6),
        within("sustained_gain", 0.02, 5).in_logarithms(),
        within("transient_gain", 0.05, 30).in_logarithms(),
        within("pamplona_gain", 0, 10),
        within("constriction_s", 0.05, 1.5).in_logarithms(),
        within("dilation_s", 0.15, 5).in_logarithms(),
        within("slow_share", 0, 0.9),
        within("room_cd_m2", 0.005, 500).in_logarithms(),
        within("adaptation", 0, 0.7),
        within("slow_dilation_s", 1, 30).in_logarithms(),
        within("flux_share", 0, 1),
        within("centre_share", 0, 1),
        *(Parameter(name, VALUES[name]) for name in FIXED),
    ]


@kernel
def sense(retina: Record, regions: Floats, gaze_moved: bool, settled: bool, signals: Floats) -> None:
    level = flux = centre = contrast = 0.0
    for region in range(REGIONS):
        cd_m2 = regions[region] + retina.dark_cd_m2
        local = math.log(cd_m2)
        if not (settled or gaze_moved):
            retina.changes[region] += local - retina.levels[region]
        retina.levels[region] = local
        level += retina.sustained_weights[region] * local
        flux += retina.flux_weights[region] * cd_m2
        centre += retina.centre_weights[region] * cd_m2
    # A saccade sweeps the picture over every region unseen; only part of its net change of light counts as contrast.
    swept = retina.saccade_share * (level - retina.level) if gaze_moved and not settled else 0.0
    retina.level = level
    for region in range(REGIONS):
        change = retina.changes[region] + swept
        retina.changes[region] = change * (1 - STEP_S / retina.contrast_s) if abs(change) > 1e-9 else 0.0
        retina.busy[region] += (abs(change) + 1e-9 - retina.busy[region]) * STEP_S / retina.habituation_s
        change = max(change, -retina.darkening_share * change) / (1 + retina.habituation * retina.busy[region])
        contrast += retina.transient_weights[region] * change
    for pool, pooled in enumerate((level, math.log(flux), math.log(centre))):
        if settled:
            retina.luminance[pool].inputs[:] = pooled
        signals[pool] = convolution.step(retina.luminance[pool], pooled)
    if settled:
        pamplona.settle(retina.pamplona, flux)
    signals[CONTRAST] = convolution.step(retina.contrast, contrast)
    # The person's own latency follows, so only the delay around the equation's feedback loop is left in.
    m = pamplona.step(retina.pamplona, flux, PAMPLONA_LOOP_S, PAMPLONA_LOOP_S, STEP_S)
    signals[DELAY_EQUATION] = retina.reference_m - m


@kernel
def _lag(state: float, target: float, rising_s: float, falling_s: float, settled: bool) -> float:
    return target if settled else state + (target - state) * STEP_S / (rising_s if target > state else falling_s)


@kernel
def _constriction(drive: float) -> float:
    return 1 / (1 + math.exp(-drive))


@kernel
def move(retina: Record, values: Floats, history: Floats, newest: int, settled: bool, memory: Floats) -> None:
    """Advance the nerve and iris of the person with these parameter `values` by one step."""
    steps_ago = (values[LATENCY] - LIGHT_LAG_S) * STEP_RATE_HZ
    level = delayed(history[LOG_POOL], newest, steps_ago)
    flux, centre = delayed(history[FLUX], newest, steps_ago), delayed(history[CENTRE], newest, steps_ago)
    level += values[FLUX_SHARE] * (flux - level) + values[CENTRE_SHARE] * (centre - level)
    light = math.log((math.exp(level) + values[ROOM]) / (REFERENCE_CD_M2 + retina.dark_cd_m2 + values[ROOM]))
    memory[ESCAPED] = _lag(memory[ESCAPED], light, values[ESCAPE_S], values[ESCAPE_S], settled)
    # The light before the start is unknown, and the mean so far is a better guess at it than the first frame.
    memory[ELAPSED_S] = STEP_S if settled else memory[ELAPSED_S] + STEP_S
    adaptation_s = min(values[ADAPTATION_S], memory[ELAPSED_S])
    memory[ADAPTED] = _lag(memory[ADAPTED], light, adaptation_s, adaptation_s, settled)
    light -= values[ESCAPE] * memory[ESCAPED] + values[ADAPTATION] * memory[ADAPTED]
    memory[SLOW] = _lag(memory[SLOW], light, values[SLOW_CONSTRICTION_S], values[SLOW_DILATION_S], settled)

    drive = values[MIDPOINT] + values[SUSTAINED_GAIN] * (light + values[SLOW_SHARE] * (memory[SLOW] - light))
    drive += values[PAMPLONA_GAIN] * delayed(history[DELAY_EQUATION], newest, steps_ago)
    transient = values[TRANSIENT_GAIN] * delayed(history[CONTRAST], newest, steps_ago)
    transient /= 1 + transient / values[TRANSIENT_CEILING]
    for iris, total in ((IRIS, drive + transient), (IRIS_WITHOUT_CONTRAST, drive)):
        memory[iris] = _lag(memory[iris], _constriction(total), values[CONSTRICTION_S], values[DILATION_S], settled)


@kernel
def _diameter_mm(values: Floats, constriction: float) -> float:
    return LARGEST_MM - (LARGEST_MM - values[SMALLEST_MM]) * min(constriction, 1.1)


@kernel
def reference_mm(values: Floats) -> float:
    return _diameter_mm(values, _constriction(values[MIDPOINT]))


@kernel
def respond(values: Floats, constriction: float) -> float:
    """The log diameter relative to the reference."""
    return values[STRENGTH] * math.log(_diameter_mm(values, constriction) / reference_mm(values))
