"""What the streams that were heard mean for `livepupil run`."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from livepupil.doctor.probe import Probe, probe_tobii
from livepupil.errors import LivepupilError
from livepupil.lsl.discovery import Sighting, could_be_input, pick_named
from livepupil.lsl.link import silence_message
from livepupil.lsl.timeline import MAX_AHEAD_S, MAX_DELAY_S
from livepupil.pupil.cleaning import RANGE_MM
from livepupil.settings import Settings
from livepupil.signals import GAZE_X, GAZE_Y, PUPIL_LEFT, PUPIL_RIGHT, Floats
from livepupil.sources.light.stream_format import STREAM_TYPE as LIGHT_TYPE
from livepupil.sources.trackers.catalogue import NoPupilError, profile_for
from livepupil.sources.trackers.choice import (
    TrackerPicker,
    claims_to_be_tracker,
    decoder_for,
    refuse_excessive_rate,
)
from livepupil.sources.trackers.decoder import Decoder
from livepupil.sources.trackers.tobii import SDK_NAME

MIN_RATE_HZ = 18.0
LATE_S = 0.2


class Finding(NamedTuple):
    level: Literal["ok", "note", "problem"]
    text: str


def recognised_as(probe: Probe) -> str:
    stream = probe.stream
    if probe.failure:
        return "no answer"
    if stream.type == LIGHT_TYPE:
        return "light"
    if stream.is_text:
        return "text"
    if not could_be_input(stream):
        return "livepupil output"
    try:
        return profile_for(stream, Settings()).name
    except NoPupilError:
        return "no known pupil" if claims_to_be_tracker(stream) else "-"
    except LivepupilError:
        return "several profiles"


def examine_tracker(
    eye: str | None, seen: list[Sighting], probes: list[Probe], seconds: float, settings: Settings
) -> list[Finding]:
    """The tracker that `run` would take with the same options."""
    try:
        kind, _, which = (eye or "").partition(":")
        if kind == SDK_NAME:
            probe = probe_tobii(which, seconds)
        else:
            probe = probes[seen.index(pick_named(eye, seen) if eye else TrackerPicker(settings)(seen))]
        if probe.failure:
            return [Finding("problem", probe.failure)]
        decoder = decoder_for(probe.stream, settings)
        refuse_excessive_rate(probe.stream, round(probe.rate_hz, -2))
    except LivepupilError as error:
        return [Finding("problem", str(error))]
    if probe.age_s is None:
        return [Finding("problem", silence_message(probe.stream))]
    rows = decoder.decode(probe.time_s, probe.values)
    found = Finding("ok", f"The tracker is {probe.stream.address}, read as {decoder.profile.name}.")
    return [found, *_timing(probe, probe.age_s), _pupil(rows, decoder), _gaze(rows, decoder, settings)]


def _timing(probe: Probe, age_s: float) -> Iterator[Finding]:
    declared_hz = probe.stream.declared_rate_hz
    if probe.rate_hz < MIN_RATE_HZ:
        yield Finding("problem", f"It sends {probe.rate_hz:.0f} samples a second. Raise its rate to 20 Hz or more.")
    elif declared_hz and abs(probe.rate_hz / declared_hz - 1) > 0.2:
        yield Finding(
            "note",
            f"It declares {declared_hz:g} Hz but sends {probe.rate_hz:.0f}. livepupil does not mind; "
            "load recordings of it with dejittering off.",
        )
    if not -MAX_AHEAD_S <= age_s <= MAX_DELAY_S:
        yield Finding(
            "problem",
            f"Its timestamps are {abs(age_s):.1f} s off the LSL clock. livepupil dates its samples by their arrival, "
            "but other recorders cannot align it. Make the sender use LSL's local_clock().",
        )
    elif age_s > LATE_S:
        yield Finding(
            "problem", f"Its samples arrive {age_s:.2f} s late. Use a cable rather than Wi-Fi, and smaller chunks."
        )


def _pupil(rows: Floats, decoder: Decoder) -> Finding:
    pupils = rows[:, [PUPIL_LEFT, PUPIL_RIGHT]]
    share = float(np.isfinite(pupils).any(axis=1).mean())
    if share < 0.5:
        return Finding(
            "problem", f"Only {share:.0%} of the samples have a pupil. Seat someone at the tracker and try again."
        )
    median, unit = float(np.nanmedian(pupils)), decoder.format.unit
    if unit == "mm" and not RANGE_MM[0] <= median <= RANGE_MM[1]:
        return Finding("problem", f"A pupil cannot be {median:g} mm wide. Give --pupil-unit diameter or area.")
    if all(len(np.unique(eye[np.isfinite(eye)])) < 2 for eye in pupils.T):
        return Finding(
            "problem",
            f"The pupil is always {median:g}. Check that the tracker measures it, and that its licence allows that.",
        )
    return Finding("ok", f"The pupil is about {median:.1f} {unit}, in {share:.0%} of the samples.")


def _gaze(rows: Floats, decoder: Decoder, settings: Settings) -> Finding:
    if decoder.gaze_on == "none":
        return Finding("note", "There is no gaze, so the eyes are taken to rest on the centre of the display.")
    if decoder.gaze_on == "scene" and settings.gaze != "scene":
        return Finding(
            "note", "Gaze is in a scene camera, so is not used. If the light comes from that camera, give --gaze scene."
        )
    if decoder.gaze_on == "headset" and settings.view_tangents is None:
        return Finding("problem", "This tracker is in a headset. Say which with --headset.")
    share = float((np.abs(rows[:, [GAZE_X, GAZE_Y]] - 0.5) <= 0.5).all(axis=1).mean())
    if share < 0.5:
        return Finding(
            "problem",
            f"Only {share:.0%} of the gaze is on the display. Look at it and try again; if that does not help, "
            "calibrate the tracker, and check --screen-pixels for gaze that comes in pixels.",
        )
    return Finding("ok", f"{share:.0%} of the gaze is on the display.")
