"""Run a recording of a daemon through the pipeline again, with the light that the daemon saw."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from livepupil.descriptions import validated
from livepupil.errors import LivepupilError
from livepupil.models.person import load_if_present
from livepupil.outputs.streams import LIGHT_STREAM, STATE_STREAM
from livepupil.pipeline.hindsight import correct_with_hindsight
from livepupil.pipeline.offline import process_with_commands
from livepupil.pipeline.pipeline import Pipeline
from livepupil.settings import Settings
from livepupil.settings.display import DisplaySettings
from livepupil.signals import REGIONS, TIME, Event, EyeFormat, Floats, Light
from livepupil.sources.files.eye import Marker
from livepupil.sources.files.lab_streams import xdf_markers
from livepupil.sources.files.stretches import DaemonStreams, Stretch
from livepupil.sources.files.xdf import XdfFile, XdfStream

MATCHES_LIVE = "The replay matches the live output."
_STALE_S = LIGHT_STREAM.channels.index("stale_s")
_LIGHT_HOLDS_S = 0.2


def is_replayable(xdf: XdfFile) -> bool:
    return bool(_state_streams(xdf))


def open_replay(xdf: XdfFile, settings: Settings, name: str | None = None) -> "Replay":
    """Settings that the user gave replace the recorded ones. `name` picks a daemon, as NAME or NAME@HOST."""
    daemons = {f"{each.name.removesuffix(STATE_STREAM.suffix)}@{each.host}": each for each in _state_streams(xdf)}
    chosen = [stream for address, stream in daemons.items() if name in (None, address, address.rpartition("@")[0])]
    if len(chosen) != 1:
        raise LivepupilError(f"{xdf.path} holds the daemons {', '.join(daemons)}. Choose one with --name.")
    try:
        return Replay(DaemonStreams(xdf, chosen[0]), settings)
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise LivepupilError(
            f"{xdf.path} has a damaged {chosen[0].name} ({error!r}). Correct it afresh with --video or --light."
        ) from error


def _state_streams(xdf: XdfFile) -> list[XdfStream]:
    return [each for each in xdf.streams if each.type == STATE_STREAM.type and each.sample_count]


class Replay:
    """`notes` are for the user, and are complete once `rows` has been read to its end."""

    def __init__(self, daemon: DaemonStreams, given: Settings) -> None:
        self.settings, self._changed = _merged(daemon.states[-1]["settings"], given)
        self._stretches = list(daemon.stretches(self.settings))
        self.sample_count = sum(len(stretch.eye_rows) for stretch in self._stretches)
        if not self.sample_count:
            raise LivepupilError(f"The daemon {daemon.name} had no eye samples in this recording. Choose another file.")
        self._format = self._stretches[0].eye_format
        chunks = list(self.eye_chunks())
        self.start_s, self.end_s = chunks[0][0, TIME], chunks[-1][-1, TIME]
        self.events, self._xdf, self._state_stream = daemon.events, daemon.xdf, daemon.state_stream
        self.notes: list[str] = []
        if left_out := len(daemon.pupil.time_s) - self.sample_count:
            self.notes.append(f"{left_out} samples from before the first state, or with no raw sample, are left out.")

    @property
    def format(self) -> EyeFormat:
        if any(stretch.eye_format.unit != self._format.unit for stretch in self._stretches):
            raise LivepupilError("The pupil's unit changes within this recording, so only `correct` can use it.")
        return self._format

    @property
    def markers(self) -> list[Marker]:
        return xdf_markers(self._xdf, self._state_stream)

    @property
    def people(self) -> int:
        """How many people's samples it holds, as `new_person` tells them apart."""
        arrivals_s = [event.time_s for event in self.events if event.name == "new_person"]
        return 1 + sum(self.start_s < time_s < self.end_s for time_s in arrivals_s)

    def eye_chunks(self) -> Iterator[Floats]:
        return (stretch.eye_rows for stretch in self._stretches if len(stretch.eye_rows))

    def lights(self) -> Iterator[Light]:
        return _lights(self._stretches)

    def rows(self, hindsight: bool = False) -> Iterator[Floats]:
        """Output rows: the live ones, unless a setting has changed or `hindsight` is asked for."""
        if hindsight:
            return self._with_hindsight()
        if self._changed:
            self.notes.append(f"Replayed from a cold start, since these settings changed: {', '.join(self._changed)}.")
            return self._from_cold()
        pipeline = Pipeline(self.settings, self._format)
        try:
            for stretch in self._stretches:
                pipeline.restore(stretch.snapshot)
        except LivepupilError as error:
            self.notes.append(f"{error} Replayed from a cold start, so the values differ from the live ones.")
            return self._from_cold()
        return self._exactly(pipeline)

    def _exactly(self, pipeline: Pipeline) -> Iterator[Floats]:
        """Each stretch starts from its own state, so a gap in the recording spoils that stretch alone."""
        differing = 0
        for stretch in self._stretches:
            if len(stretch.eye_rows):
                pipeline.restore(stretch.snapshot)
                rows = _drive(pipeline, stretch, stretch.commands[stretch.waiting_commands :])
                same = np.isclose(rows[:, 1:], stretch.published, rtol=1e-6, atol=1e-6, equal_nan=True)
                differing += int(np.count_nonzero(~same.all(axis=1)))
                yield rows
        self.notes.append(
            f"{differing} of {self.sample_count} samples differ from the live output, where a stream has a gap or ends."
            if differing
            else MATCHES_LIVE
        )

    def _from_cold(self) -> Iterator[Floats]:
        for _, run in groupby(self._stretches, lambda stretch: stretch.run):
            stretches = list(run)
            pipeline = Pipeline(self.settings, stretches[0].eye_format, load_if_present(self.settings.person))
            for stretch in stretches:
                pipeline.set_eye_format(stretch.eye_format)
                yield _drive(pipeline, stretch, stretch.commands)

    def _with_hindsight(self) -> Iterator[Floats]:
        """Each person, tracker and run of the daemon is fitted apart."""
        person = load_if_present(self.settings.person)
        for (_, eye_format), group in groupby(self._stretches, lambda stretch: (stretch.run, stretch.eye_format)):
            stretches = list(group)
            eye_rows = np.concatenate([stretch.eye_rows for stretch in stretches])
            commands = [command for stretch in stretches for command in stretch.commands]
            arrivals_s = [command.time_s for command in commands if command.name == "new_person"]
            for index, rows in enumerate(np.split(eye_rows, np.searchsorted(eye_rows[:, TIME], arrivals_s))):
                person = None if index else person
                if len(rows):
                    during = [command for command in commands if rows[0, TIME] <= command.time_s <= rows[-1, TIME]]
                    lights = _lights(stretches)
                    yield from correct_with_hindsight(self.settings, eye_format, [rows], lights, person, during)


