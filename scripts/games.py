"""The hard cases of games, on simulated participants whose light response is not the product's model.

python scripts/games.py    prints every figure for several participants; the tests hold each to its limit
"""

from dataclasses import replace

import numpy as np

from livepupil.pipeline.offline import correct_chunks
from livepupil.pipeline.pipeline import Pipeline
from livepupil.settings import Settings
from livepupil.signals import AROUSAL, CORRECTED, GAZE_X, GAZE_Y, PUPIL, QUALITY, TIME, Floats, Light
from livepupil.simulation.behaviour import dilation_shape
from livepupil.simulation.participant import EYE_FORMAT, Chunk, OfTime, Participant, joined
from livepupil.simulation.scene import GameScene

RATE_HZ, FRAME_RATE_HZ = 60, 20
LEARNED_AFTER_S = 60


def watch(seed: int, scene: OfTime, seconds: float, arousal: OfTime | None = None, ambient: float = 1.0) -> Chunk:
    participant = Participant(seed, RATE_HZ, arousal=arousal, display=Settings(ambient=ambient))
    return joined(participant.watch_scene(scene, seconds, frame_rate_hz=FRAME_RATE_HZ))


def correct(run: Chunk) -> tuple[Floats, Pipeline]:
    pipeline = Pipeline(Settings(), EYE_FORMAT, keep_steps=True)
    return np.concatenate(list(correct_chunks(pipeline, [run.eyes], [run.light]))), pipeline


def light_left(run: Chunk, from_s: float = LEARNED_AFTER_S) -> float:
    """The share of the true light response's variance that is still in `corrected`."""
    rows = correct(run)[0]
    used = (rows[:, TIME] > from_s) & np.isfinite(rows[:, CORRECTED])
    return np.var((run.light_mm - rows[:, PUPIL] + rows[:, CORRECTED])[used]) / np.var(run.light_mm[used])


def arousal_kept_at_flashes(seed: int, flashes_alone: bool = False) -> float:
    """Four flashes in five excite. The slope of `corrected` on the true arousal, model error and all."""
    game = GameScene(seed)
    onsets_s = np.delete(game.flashes.between(0, 300), np.s_[::5])
    scene = (lambda time_s: np.where(game.flashes.latest(time_s)[1] < 0.4, 120.0, 15.0)) if flashes_alone else game
    run = watch(seed, scene, 300, lambda time_s: 0.4 * dilation_shape(time_s[:, None] - onsets_s).sum(1))
    rows = correct(run)[0]
    used = (rows[:, TIME] > LEARNED_AFTER_S) & np.isfinite(rows[:, CORRECTED])
    return np.polyfit(run.arousal_mm[used], rows[used, CORRECTED], 1)[0]


def arousal_kept_with_flashes_alone(seed: int) -> float:
    """The worst case: the light never changes in any other way."""
    return arousal_kept_at_flashes(seed, flashes_alone=True)


def long_dilation(seed: int) -> tuple[float, float, float]:
    """Of 0.5 mm for 5 minutes: the share in `corrected`; `arousal` and `level`, last minute over first."""
    scene = GameScene(seed).whole_field
    plateaus = (np.zeros_like, lambda time_s: np.interp(time_s, [120, 123, 423, 426], [0, 0.5, 0.5, 0]))
    (calm, _), (rows, pipeline) = (correct(watch(seed, scene, 430, plateau)) for plateau in plateaus)
    steps = pipeline.take_steps()

    def mean(time_s: Floats, values: Floats, start_s: float, end_s: float) -> float:
        return np.nanmean(values[(time_s > start_s) & (time_s < end_s)])

    kept = mean(rows[:, TIME], rows[:, CORRECTED] - calm[:, CORRECTED], 123, 423) / 0.5
    traces = (rows[:, TIME], rows[:, AROUSAL]), (steps.time_s, steps.level - 0.5)
    arousal, level = (mean(*trace, 363, 423) / mean(*trace, 123, 183) for trace in traces)
    return kept, arousal, level


def light_left_when_misinformed(seed: int) -> dict[str, float]:
    """In the third minute; for room light, which leaves less of a response to learn from, in the fifth and sixth."""
    scene = GameScene(seed)
    run = watch(seed, scene, 180)

    def told(light: Light) -> float:
        return light_left(replace(run, light=light), 120)

    return {
        "nothing wrong": told(run.light),
        "white 3 times too high": told(replace(run.light, cd_m2=run.light.cd_m2 * 3)),
        "white 3 times too low": told(replace(run.light, cd_m2=run.light.cd_m2 / 3)),
        "100 ms of capture delay": told(replace(run.light, time_s=run.light.time_s + 0.1)),
        "room light of 30 cd/m²": light_left(watch(seed, scene, 360, ambient=30), 240),
    }


def light_left_with_gaze_over_without(seed: int) -> float:
    picture = np.kron(np.random.default_rng(seed).permutation([2, 2, 2, 150, 150, 150]).reshape(2, 3), np.ones((6, 7)))
    run = watch(seed, lambda time_s: np.broadcast_to(picture, (len(time_s), *picture.shape)), 180)
    blind = run.eyes.copy()
    blind[:, GAZE_X : GAZE_Y + 1] = np.nan
    return light_left(run) / light_left(replace(run, eyes=blind))


def cut_after_an_hour(seed: int) -> tuple[float, float]:
    """The largest error after the cut as a share of the true response to it, and the quality a minute later."""
    run = watch(seed, lambda time_s: np.where(time_s < 3600, 5.0, 150.0), 3660)
    rows = correct(run)[0]
    error = run.light_mm - rows[:, PUPIL] + rows[:, CORRECTED]
    after = rows[:, TIME] > 3600
    worst = np.nanmax(abs(error[after] - np.nanmedian(error[~after][-600:])))
    return worst / np.ptp(run.light_mm[after]), np.median(rows[-300:, QUALITY])


def dilation_events_from_light(seed: int) -> tuple[int, int]:
    """With no arousal at all: how many the corrected pupil triggers, and how many the raw pupil would."""
    run = watch(seed, GameScene(seed), 300, np.zeros_like)
    unlit = replace(run, light=Light(np.zeros(1), np.full(1, 20.0, np.float32)))
    corrected, raw = (sum(e.name == "dilation" for e in correct(each)[1].take_events()) for each in (run, unlit))
    return corrected, raw


if __name__ == "__main__":
    np.set_printoptions(precision=3, suppress=True)
    for case in (
        arousal_kept_at_flashes,
        arousal_kept_with_flashes_alone,
        long_dilation,
        light_left_when_misinformed,
        light_left_with_gaze_over_without,
        cut_after_an_hour,
        dilation_events_from_light,
    ):
        results = [case(seed) for seed in range(5)]
        names = list(results[0]) if isinstance(results[0], dict) else []
        print(case.__name__, *names, sep=" | ")
        print(np.transpose([list(each.values()) if names else each for each in results]), flush=True)
