"""Find the eye tracker, the light and the markers among the streams of an XDF file."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np

from livepupil.errors import LivepupilError
from livepupil.lsl.discovery import could_be_input
from livepupil.outputs.streams import CONTROL_STREAM, EVENTS_STREAM, OUTLETS, STATE_STREAM, decode_event
from livepupil.settings import Settings
from livepupil.signals import Light
from livepupil.sources.files.eye import EyeBlock, EyeFile, Marker, without_needless_gaze
from livepupil.sources.files.light import LightFile
from livepupil.sources.files.xdf import Samples, XdfFile, XdfStream
from livepupil.sources.light.stream_format import STREAM_TYPE, hold_of, layout_of, stream_light
from livepupil.sources.trackers.catalogue import NoPupilError, profile_for
from livepupil.sources.trackers.choice import claims_to_be_tracker
from livepupil.sources.trackers.decoder import Decoder

_VALUES_PER_CHUNK = 2**19
_DAEMON_SUFFIXES = {stream.suffix for stream in (*OUTLETS, CONTROL_STREAM)}

Sender = Sequence[XdfStream]  # a sender that was restarted may have left several streams


def open_eye_stream(xdf: XdfFile, wanted: str | None, settings: Settings, needs_gaze: bool) -> EyeFile:
    candidates = _named(xdf, wanted) if wanted else [each for each in xdf.streams if _is_tracker(each, settings)]
    if not candidates:
        raise LivepupilError(
            f"{xdf.path} has no stream with a pupil that livepupil knows. Record the tracker's stream too, or name it "
            f"with --eye and its channel with --pupil-channels. Its streams are:{xdf.listing()}"
        )
    sender = _one_sender(xdf, candidates, "eye trackers", "--eye ")
    stream = sender[0]
    profile = profile_for(stream, settings)
    settings = without_needless_gaze(profile, stream, settings, needs_gaze)
    decoder = Decoder(profile, stream, settings)
    samples, markers = _load(xdf, sender), xdf_markers(xdf)

    def blocks() -> Iterator[EyeBlock]:
        for time_s, values in _in_chunks(samples):
            yield EyeBlock(decoder.decode(time_s, values), [])
        yield EyeBlock(np.empty(0), markers)

    return EyeFile(decoder, settings, blocks)


def open_light_stream(xdf: XdfFile, wanted: str | None, settings: Settings) -> LightFile | None:
    """The named stream, or else the file's only stream of luminance, if it has one."""
    is_light = [each for each in xdf.streams if each.type.lower() == STREAM_TYPE.lower() and not each.is_text]
    candidates = _named(xdf, wanted) if wanted else [each for each in is_light if each.sample_count]
    if not candidates:
        return None
    sender = _one_sender(xdf, candidates, "light streams", "--light lsl:")
    stream = sender[0]
    layout = layout_of(stream)
    hold_s = hold_of(layout, stream.declared_rate_hz)
    samples = _load(xdf, sender)
    if (np.diff(samples.time_s) < 0).any():
        order = np.argsort(samples.time_s, kind="stable")
        samples = Samples(samples.time_s[order], samples.values[order])

    def chunks() -> Iterator[Light]:
        return (stream_light(time_s, values, layout, settings, hold_s) for time_s, values in _in_chunks(samples))

    start_s, end_s = samples.time_s[[0, -1]]
    name = f"its stream {stream.address}"
    return LightFile(name, start_s, end_s, chunks, is_picture=layout is not None, last_value_holds=hold_s == np.inf)


def xdf_markers(xdf: XdfFile, state_stream: XdfStream | None = None) -> list[Marker]:
    """In time order: the samples of text and trigger streams, and the markers that daemons were sent.

    With one daemon's `state_stream`, other daemons' markers are left out, and the times are on that daemon's clock.
    """
    names = {stream.name for stream in xdf.streams}
    markers = []
    for stream in xdf.streams:
        daemon, _, suffix = stream.name.rpartition("_")
        is_of_daemon = STATE_STREAM.name(daemon) in names and f"_{suffix}" in _DAEMON_SUFFIXES
        is_wanted = state_stream is None or state_stream.address == f"{STATE_STREAM.name(daemon)}@{stream.host}"
        if is_of_daemon and is_wanted and stream.name == EVENTS_STREAM.name(daemon):
            events = (decode_event(*marker) for marker in _as_markers(xdf, stream))
            markers += [Marker(each.time_s, str(each.details.get("text"))) for each in events if each.name == "marker"]
        elif not is_of_daemon and (stream.is_text or (stream.type.lower() == "markers" and stream.channel_count == 1)):
            markers += _as_markers(xdf, stream)
    if state_stream:
        recorder_s, daemon_s = (xdf.load(state_stream, synchronize).time_s for synchronize in (True, False))
        offsets_s = np.interp([marker.time_s for marker in markers], recorder_s, daemon_s - recorder_s).tolist()
        markers = [Marker(time_s + offset_s, text) for (time_s, text), offset_s in zip(markers, offsets_s, strict=True)]
    return sorted(markers, key=lambda marker: marker.time_s)


def _as_markers(xdf: XdfFile, stream: XdfStream) -> Iterator[Marker]:
    time_s, values = xdf.load(stream)
    texts = (" ".join(row).strip() if stream.is_text else f"{row[0]:.15g}" for row in values)
    return map(Marker, time_s.tolist(), texts)


def _is_tracker(stream: XdfStream, settings: Settings) -> bool:
    asked_for = settings.pupil_channels or settings.device  # a map by index would fit an EEG amplifier too
    if stream.sample_count and (claims_to_be_tracker(stream) if asked_for else could_be_input(stream)):
        with suppress(NoPupilError):
            return not profile_for(stream, settings).missing_from(stream)
    return False


def _named(xdf: XdfFile, wanted: str) -> list[XdfStream]:
    named = [
        stream
        for stream in xdf.streams
        if wanted in (stream.name, stream.address, stream.source_id, f"{stream.source_id}@{stream.host}")
        and stream.sample_count
        and not stream.is_text
    ]
    if not named:
        raise LivepupilError(f"{xdf.path} has no stream {wanted!r} with numbers in it. Name one of:{xdf.listing()}")
    return named


def _one_sender(xdf: XdfFile, candidates: list[XdfStream], what: str, flag: str) -> Sender:
    first = candidates[0]
    if any(_identity(other) != _identity(first) for other in candidates):
        listing = "".join(f"\n  {stream}" for stream in candidates)
        raise LivepupilError(f"{xdf.path} has several {what}. Give {flag}NAME, NAME@HOST or SOURCE_ID:{listing}")
    return candidates


def _identity(stream: XdfStream) -> tuple[object, ...]:
    return stream.address, stream.source_id, stream.channel_count, stream.channels


def _load(xdf: XdfFile, sender: Sender) -> Samples:
    parts = sorted((xdf.load(stream) for stream in sender), key=lambda part: part.time_s[0])
    return parts[0] if len(parts) == 1 else Samples(*map(np.concatenate, zip(*parts, strict=True)))


def _in_chunks(samples: Samples) -> Iterator[Samples]:
    size = _VALUES_PER_CHUNK // (1 + samples.values.shape[1]) + 1
    for start in range(0, len(samples.time_s), size):
        yield Samples(samples.time_s[start : start + size], samples.values[start : start + size])
