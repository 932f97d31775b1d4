"""A real daemon in a process of its own, real LSL streams to feed it, and readers of its outlets.

with EyeSender() as eye, LightSender() as light, Daemon("--eye", eye.name, "--light", f"lsl:{light.name}") as daemon:
    daemon.wait_for_samples()
    eye.stop()
    daemon.wait_for_event("tracker_lost")
"""

import subprocess
import tempfile
import threading
import uuid
from pathlib import Path

import numpy as np
import pylsl

from livepupil.outputs import streams
from livepupil.signals import AROUSAL, QUALITY
from tests.support import LIVEPUPIL, wait_until

LAUNCH_TIMEOUT_S = 200  # the first launch compiles the kernels
TOBII_LABELS = ["left_x", "left_y", "left_pupil", "right_x", "right_y", "right_pupil"]


def unique(prefix):
    return f"{prefix}-{uuid.uuid4().hex[:8]}"


def tobii_values(pupil_mm, gaze_x=0.5, gaze_y=0.5):
    """Rows in App-TobiiPro's layout, with both eyes alike."""
    return np.column_stack(np.broadcast_arrays(gaze_x, gaze_y, pupil_mm) * 2)


def wavering_pupil(time_s):
    return tobii_values(4 + 0.2 * np.sin(time_s) + 0.01 * np.sin(37 * time_s))


def blinking_lamp(time_s):
    """Too faintly for the daemon to mind that the pupil does not follow it."""
    return np.where(time_s % 2 < 1, 49.0, 51.0)[:, None]


class Sender:
    """Sends `values(times)` at `rate_hz` from a thread. With `rate_hz=None` it sends only what `push` is given.

    `values` and `paused` may be changed while it runs. `times` lists the stamps sent. `stop` destroys the outlet.
    """

    def __init__(self, info, labels, values, rate_hz, chunk_size=0):
        info.set_channel_labels(labels)
        self.name, self.values, self.paused, self.times = info.name(), values, False, []
        self.outlet = pylsl.StreamOutlet(info, chunk_size)
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._send, args=[rate_hz], daemon=True)
        self._thread.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def push(self, time_s, values):
        self.times += list(time_s)
        self.outlet.push_chunk(values, list(time_s))

    def push_due(self, time_s, values, until_s):
        """Send the next part of a recording, and tell whether that was the last."""
        due = slice(len(self.times), np.searchsorted(time_s, until_s))
        self.push(time_s[due], values[due])
        return len(self.times) == len(time_s)

    def stop(self):
        self._stopping.set()
        self._thread.join()
        self.outlet = None

    def _send(self, rate_hz):
        start_s, sent = pylsl.local_clock(), 0
        while rate_hz and not self._stopping.wait(max(1 / rate_hz, 0.005)):
            due = int((pylsl.local_clock() - start_s) * rate_hz)
            time_s, sent = start_s + np.arange(sent + 1, due + 1) / rate_hz, due
            if len(time_s) and not self.paused:
                self.push(time_s, self.values(time_s))


class EyeSender(Sender):
    """As App-TobiiPro sends: a declared rate of 600 whatever the true one, in chunks of 1200."""

    def __init__(self, name=None, rate_hz=120, values=wavering_pupil, source_id=None):
        name = name or unique("eye")
        info = pylsl.StreamInfo(name, "Gaze", 6, 600, "float32", name if source_id is None else source_id)
        super().__init__(info, TOBII_LABELS, values, rate_hz, chunk_size=1200)


class LightSender(Sender):
    """One channel: the luminance of the whole field."""

    def __init__(self, name=None, rate_hz=60, values=blinking_lamp, declared_hz=0):
        name = name or unique("light")
        info = pylsl.StreamInfo(name, "Luminance", 1, declared_hz, "float32", name)
        super().__init__(info, ["luminance"], values, rate_hz)


class Reader:
    """Everything that one stream has sent since it was found. It follows a sender that is restarted."""

    def __init__(self, info):
        self.inlet = pylsl.StreamInlet(info, max_chunklen=1)
        self.inlet.open_stream(30)
        self.info = self.inlet.info(30)
        self.times, self.values = [], []

    def read(self):
        while self.inlet.samples_available():
            values, times = self.inlet.pull_chunk()
            self.times += times
            self.values += values
        return self.times, self.values

    def rows(self):
        """The time, then the channels."""
        times, values = self.read()
        return np.column_stack([times, np.reshape(values, (-1, self.info.channel_count()))])


