"""An eye file and its light, opened, checked and put on one clock."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from livepupil.errors import LivepupilError
from livepupil.models.person import load_if_present
from livepupil.pipeline.hindsight import correct_with_hindsight
from livepupil.pipeline.offline import correct_chunks, no_light
from livepupil.pipeline.pipeline import Pipeline
from livepupil.settings import Settings
from livepupil.signals import EyeFormat, Floats, Light
from livepupil.sources.files.alignment import check_gaze, check_overlap, video_start_s
from livepupil.sources.files.eye import EyeFile, Marker, survey_eye_file
from livepupil.sources.files.eye_table import open_eye_table
from livepupil.sources.files.eyelink import is_eyelink, open_eyelink
from livepupil.sources.files.lab_streams import open_eye_stream, open_light_stream
from livepupil.sources.files.light import LightFile, open_light_table, open_video
from livepupil.sources.files.replay import Replay, is_replayable, open_replay
from livepupil.sources.files.xdf import XdfFile, is_xdf

NO_LIGHT = "none"
_STREAM_PREFIX = "lsl:"


@dataclass(frozen=True)
class Recording:
    """`eye_chunks` and `lights` start afresh at each call. `notes` are for the user; `rows` may add to them."""

    settings: Settings  # the user's, and what the file adds to them
    format: EyeFormat
    eye_chunks: Callable[[], Iterator[Floats]]
    lights: Callable[[], Iterator[Light]]
    markers: Sequence[Marker]
    start_s: float
    end_s: float
    sample_count: int
    video_start_s: float | None
    notes: list[str]

    def reporting(self, report: Callable[[float], None]) -> "Recording":
        """The same recording, which tells `report` what share of its time the light has been read for."""

        def lights() -> Iterator[Light]:
            for light in self.lights():
                yield light
                report(min(max(light.time_s[-1] - self.start_s, 0) / (self.end_s - self.start_s or 1), 1))

        return replace(self, lights=lights)

    def rows(self, hindsight: bool = False) -> Iterator[Floats]:
        """An output row for every eye sample. With `hindsight`, none comes before all of the light is read."""
        person = load_if_present(self.settings.person)
        if hindsight:
            return correct_with_hindsight(self.settings, self.format, self.eye_chunks(), self.lights(), person)
        return self._as_if_live(Pipeline(self.settings, self.format, person))

    def _as_if_live(self, pipeline: Pipeline) -> Iterator[Floats]:
        mismatches_s = []
        for rows in correct_chunks(pipeline, self.eye_chunks(), self.lights()):
            mismatches_s += [event.time_s for event in pipeline.take_events() if event.name == "light_mismatch"]
            yield rows
        if mismatches_s:
            self.notes.append(
                f"At {mismatches_s[0]:.0f} s the light was found not to explain the pupil, and quality is 0 while that "
                "lasts. Check that it is the light that this person saw, and that its times match the eye's."
            )


def open_recording(
    eye_file: Path,
    settings: Settings,
    video: Path | None = None,
    light: str | Path | None = None,
    video_start: str | None = None,
    eye: str | None = None,
    name: str | None = None,
) -> Recording | Replay:
    """`light` is a table, "none" or lsl:NAME. In an XDF file, `eye` picks the tracker and `name` the daemon.

    A daemon's recording opens as a replay, which reads alike and can also reproduce the live output.
    """
    if video and light:
        raise LivepupilError("--video and --light both say where the light comes from. Give only one.")
    if video_start is not None and not video:
        raise LivepupilError("--video-start aligns a video. Give --video too, or leave it out.")
    xdf = XdfFile(eye_file) if is_xdf(eye_file) else None
    if xdf and not (video or light or eye) and is_replayable(xdf):
        replay = open_replay(xdf, settings, name)
        replay.notes += _cut_off_notes(xdf)
        return replay
    if name:
        raise LivepupilError("--name picks the daemon to replay from an XDF file, with no --eye, --video or --light.")

    # The light comes first: it says whether gaze matters. A missing one is reported after the eye file's own faults.
    lit = None if video else _open_light(str(light) if light else None, xdf, settings)
    needs_gaze = bool(video or (lit and lit.is_picture))
    eyes = _open_eyes(eye_file, xdf, eye, settings, needs_gaze)
    survey = survey_eye_file(eye_file, eyes)
    notes = _cut_off_notes(xdf) + (check_gaze(eye_file, eyes, survey) if needs_gaze else [])
    if video:
        lit = open_video(video, eyes.settings, video_start_s(eye_file, video_start, survey, may_assume=xdf is None))
    if lit is None:
        raise _no_light_error(eye_file, xdf)
    if light == NO_LIGHT:
        notes.append("No light was given, so nothing was corrected: `corrected` is the cleaned pupil.")
    else:
        notes += check_overlap(eye_file, survey, lit, is_video=bool(video))
    return Recording(
        settings=eyes.settings,
        format=eyes.decoder.format,
        eye_chunks=lambda: (block.rows for block in eyes.blocks() if len(block.rows)),
        lights=lit.chunks,
        markers=survey.markers,
        start_s=survey.start_s,
        end_s=survey.end_s,
        sample_count=survey.sample_count,
        video_start_s=lit.start_s if video else None,
        notes=notes,
    )


def _open_eyes(path: Path, xdf: XdfFile | None, stream: str | None, settings: Settings, needs_gaze: bool) -> EyeFile:
    if xdf:
        return open_eye_stream(xdf, stream, settings, needs_gaze)
    if stream:
        raise LivepupilError(f"--eye picks a stream of an XDF file, and {path} is not one. Leave --eye out.")
    return (open_eyelink if is_eyelink(path) else open_eye_table)(path, settings, needs_gaze)


def _open_light(light: str | None, xdf: XdfFile | None, settings: Settings) -> LightFile | None:
    if light == NO_LIGHT:
        return LightFile(NO_LIGHT, -math.inf, math.inf, lambda: iter([no_light()]))
    if light and not light.startswith(_STREAM_PREFIX):
        return open_light_table(Path(light))
    if xdf:
        return open_light_stream(xdf, light and light.removeprefix(_STREAM_PREFIX), settings)
    if light:
        raise LivepupilError(f"--light {light} names a stream, but the eye file is not XDF. Give a CSV file instead.")
    return None


def _no_light_error(eye_file: Path, xdf: XdfFile | None) -> LivepupilError:
    streams = f" Or name one of its streams with --light lsl:NAME:{xdf.listing()}" if xdf else ""
    return LivepupilError(
        f"{eye_file} does not say what light the person saw. Give --video FILE, --light FILE.csv, or "
        f"--light none to clean the pupil without correcting it.{streams}"
    )


def _cut_off_notes(xdf: XdfFile | None) -> list[str]:
    return [f"{xdf.path} is cut off, as after a crash; all that is whole was read."] if xdf and xdf.cut_off else []
