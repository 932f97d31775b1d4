"""Show the slides, record the pupil, and fit."""

from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np
from pylsl import local_clock
from PySide6.QtWidgets import QApplication

from livepupil.calibration.slides import SLIDES
from livepupil.calibration.verdict import check_coverage, keep_if_good
from livepupil.calibration.window import SlideWindow
from livepupil.daemon.claims import claim_person_file
from livepupil.errors import LivepupilError
from livepupil.light.grid import GridMeter
from livepupil.models.person import load_if_present
from livepupil.monitor.application import start_qt
from livepupil.monitor.series import between
from livepupil.pipeline.hindsight import fit_person
from livepupil.settings import Settings
from livepupil.signals import EyeFormat, Floats, Light
from livepupil.sources.trackers.live import Tracker, open_tracker

TRACKER_WAIT_S = 15.0
SETTLING_S = 4.0  # at first the pupil still answers whatever was on the screen before
_PULL_S = 0.01


def calibrate_into(path: Path, eye: str | None, screen: int, seconds: float, settings: Settings) -> str:
    """Returns the verdict. All that can be checked is checked before the participant's minute is spent."""
    with ExitStack() as claim:
        claim.callback(claim_person_file(path).release)
        load_if_present(path)  # anything but a person file is refused, never overwritten
        start_qt()
        with closing(SlideWindow(screen)) as window, closing(open_tracker(eye, settings)) as tracker:
            print("Looking for the eye tracker.", flush=True)
            eye_format = _wait_for_tracker(tracker)
            settings = settings.model_copy(update=tracker.display_overrides)
            eye_rows, light = _record(window, tracker, settings, seconds)
        check_coverage(eye_rows, seconds - SETTLING_S)
        print("Fitting (the first time, this compiles for a minute).", flush=True)
        return keep_if_good(fit_person(settings, [(eye_format, [eye_rows], [light])]).person, path)


def _wait_for_tracker(tracker: Tracker) -> EyeFormat:
    deadline_s = local_clock() + TRACKER_WAIT_S
    while not (len(tracker.pull(0.1)) and tracker.format):
        if local_clock() > deadline_s:
            raise LivepupilError(f"No eye samples came. {tracker.describe().get('problem') or 'Check the tracker.'}")
    if tracker.gaze_on == "headset":
        raise LivepupilError(
            "The calibration is shown on a screen, but this tracker is in a headset. "
            "Let `livepupil run --person FILE` learn during play instead."
        )
    return tracker.format


def _record(window: SlideWindow, tracker: Tracker, settings: Settings, seconds: float) -> tuple[Floats, Light]:
    """The eye rows, and the light as it was shown."""
    meter = GridMeter(settings)
    grids = np.stack([meter.measure(slide.bgra()) for slide in SLIDES])
    window.showFullScreen()
    end_s, shown_s, eye_chunks = local_clock() + seconds, [], []
    for slide in SLIDES:
        if local_clock() + 1 > end_s:
            break
        window.show_slide(slide)
        shown_s.append(local_clock())
        while local_clock() < shown_s[-1] + slide.seconds:
            eye_chunks.append(tracker.pull(_PULL_S))
            QApplication.processEvents()
            if not window.isVisible():
                raise LivepupilError("The calibration was stopped. Nothing was saved.")
    eye_rows = between(np.concatenate(eye_chunks), shown_s[0] + SETTLING_S, np.inf)
    return eye_rows, Light(np.array(shown_s), grids[: len(shown_s)], aspect=window.width() / window.height())