def find_streams(names, check=lambda: None):
    resolver = pylsl.ContinuousResolver()

    def all_found():
        check()
        found = {info.name(): info for info in resolver.results()}
        return all(name in found for name in names) and [found[name] for name in names]

    return wait_until(all_found, LAUNCH_TIMEOUT_S)


class Daemon:
    """`livepupil run ARGUMENTS`, under a unique name. Entering waits until its loop runs and its outlets are read.

    Samples published before then are not seen, nor are events: to see them all, start the senders afterwards.
    """

    def __init__(self, *arguments, name=None, prefix=(), **popen_options):
        self.name = name or unique("daemon")
        self._log_folder = tempfile.TemporaryDirectory()
        self._log = Path(self._log_folder.name) / "output.txt"
        with self._log.open("w") as log:
            command = [*prefix, *LIVEPUPIL, "run", "--name", self.name, *map(str, arguments)]
            self.process = subprocess.Popen(command, stdout=log, stderr=log, **popen_options)
        self.readers = {}
        self._control = None

    def __enter__(self):
        try:
            found = find_streams([stream.name(self.name) for stream in streams.OUTLETS], self.assert_running)
            self.readers = dict(zip(streams.OUTLETS, map(Reader, found), strict=True))
            self.wait_until(lambda: len(self.arousal()), LAUNCH_TIMEOUT_S)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.readers, self._control = {}, None
        self.process.kill()
        self.process.wait()
        print(self.output())  # pytest shows it when the test fails
        self._log_folder.cleanup()

    def pupil(self):
        """Rows of `signals.OUTPUT_COLUMNS`."""
        return self.readers[streams.PUPIL_STREAM].rows()

    def arousal(self):
        """Rows of the time, then `signals.FEEDBACK_CHANNELS`."""
        return self.readers[streams.AROUSAL_STREAM].rows()

    def light(self):
        """Rows of the time, then `signals.LIGHT_CHANNELS`."""
        return self.readers[streams.LIGHT_STREAM].rows()

    def events(self, name=None, after_s=-np.inf):
        times, values = self.readers[streams.EVENTS_STREAM].read()
        events = (streams.decode_event(time_s, text) for time_s, (text,) in zip(times, values, strict=True))
        return [event for event in events if name in (None, event.name) and event.time_s > after_s]

    def states(self, after_s=-np.inf):
        times, values = self.readers[streams.STATE_STREAM].read()
        return [streams.decode_state(text) for time_s, (text,) in zip(times, values, strict=True) if time_s > after_s]

    def output(self):
        """What it has printed."""
        return self._log.read_text(errors="replace")

    def assert_running(self):
        assert self.process.poll() is None, self.output()

    def wait_until(self, condition, timeout_s=30):
        return wait_until(lambda: self.assert_running() or condition(), timeout_s)

    def wait_for_samples(self, count=1, after_s=-np.inf, good=False):
        """The rows of `_pupil` stamped after `after_s` (if `good`, those with quality), once there are `count`."""

        def wanted():
            rows = self.pupil()
            return rows[(rows[:, 0] > after_s) & ((rows[:, QUALITY] > 0) | (not good))]

        self.wait_until(lambda: len(wanted()) >= count)
        return wanted()

    def wait_for_event(self, name, after_s=-np.inf):
        return self.wait_until(lambda: self.events(name, after_s))[0]

    def assert_learning_was_kept(self):
        """A daemon that had started afresh would have made a second baseline, and had no arousal meanwhile."""
        (baseline,) = self.events("baseline_ready")
        rows = self.wait_for_samples(after_s=baseline.time_s + 0.5, good=True)
        assert np.isfinite(rows[:, AROUSAL]).all()

    def next_state(self):
        now_s = pylsl.local_clock()
        return self.wait_until(lambda: self.states(now_s))[0]

    def send(self, text):
        """Send a command or a marker on `_control`."""
        self._control = self._control or control_outlet(self.name)
        self._control.push_sample([text])

    def stop(self):
        """Stop it as a service manager does, and return its exit status."""
        self.process.terminate()
        return self.process.wait(30)

    def signal(self, number):
        self.process.send_signal(number)


def control_outlet(daemon_name):
    """A `_control` stream, once the daemon is listening to it."""
    name = streams.CONTROL_STREAM.name(daemon_name)
    outlet = pylsl.StreamOutlet(pylsl.StreamInfo(name, "Markers", 1, 0, "string", unique(name)))
    wait_until(outlet.have_consumers)
    return outlet
