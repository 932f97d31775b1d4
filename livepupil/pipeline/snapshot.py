"""The pipeline's state as JSON, from which replay can go on exactly."""

import base64
import binascii
import hashlib
import math
import zlib
from typing import Any

import numpy as np

from livepupil import __version__
from livepupil.compiled import Record
from livepupil.errors import LivepupilError
from livepupil.light.regions import map_regions
from livepupil.pipeline.state import OUTLOOK_STEPS, STATE
from livepupil.signals import STEP_RATE_HZ

ENGINE = f"{__version__}-{hashlib.sha256(str(STATE.descr).encode()).hexdigest()[:8]}"
KEPT_OUTLOOK_S = 0.3


def encode(states: Record) -> dict[str, Any]:
    copy = np.frombuffer(bytearray(states.tobytes()), STATE)
    state = copy[0]
    state["seeing"]["map"]["labels"] = 0
    state["events"] = np.zeros((), state["events"].dtype)
    state["event_count"] = state["logged_steps"] = 0
    if not math.isnan(state["origin_s"]):  # no sample to come will ask for older predictions
        oldest = int((state["newest_eye_s"] - KEPT_OUTLOOK_S - state["origin_s"]) * STEP_RATE_HZ)
        unused = np.arange(state["step"] - OUTLOOK_STEPS + 1, min(oldest, state["step"] - 20))
        state["outlook"][unused % OUTLOOK_STEPS] = (math.nan, 0, 0, 0, 0)
    packed = zlib.compress(copy.tobytes(), 1)
    return {"engine": ENGINE, "state": base64.b64encode(packed).decode()}


def decode(snapshot: dict[str, Any]) -> Record:
    if snapshot.get("engine") != ENGINE:
        raise LivepupilError(f"The stored state is from engine {snapshot.get('engine')}, and this is {ENGINE}.")
    try:
        unpacked = zlib.decompressobj().decompress(base64.b64decode(snapshot["state"]), STATE.itemsize + 1)
        states = np.frombuffer(bytearray(unpacked), STATE).reshape(1)
    except (KeyError, TypeError, ValueError, binascii.Error, zlib.error) as error:
        raise LivepupilError(f"The stored state is damaged: {error}.") from error
    map_regions(states[0]["seeing"]["map"])
    return states
