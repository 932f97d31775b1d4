"""Which of the visible streams is the eye tracker, and how to read it."""

from collections.abc import Sequence

from livepupil.errors import LivepupilError
from livepupil.lsl.description import StreamDescription
from livepupil.lsl.discovery import (
    NETWORK_ADVICE,
    Sighting,
    Unavailable,
    could_be_input,
    full_description,
    is_local,
    listing,
    only_one,
)
from livepupil.settings import Settings
from livepupil.sources.trackers.catalogue import NoPupilError, profile_for
from livepupil.sources.trackers.decoder import Decoder
from livepupil.sources.trackers.profile import matches

MAX_CHANNELS = 512
MAX_RATE_HZ = 5000.0
_EYE_TYPES = ("*gaze*", "*eye*", "*pupil*", "ET")


def claims_to_be_tracker(stream: StreamDescription) -> bool:
    return could_be_input(stream) and matches(_EYE_TYPES, stream.type)


def decoder_for(stream: StreamDescription, settings: Settings) -> Decoder:
    if not could_be_input(stream):
        kind = "carries text" if stream.is_text else "is livepupil's own output"
        raise NoPupilError(f"{stream.address} {kind}, so it is no eye tracker. Give --eye the tracker's stream.")
    if stream.channel_count > MAX_CHANNELS:
        raise NoPupilError(
            f"{stream.address} has {stream.channel_count} channels; a tracker may have {MAX_CHANNELS}. "
            "Send the eye channels in a stream of their own."
        )
    decoder = Decoder(profile_for(stream, settings), stream, settings)
    refuse_excessive_rate(stream, stream.declared_rate_hz)
    return decoder


def refuse_excessive_rate(stream: StreamDescription, rate_hz: float) -> None:
    if rate_hz > MAX_RATE_HZ:
        raise LivepupilError(
            f"{stream.address} runs at {rate_hz:g} Hz, and the limit is {MAX_RATE_HZ:g} Hz. Lower the tracker's rate."
        )


class TrackerPicker:
    """Picks this computer's only tracker."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._objections: dict[str, str | None] = {}

    def __call__(self, seen: Sequence[Sighting]) -> Sighting:
        local = [each for each in seen if is_local(each.stream) and self._is_worth_asking(each.stream)]
        objections = [self._objection(each) for each in local]
        if trackers := [each for each, objection in zip(local, objections, strict=True) if objection is None]:
            return only_one(trackers, "eye trackers to give to --eye")
        for each, objection in zip(local, objections, strict=True):
            if claims_to_be_tracker(each.stream):
                raise Unavailable(objection)
        raise Unavailable(no_tracker_message([each.stream for each in seen]))

    def _is_worth_asking(self, stream: StreamDescription) -> bool:
        # A map by index fits any stream that is wide enough, such as an EEG amplifier's.
        asked_for = self._settings.pupil_channels or self._settings.device
        return claims_to_be_tracker(stream) if asked_for else could_be_input(stream)

    def _objection(self, sighting: Sighting) -> str | None:
        """Why the stream is not a tracker, if it is not."""
        uid = sighting.stream.uid
        if uid not in self._objections:
            try:
                decoder_for(full_description(sighting), self._settings)
            except Unavailable as silence:
                if claims_to_be_tracker(sighting.stream):
                    raise  # it may be the user's, so no other is picked meanwhile
                return str(silence)
            except NoPupilError as objection:
                self._objections[uid] = str(objection)
            except LivepupilError:
                pass  # a tracker that needs a setting, which is asked for once it is picked
        return self._objections.setdefault(uid, None)


def no_tracker_message(streams: Sequence[StreamDescription]) -> str:
    if elsewhere := [stream for stream in streams if claims_to_be_tracker(stream) and not is_local(stream)]:
        return f"No eye tracker on this computer. To use another computer's, give --eye one of: {listing(elsewhere)}."
    visible = listing([stream for stream in streams if could_be_input(stream)])
    return (
        f"No eye tracker yet (visible: {visible}). Start the tracker's LSL app, or name its stream with --eye; "
        f"`livepupil simulate` stands in for one. {NETWORK_ADVICE}"
    )
