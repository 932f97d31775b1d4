"""A live eye tracker, as eye rows on the local LSL clock."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from livepupil.lsl.description import StreamDescription
from livepupil.lsl.inlet import NOTHING, Inlet, Receiver
from livepupil.settings import Settings
from livepupil.signals import EYE_COLUMNS, Event, EyeFormat, Floats
from livepupil.sources.trackers.catalogue import requested_profile, tracker_profiles
from livepupil.sources.trackers.choice import TrackerPicker, decoder_for, refuse_excessive_rate
from livepupil.sources.trackers.decoder import Decoder
from livepupil.sources.trackers.profile import GazeOn
from livepupil.sources.trackers.tobii import SDK_NAME, TobiiKeeper

_RATE_CHECK_SAMPLES = 5000
_PLAUSIBLE_CM = (5, 1000)
_NO_ROWS = np.empty((0, len(EYE_COLUMNS)))


class RawSamples(NamedTuple):
    """What the tracker sent for the rows of the last pull. The arrays are never reused."""

    xml: str
    values: NDArray


class Tracker:
    """`format` and `gaze_on` are None until a stream is found; then they describe the rows of the last pull.

    `display_overrides` gains each setting that the tracker measures and the user has not given, as first measured.
    """

    def __init__(self, eye: str | None, settings: Settings) -> None:
        requested_profile(settings, tracker_profiles())  # a bad profile is refused now, not when a tracker appears
        self.format: EyeFormat | None = None
        self.gaze_on: GazeOn | None = None
        self.display_overrides: dict[str, float] = {}
        self._samples = NOTHING
        self._settings = settings
        self._decoder: Decoder | None = None
        self._unmeasured: dict[str, tuple[int, float]] = {}
        self._counted, self._first_s = 0, 0.0
        self._inlet = _receiver(eye, settings)

    def pull(self, timeout_s: float) -> Floats:
        """Returns as soon as there is a sample. Raises LivepupilError for what the user must put right."""
        self._samples = samples = self._inlet.pull(timeout_s)
        link = self._inlet.link
        if link is None:
            return _NO_ROWS
        if link.reader is not self._decoder:
            self._start(link.reader, link.stream)
        if not len(samples.time_s):
            return _NO_ROWS
        if self._counted < _RATE_CHECK_SAMPLES:
            self._check_rate(samples.time_s, link.stream)
        if self._unmeasured:
            self._measure_display(samples.values[-1])
        return link.reader.decode(samples.time_s, samples.values)

    def _start(self, decoder: Decoder, stream: StreamDescription) -> None:
        self._decoder, self.format, self.gaze_on = decoder, decoder.format, decoder.gaze_on
        known = self._settings.model_fields_set | set(self.display_overrides)
        self._unmeasured = {
            setting: (index, channel.scale)
            for setting, channel in decoder.profile.geometry
            if channel and setting not in known and (index := channel.find(stream)) is not None
        }

    def _check_rate(self, time_s: Floats, stream: StreamDescription) -> None:
        """Declared rates are often false, so the first samples are counted too. Later nothing may end a recording."""
        if not self._counted:
            self._first_s = time_s[0]
        self._counted += len(time_s)
        if self._counted >= _RATE_CHECK_SAMPLES:
            refuse_excessive_rate(stream, round((self._counted - 1) / max(time_s[-1] - self._first_s, 1e-3), -2))

    def _measure_display(self, sample: NDArray) -> None:
        for setting, (index, scale) in list(self._unmeasured.items()):
            if _PLAUSIBLE_CM[0] < (size_cm := float(sample[index]) * scale) < _PLAUSIBLE_CM[1]:
                self.display_overrides = self.display_overrides | {setting: round(size_cm, 1)}
                del self._unmeasured[setting]

    @property
    def raw(self) -> RawSamples:
        link = self._inlet.link
        return RawSamples(link.stream.xml if link else "", self._samples.values)

    @property
    def dropped(self) -> int:
        return self._inlet.dropped

    def take_events(self) -> list[Event]:
        return self._inlet.take_events()

    def describe(self) -> dict[str, Any]:
        link = self._inlet.link
        found = {"profile": link.reader.profile.name, "gaze_on": link.reader.gaze_on} if link else {}
        return self._inlet.describe() | found

    def close(self) -> None:
        self._inlet.close()


def _receiver(eye: str | None, settings: Settings) -> Receiver[Decoder]:
    prepare = partial(_ready_decoder, settings=settings)
    if eye is None:
        return Inlet("", "tracker", prepare, TrackerPicker(settings))
    kind, _, which = eye.partition(":")
    return Receiver(TobiiKeeper(which, prepare), "tracker") if kind == SDK_NAME else Inlet(eye, "tracker", prepare)


def _ready_decoder(stream: StreamDescription, settings: Settings) -> Decoder:
    decoder = decoder_for(stream, settings)
    decoder.decode(np.empty(0), np.empty((0, stream.channel_count)))  # load the kernel before any sample waits for it
    return decoder


def open_tracker(eye: str | None, settings: Settings) -> Tracker:
    """Returns at once. `eye` names a stream or `tobii-sdk`; None takes this computer's only tracker."""
    return Tracker(eye or None, settings)
