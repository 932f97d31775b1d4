"""Live light from a video file, played at its own pace."""

import time

from pylsl import local_clock

from livepupil.settings import Settings
from livepupil.sources.light.feed import LONGEST_WAIT_S, Feed, event_now, one_frame
from livepupil.sources.light.video import Frame, read_frames


def video_feed(path: str, settings: Settings) -> Feed:
    """Plays once, from the moment that it is opened."""
    start_s, shown = 0.0, None
    for frame in read_frames(path, settings):
        if shown is None:
            start_s = local_clock()
            yield event_now("light_found", backend="video", started_s=start_s)
        else:
            yield from _keep_showing(shown, start_s + frame.time_s)
        shown = frame
        yield one_frame(start_s + frame.time_s, frame.cd_m2, frame.aspect, 1 / LONGEST_WAIT_S)
    if shown:
        yield from _keep_showing(shown, start_s + shown.time_s + shown.duration_s)


def _keep_showing(frame: Frame, until_s: float) -> Feed:
    """Repeat a long frame, so that a still picture can be told from a decoder that has fallen behind."""
    while (now_s := local_clock()) < until_s - LONGEST_WAIT_S:
        yield one_frame(now_s, frame.cd_m2, frame.aspect, 1 / LONGEST_WAIT_S)
        time.sleep(LONGEST_WAIT_S)
    time.sleep(max(0.0, until_s - local_clock()))
