"""Adapt a game's difficulty to the player's arousal. Needs only pylsl.

Start `livepupil run`, or `livepupil demo --network --name livepupil`, then:

    python adaptive_difficulty.py [NAME] [--seconds N]
"""

import argparse
import math
import sys
import time

import pylsl

TARGET_LEVEL = 0.6  # `level` runs from 0 to 1, and is 0.5 at the player's baseline
CHANGE_PER_S = 0.2
LEAST_QUALITY = 0.3
OLDEST_S = 0.5
FRAME_S = 1 / 30


def connect(name: str) -> pylsl.StreamInlet:
    found = [info for info in pylsl.resolve_streams(2.0) if info.name() == f"{name}_arousal"]
    if len(found) != 1:
        sys.exit(f"Found {len(found)} streams named {name}_arousal. Start one daemon with --name {name}.")
    return pylsl.StreamInlet(found[0], max_buflen=1, processing_flags=pylsl.proc_clocksync)


def newest_level(inlet: pylsl.StreamInlet, channels: list[str]) -> float | None:
    """None unless there is a good, fresh value. An inlet hands out its oldest samples first, so skip to the last."""
    samples, times = inlet.pull_chunk()
    if not samples:
        return None
    newest = dict(zip(channels, samples[-1], strict=True))
    age_s = newest["age_s"] + pylsl.local_clock() - times[-1]
    return newest["level"] if newest["quality"] >= LEAST_QUALITY and age_s < OLDEST_S else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", nargs="?", default="livepupil")
    parser.add_argument("--seconds", type=float, default=math.inf)
    arguments = parser.parse_args()
    inlet = connect(arguments.name)
    channels = inlet.info(timeout=5).get_channel_labels()
    difficulty = 0.5
    end_s = time.monotonic() + arguments.seconds
    while time.monotonic() < end_s:  # the game's loop
        time.sleep(FRAME_S)
        if (level := newest_level(inlet, channels)) is not None:
            difficulty = min(1.0, max(0.0, difficulty + CHANGE_PER_S * FRAME_S * (TARGET_LEVEL - level)))
            print(f"level {level:.2f}  difficulty {difficulty:.4f}", flush=True)


if __name__ == "__main__":
    main()
