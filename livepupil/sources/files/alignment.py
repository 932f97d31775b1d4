"""Check that a recording's light and other tables belong with its eye samples, in time and in place."""

import math
from contextlib import suppress
from pathlib import Path

from livepupil.errors import LivepupilError
from livepupil.signals import Floats
from livepupil.sources.files.eye import EyeFile, Survey
from livepupil.sources.files.light import LightFile

MARKER_PREFIX = "marker:"
_MIN_SHARE_ON_DISPLAY = 0.1
_MIN_COVERAGE = 0.9
_OTHER_UNIT_RATIO = 300  # milliseconds and seconds differ 1000 times, less what one file has beyond the other
_MIN_SPAN_S = 3.0  # a shorter eye file says nothing of the light's unit


def video_start_s(path: Path, start: str | None, survey: Survey, may_assume: bool) -> float:
    """`start` is a time in seconds, or the text of a marker. `may_assume` says that the file's time 0 has a meaning."""
    if start is None:
        if may_assume:
            return 0.0
        raise LivepupilError(f"The times in {path} do not say when the video began. {_how_to_align(survey)}")
    with suppress(ValueError):
        if math.isfinite(seconds := float(start)):
            return seconds
    text = start.removeprefix(MARKER_PREFIX).strip()
    times_s = sorted({marker.time_s for marker in survey.markers if marker.text == text})
    if not times_s:
        raise LivepupilError(f"{path} has no marker {text!r}. {_how_to_align(survey)}")
    if len(times_s) > 1:
        times = ", ".join(f"{time_s:.4f}" for time_s in times_s[:10])
        raise LivepupilError(f"{path} has {len(times_s)} markers {text!r}. Give --video-start one's time: {times}.")
    return times_s[0]


def _how_to_align(survey: Survey) -> str:
    advice = f"Give --video-start the time of its first frame in seconds (the first sample is at {survey.start_s:.3f})"
    texts = list(dict.fromkeys(marker.text for marker in survey.markers))
    listing = ", ".join(repr(text[:60]) for text in texts[:20]) + ", ..." * (len(texts) > 20)
    return f"{advice}, or a marker: {listing}." if texts else f"{advice}."


def check_overlap(path: Path, survey: Survey, light: LightFile, is_video: bool) -> list[str]:
    """Refuse a light that is plainly on another clock. Returns notes on one that covers only a part."""
    if light.last_value_holds and light.start_s == light.end_s <= survey.start_s:
        return []  # one value is a constant light
    spans = (
        f"{path} runs from {survey.start_s:.3f} to {survey.end_s:.3f} s, "
        f"and {light.name} from {light.start_s:.3f} to {light.end_s:.3f} s"
    )
    if light.start_s > survey.end_s or light.end_s < survey.start_s:
        remedy = _how_to_align(survey) if is_video else "Put both on one clock, in seconds."
        raise LivepupilError(f"The eye and the light do not overlap in time: {spans}. {remedy}")
    eye_span_s, light_span_s = survey.end_s - survey.start_s, light.end_s - light.start_s
    is_far_longer = _MIN_SPAN_S < eye_span_s < light_span_s / _OTHER_UNIT_RATIO and math.isfinite(light_span_s)
    if is_far_longer and light.step_s >= 1:
        raise LivepupilError(f"The light's times are plainly not seconds: {spans}. Write time_s in seconds.")
    # A sender of changes is silent after the last one, so its early end is noted only when that leaves most unlit.
    covered_s = min(light.end_s, survey.end_s) - max(light.start_s, survey.start_s)
    late_s, needed = light.start_s - survey.start_s, 0.5 if light.last_value_holds else _MIN_COVERAGE
    if covered_s >= needed * eye_span_s and late_s <= (1 - _MIN_COVERAGE) * eye_span_s:
        return []
    note = f"The light covers only part of the recording: {spans}."
    if late_s > 0:
        note += " Before its start, quality is 0."
    if light.end_s < survey.end_s:
        note += " Its last value was held to the end." if light.last_value_holds else " After its end, quality is 0."
    return [note]


def check_clock(path: Path, time_s: Floats, start_s: float, end_s: float) -> None:
    """Refuse a table of events or values that is plainly not on the clock of what it goes with."""
    first_s, last_s = time_s.min(), time_s.max()
    if first_s > end_s or last_s < start_s or last_s - first_s > _OTHER_UNIT_RATIO * max(end_s - start_s, _MIN_SPAN_S):
        raise LivepupilError(
            f"{path} runs from {first_s:.3f} to {last_s:.3f} s, but what it goes with from {start_s:.3f} to "
            f"{end_s:.3f} s. Put both on one clock, in seconds."
        )


def check_gaze(path: Path, eyes: EyeFile, survey: Survey) -> list[str]:
    """Where the light is a picture: refuse gaze that cannot be placed in it. Returns notes on doubtful gaze."""
    gaze_on, settings = eyes.decoder.gaze_on, eyes.settings
    assumed = "so the person is taken to look at the picture's centre"
    if gaze_on == "none":
        return [f"There is no gaze, {assumed}."]
    if gaze_on == "scene" and settings.gaze != "scene":
        return [
            f"The gaze in {path} is a scene camera's, not a display's, {assumed}. "
            "If the video is that camera's, give --gaze scene."
        ]
    if gaze_on == "headset" and not settings.view_tangents:
        raise LivepupilError(
            f"The gaze in {path} is a direction in a headset. Say which with --headset, to place it in the picture."
        )
    if survey.gaze_on_display < _MIN_SHARE_ON_DISPLAY * survey.with_pupil:
        raise LivepupilError(
            f"The gaze in {path} is missing or off the display nearly all the time. gaze_x and gaze_y run from 0 to 1; "
            "gaze in pixels needs the right --screen-pixels. To do without gaze, give --gaze none."
        )
    if survey.gaze_on_display < survey.with_pupil / 2:  # as when its origin is the centre
        return [
            f"Only {survey.gaze_on_display / survey.with_pupil:.0%} of the gaze is on the display. Check that it runs "
            "from 0 to 1 from the top left, or that --screen-pixels is right."
        ]
    return []
