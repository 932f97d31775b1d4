"""One simulated stretch of play, repeated for hours: late rounds must come out as early ones did."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import psutil

from livepupil.pipeline.pipeline import Pipeline
from livepupil.settings import Settings
from livepupil.signals import CORRECTED, PUPIL, TIME, Floats
from livepupil.simulation.participant import EYE_FORMAT, Chunk, Participant, joined
from livepupil.simulation.scene import GameScene

ROUND_S = 60.0
UPTIME_S = 1e6  # LSL's clock counts from when the computer was started


def _play(pipeline: Pipeline, chunk: Chunk, number: int) -> Floats:
    start_s, eye_rows = UPTIME_S + number * ROUND_S, chunk.eyes.copy()
    eye_rows[:, TIME] += start_s
    pipeline.add_light(replace(chunk.light, time_s=chunk.light.time_s + start_s))
    rows = pipeline.process(eye_rows)
    pipeline.take_events()
    return rows


def soak(hours: float, seed: int) -> Iterator[tuple[bool, str]]:
    chunk = joined(Participant(seed, rate_hz=120).watch_scene(GameScene(seed), ROUND_S))
    learning, frozen = Pipeline(Settings(), EYE_FORMAT), Pipeline(Settings(), EYE_FORMAT)
    rounds = max(round(hours * 3600 / ROUND_S), 12)
    settled = min(rounds // 2, 60)
    unanswered, errors_mm, memory_mb, frozen_rows = 0, [], [], []
    for number in range(rounds):
        if number == 1:
            frozen.command("model_freeze")
        rows, fixed = _play(learning, chunk, number), _play(frozen, chunk, number)
        unanswered += np.count_nonzero(np.isfinite(rows[:, PUPIL]) & ~np.isfinite(rows[:, CORRECTED]))
        errors_mm.append(float(np.nanstd(rows[:, CORRECTED] - chunk.arousal_mm)))
        if number in (settled, rounds - 1):
            frozen_rows.append(fixed[:, CORRECTED])
            memory_mb.append(psutil.Process().memory_info().rss / 1e6)

    yield unanswered == 0, f"{rounds * ROUND_S / 3600:.1f} hours; {unanswered} samples with a pupil were not corrected"
    drift_mm = np.nanmax(np.abs(frozen_rows[1] - frozen_rows[0]))
    yield drift_mm < 1e-4, f"a frozen model's output drifted by {drift_mm:.1e} mm"
    early_mm, worst_mm = errors_mm[settled], max(errors_mm[settled:])
    yield (
        worst_mm < 1.1 * early_mm,
        f"a learning model's error was {early_mm:.4f} mm, and later {worst_mm:.4f} at worst",
    )
    yield memory_mb[1] < memory_mb[0] + 20, f"memory went from {memory_mb[0]:.0f} to {memory_mb[1]:.0f} MB"
