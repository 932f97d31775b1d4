"""One subscription to one run of a sender."""

import math
from contextlib import suppress

import numpy as np
import pylsl
from numpy.typing import NDArray
from pylsl.util import LostError
from pylsl.util import TimeoutError as LslTimeoutError

from livepupil.lsl.discovery import ANSWER_TIMEOUT_S, Sighting, not_answering
from livepupil.signals import Floats

# What waits for a reader that has stalled: a minute of a 2000 Hz tracker, less of a wide stream.
BUFFER_SAMPLES = 120_000
BUFFER_VALUES = 6_000_000
MAX_CHUNK_SAMPLES = 1024
CLOCK_MEASUREMENT_S = 0.7


class Connection:
    """Opening takes a fraction of a second, and raises `Unavailable` if the sender does not answer."""

    def __init__(self, sighting: Sighting) -> None:
        stream = sighting.stream
        samples = min(BUFFER_SAMPLES, BUFFER_VALUES // max(stream.channel_count, 1))
        # liblsl counts the buffer in seconds at the declared rate, or else in hundreds of samples.
        length = math.ceil(samples / (stream.declared_rate_hz if 0.1 < stream.declared_rate_hz < 1e6 else 100))
        # max_chunklen overrides a sender that would hold back 1200 samples. liblsl's own recovery is off because it
        # is silent, and takes any computer's stream that has the same source_id.
        self._inlet = pylsl.StreamInlet(sighting.info, length, max_chunklen=1, recover=False, as_numpy=True)
        self._nothing = np.empty(0), np.empty((0, stream.channel_count))
        self.lost, self.unread = False, 0
        try:
            self._inlet.open_stream(ANSWER_TIMEOUT_S)
            self.clock_offset_s: float = self._first_clock_offset_s(sighting)
        except (LostError, LslTimeoutError) as error:
            raise not_answering(stream) from error

    def _first_clock_offset_s(self, sighting: Sighting) -> float:
        """After a measurement that fails, liblsl waits 2 s for the next. A new inlet measures at once."""
        with suppress(LslTimeoutError):
            return float(self._inlet.time_correction(CLOCK_MEASUREMENT_S))
        second_try = pylsl.StreamInlet(sighting.info, max_buflen=1, recover=False)
        return float(second_try.time_correction(2 * ANSWER_TIMEOUT_S))

    def refresh_clock_offset(self) -> None:
        """Take liblsl's latest measurement of what to add to the sender's timestamps."""
        with suppress(LostError, LslTimeoutError):  # `pull` finds out whether the sender has gone
            self.clock_offset_s = self._inlet.time_correction(0.0)

    def pull(self, timeout_s: float) -> tuple[Floats, NDArray]:
        """The sender's timestamps and a row of values for each (bytes, for text), as soon as there is one."""
        inlet = self._inlet
        try:
            sample, stamp = inlet.pull_sample(timeout_s)
            if sample is None:
                return self._nothing
            if not inlet.samples_available():
                return np.array((stamp,)), sample[None]
            samples, stamps = inlet.pull_chunk(0.0, min(inlet.samples_available(), MAX_CHUNK_SAMPLES - 1))
        except LostError:
            # liblsl will not hand over what it holds once the sender has gone. It has queued an end mark as well.
            self.lost, self.unread = True, max(inlet.samples_available() - 1, 0)
            return self._nothing
        return np.concatenate(((stamp,), stamps)), np.concatenate((sample[None], samples))
