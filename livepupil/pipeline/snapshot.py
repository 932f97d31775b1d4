"""The pipeline's state as JSON, from which replay can go on exactly."""

import base64
import binascii
import hashlib
import math
import zlib
from typing import Any

import numpy as np

from livepupil import __version__
from livepupil.arousal.baseline import CAPACITY, FILLING
from livepupil.compiled import Record
from livepupil.errors import LivepupilError
from livepupil.light.regions import map_regions
from livepupil.models.convolution import TAPS
from livepupil.pipeline.state import MAX_QUEUED, OUTLOOK_STEPS, STATE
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
    if not _indices_are_sound(states[0]):
        raise LivepupilError("The stored state is damaged: a counter is out of range.")
    map_regions(states[0]["seeing"]["map"])
    return states


def _indices_are_sound(state: Record) -> bool:
    """Kernels do not check their indices, so those that come from a file are checked here."""
    retina, published, baseline = state["predictor"]["retina"], state["predictor"]["published"], state["baseline"]
    rings = [model[name]["newest"] for model in (retina, published) for name in ("luminance", "contrast")]
    samples, length = baseline["samples"], baseline["length_updates"]
    slots = length / max(samples["stride"], 1) if baseline["rolling"] and baseline["phase"] == FILLING else 1
    counts = [
        *((ring, TAPS - 1) for ring in np.hstack(rings)),
        (samples["count"], CAPACITY),
        (samples["stride"] - 1, math.inf),
        (slots - 1e-9, CAPACITY),
        (state["commands_queued"] - state["commands_done"], MAX_QUEUED // 2),
        (state["event_count"], 0),
        (state["logged_steps"], 0),
    ]
    return all(0 <= count <= most for count, most in counts)
