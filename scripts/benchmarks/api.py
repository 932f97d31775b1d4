"""The Python API beside real time, and beside itself on a tenth of the input."""

import time
from collections.abc import Iterator

import livepupil
from benchmarks.comparison import Comparison
from livepupil.signals import PUPIL_LEFT, PUPIL_RIGHT, TIME
from livepupil.simulation.participant import Participant, joined
from livepupil.simulation.scene import GameScene

RATE_HZ = 500


def measure(quick: bool) -> Iterator[Comparison]:
    seconds = 360 if quick else 3600
    run = joined(Participant(0, RATE_HZ).watch_scene(GameScene().whole_field, seconds))
    time_s, pupil = run.eyes[:, TIME], run.eyes[:, PUPIL_LEFT : PUPIL_RIGHT + 1]
    light = run.light.time_s, run.light.cd_m2

    def cost_s(samples: int, hindsight: bool) -> float:
        began_s = time.perf_counter()
        livepupil.correct(time_s[:samples], pupil[:samples], unit="mm", light=light, hindsight=hindsight)
        return time.perf_counter() - began_s

    cost_s(RATE_HZ, True)  # loads the kernels
    for hindsight in (False, True):
        work = f"`livepupil.correct`{' with hindsight' * hindsight}, {seconds // 60} min at {RATE_HZ} Hz"
        yield Comparison(
            work, "a tenth of it", cost_s(len(time_s), hindsight), cost_s(len(time_s) // 10, hindsight), "s", 12
        )

    corrector, samples = (
        livepupil.Corrector("mm"),
        list(zip(time_s[:50_000].tolist(), pupil[:, 0].tolist(), strict=False)),
    )
    corrector.add_light(*light)
    began_s = time.perf_counter()
    for sample in samples:
        corrector.process(*sample)
    each_us = (time.perf_counter() - began_s) / len(samples) * 1e6
    yield Comparison(
        "`Corrector.process`, one sample a call", f"a sample at {RATE_HZ} Hz", each_us, 1e6 / RATE_HZ, "µs"
    )