def _merged(recorded: dict, given: Settings) -> tuple[Settings, list[str]]:
    """The settings to replay with, and the names of those that differ from the live ones."""
    # The person file has moved on since; what it held then is in the state. Other releases have other settings.
    known = {key: value for key, value in recorded.items() if key in Settings.model_fields and key != "person"}
    live = validated(Settings, known, "The recorded settings are not understood")
    changed = sorted(key for key in given.model_fields_set if getattr(given, key) != getattr(live, key))
    if display := [key for key in changed if key in DisplaySettings.model_fields]:
        raise LivepupilError(
            f"The recording holds light, not pictures, so {', '.join(display)} cannot be changed in a replay. "
            "Leave that out, or give the pictures with --video."
        )
    return live.model_copy(update={key: getattr(given, key) for key in changed}), changed


def _drive(pipeline: Pipeline, stretch: Stretch, commands: Sequence[Event]) -> Floats:
    pipeline.add_recorded_light(*stretch.light)
    return process_with_commands(pipeline, stretch.eye_rows, commands)


def _lights(stretches: Sequence[Stretch]) -> Iterator[Light]:
    for time_s, channels in (stretch.light for stretch in stretches):
        if len(time_s):
            yield Light(
                time_s, np.where(channels[:, _STALE_S, None] > 0, np.nan, channels[:, :REGIONS]), _LIGHT_HOLDS_S
            )
