"""A live eye tracker, as eye rows on the local LSL clock."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from livepupil.lsl.description import StreamDescription
from livepupil.lsl.inlet import NOTHING, Inlet
from livepupil.settings import Settings
from livepupil.signals import EYE_COLUMNS, Event, EyeFormat, Floats
from livepupil.sources.trackers.catalogue import requested_profile, tracker_profiles
from livepupil.sources.trackers.choice import TrackerPicker, decoder_for
from livepupil.sources.trackers.decoder import Decoder
from livepupil.sources.trackers.profile import GazeOn

_NO_ROWS = np.empty((0, len(EYE_COLUMNS)))


class RawSamples(NamedTuple):
    """What the tracker sent for the rows of the last pull. The arrays are never reused."""

    xml: str
    stamps: Floats
    values: NDArray


class Tracker:
    """`format` and `gaze_on` are None until a stream is found; then they describe the rows of the last pull."""

    def __init__(self, eye: str | None, settings: Settings) -> None:
        requested_profile(settings, tracker_profiles())  # a bad profile is refused now, not when a tracker appears
        self.format: EyeFormat | None = None
        self.gaze_on: GazeOn | None = None
        self.display_overrides: dict[str, float] = {}
        self._samples = NOTHING
        pick = None if eye else TrackerPicker(settings)
        self._inlet = Inlet(eye or "", "tracker", partial(_ready_decoder, settings=settings), pick)

    def pull(self, timeout_s: float) -> Floats:
        """Returns as soon as there is a sample. Raises LivepupilError for what the user must put right."""
        self._samples = samples = self._inlet.pull(timeout_s)
        link = self._inlet.link
        if link is None:
            return _NO_ROWS
        decoder = link.reader
        self.format, self.gaze_on = decoder.format, decoder.gaze_on
        return decoder.decode(samples.time_s, samples.values) if len(samples.time_s) else _NO_ROWS

    @property
    def raw(self) -> RawSamples:
        link = self._inlet.link
        return RawSamples(link.stream.xml if link else "", self._samples.stamps, self._samples.values)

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


def _ready_decoder(stream: StreamDescription, settings: Settings) -> Decoder:
    decoder = decoder_for(stream, settings)
    decoder.decode(np.empty(0), np.empty((0, stream.channel_count)))  # load the kernel before any sample waits for it
    return decoder


def open_tracker(eye: str | None, settings: Settings) -> Tracker:
    """Returns at once. `eye` names a stream; None takes this computer's only tracker."""
    return Tracker(eye, settings)
