"""One recording, sent over real LSL in every sender's layout, gives one corrected trace."""

from contextlib import ExitStack, closing
from dataclasses import replace

import numpy as np
import pylsl
import pytest

from livepupil.pipeline.offline import correct_chunks
from livepupil.pipeline.pipeline import Pipeline
from livepupil.signals import CORRECTED, GAZE_X, PUPIL_LEFT, PUPIL_RIGHT, TIME, Light
from livepupil.simulation.participant import Participant, joined
from livepupil.sources.trackers.live import open_tracker
from tests.daemon.harness import unique
from tests.sources.trackers.layouts import LAYOUTS, SETTINGS
from tests.sources.trackers.pulling import pull_rows
from tests.support import shared, wait_until

SECONDS = 40


def real_recording():
    eye = np.genfromtxt(shared("recordings/steps/s06.eye.csv.gz"), delimiter=",", skip_header=1)[: 250 * SECONDS : 2]
    light = np.genfromtxt(shared("recordings/steps/s06.light.csv.gz"), delimiter=",", skip_header=1)
    pupil_mm = 7 * eye[:, 3] / np.nanmax(eye[:, 3])
    return np.column_stack([eye[:, :3], pupil_mm, 0.95 * pupil_mm]), light[:, 0], light[:, 1]


def simulated_recording():
    participant = Participant(3, 125, gaze=lambda t: 0.5 + 0.05 * np.column_stack([np.sin(t), np.cos(t / 3)]))
    run = joined(participant.watch_scene(lambda t: 3 + 40 * (t // 6 % 3), SECONDS))
    return run.eyes[:, : PUPIL_RIGHT + 1], run.light.time_s, run.light.cd_m2


@pytest.mark.parametrize("recording", [real_recording, simulated_recording])
def test_every_layout_gives_the_same_corrected_trace(recording, monkeypatch):
    # The recording is sent at once. On a busy computer its end would be too old to tell from another clock's.
    monkeypatch.setattr("livepupil.lsl.timeline.MAX_DELAY_S", 10 * SECONDS)
    eyes, light_time_s, cd_m2 = recording()
    assert np.isnan(eyes[:, PUPIL_LEFT]).any(), "the recording should have blinks"
    light = Light(light_time_s, cd_m2.astype(np.float32))
    traces = {}
    with ExitStack() as stack:
        senders = {}
        for key, layout in LAYOUTS.items():
            source_id = unique("layout")
            outlet = pylsl.StreamOutlet(layout.info(source_id), chunk_size=1200)
            senders[key] = outlet, stack.enter_context(closing(open_tracker(source_id, SETTINGS)))
        for key, (outlet, tracker) in senders.items():
            layout = LAYOUTS[key]
            wait_until(lambda tracker=tracker: len(tracker.pull(0)) or tracker.format, 100)
            start_s = pylsl.local_clock() - SECONDS
            outlet.push_chunk(layout.values(*eyes[:, GAZE_X:].T), list(start_s + eyes[:, TIME]))
            rows = pull_rows(tracker, len(eyes))

            assert (tracker.format.device, tracker.format.unit) == (layout.profile, layout.unit), key
            assert tracker.format.foreshortened == (layout.unit == "au"), key
            np.testing.assert_array_equal(rows[:, TIME], start_s + eyes[:, TIME], key)
            rows[:, TIME] = eyes[:, TIME]
            # The same pupil went into every layout, so none of them needs its foreshortening undone.
            output = correct_chunks(Pipeline(SETTINGS, replace(tracker.format, foreshortened=False)), [rows], [light])
            traces[key] = np.concatenate(list(output))[:, CORRECTED]

    reference = traces["App-TobiiPro"]
    assert np.isfinite(reference).mean() > 0.6
    for key, trace in traces.items():
        scale = 1 if LAYOUTS[key].unit == "mm" else np.nanmedian(trace / reference)
        np.testing.assert_allclose(trace / scale, reference, atol=1e-3, err_msg=key)
