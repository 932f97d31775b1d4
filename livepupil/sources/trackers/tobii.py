"""A Tobii screen tracker read through the tobii-research SDK, presented like an LSL stream."""

import math
import queue
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import pylsl

from livepupil.errors import LivepupilError
from livepupil.lsl.description import StreamDescription
from livepupil.lsl.discovery import Unavailable
from livepupil.lsl.link import Keeper, Link, Reader, silence_message
from livepupil.signals import Floats

SDK_NAME = "tobii-sdk"
RESUBSCRIBE_AFTER_S = 2.0
RETRY_S = 0.3

_EYES = ("left", "right")
_EYE_CHANNELS = (
    ("gaze_x", "ScreenX", "normalized"),
    ("gaze_y", "ScreenY", "normalized"),
    ("pupil_mm", "Diameter", "mm"),
)
CHANNELS = (
    *(
        {"label": f"{eye}_{label}", "eye": eye, "type": kind, "unit": unit}
        for eye in _EYES
        for label, kind, unit in _EYE_CHANNELS
    ),
    *({"label": label, "unit": "cm"} for label in ("screen_width_cm", "screen_height_cm", "distance_cm")),
)


def import_sdk() -> Any:
    """Importing starts the SDK's native runtime, so it is put off until a Tobii is asked for."""
    try:
        return import_module("tobii_research")
    except ImportError as error:
        raise LivepupilError(_installation_advice(error)) from error


def _installation_advice(error: ImportError) -> str:
    checkout = Path(__file__).parents[3]
    source = checkout if (checkout / "pyproject.toml").exists() else "PATH/TO/YOUR/CHECKOUT/OF/livepupil"
    install = f'-m pip install "{source}[tobii]"'
    if sys.version_info[:2] == (3, 10):
        return f'Tobii\'s SDK cannot be loaded ({error}). Install it with:\n  "{sys.executable}" {install}'
    python, folder = (
        ("py -3.10", "tobii-env\\Scripts\\") if sys.platform == "win32" else ("python3.10", "tobii-env/bin/")
    )
    return (
        f"Tobii's SDK exists only for Python 3.10, and this is {sys.version_info.major}.{sys.version_info.minor}. "
        f"Publish the tracker from a Python 3.10, then run livepupil without --eye:\n"
        f"  {python} -m venv tobii-env\n  {folder}python {install}\n  {folder}livepupil bridge tobii"
    )


def stream_info(name: str, source_id: str) -> pylsl.StreamInfo:
    """The rate is declared as 0: trackers change it, and some leave out samples when they lose the eyes."""
    info = pylsl.StreamInfo(name, "Gaze", len(CHANNELS), pylsl.IRREGULAR_RATE, "double64", source_id)
    info.desc().append_child("acquisition").append_child_value("manufacturer", "Tobii")
    channels = info.desc().append_child("channels")
    for metadata in CHANNELS:
        channel = channels.append_child("channel")
        for key, value in metadata.items():
            channel.append_child_value(key, value)
    return info


class TobiiSubscription:
    """The SDK calls back on its own thread, holding its lock and hiding exceptions, so callbacks only take note."""

    def __init__(self, sdk: Any, device: Any) -> None:
        self._sdk, self._device = sdk, device
        self._arrivals: queue.SimpleQueue[dict[str, Any]] = queue.SimpleQueue()
        area = device.get_display_area()
        self._screen_cm = [area.width / 10, area.height / 10]
        self._screen_centre_mm = [(a + b) / 2 for a, b in zip(area.top_left, area.bottom_right, strict=True)]
        self.lost = False
        self.called_s = pylsl.local_clock()
        self.refresh_clock_offset()
        self._callbacks = {
            sdk.EYETRACKER_NOTIFICATION_CONNECTION_LOST: self._on_change,
            sdk.EYETRACKER_NOTIFICATION_DISPLAY_AREA_CHANGED: self._on_change,
            sdk.EYETRACKER_GAZE_DATA: self._on_gaze,
        }
        try:
            for topic, callback in self._callbacks.items():
                device.subscribe_to(topic, callback, as_dictionary=True)
        except Exception:
            self.close()
            raise

    @property
    def unread(self) -> int:
        return self._arrivals.qsize()

    def _on_gaze(self, sample: dict[str, Any]) -> None:
        self.called_s = pylsl.local_clock()
        self._arrivals.put(sample)

    def _on_change(self, _: dict[str, Any]) -> None:
        self.lost = True

    def refresh_clock_offset(self) -> None:
        """The SDK's clock is LSL's on Linux, but need not be elsewhere. The quickest of a few readings is the best."""
        readings = [(pylsl.local_clock(), self._sdk.get_system_time_stamp(), pylsl.local_clock()) for _ in range(3)]
        before_s, sdk_us, after_s = min(readings, key=lambda reading: reading[2] - reading[0])
        self.clock_offset_s: float = (before_s + after_s) / 2 - sdk_us / 1e6

    def pull(self, timeout_s: float) -> tuple[Floats, Floats]:
        samples = []
        with suppress(queue.Empty):
            samples.append(self._arrivals.get(timeout=timeout_s))
        samples += [self._arrivals.get() for _ in range(self._arrivals.qsize())]
        stamps = np.array([sample["system_time_stamp"] / 1e6 for sample in samples])
        return stamps, np.array([self._row(sample) for sample in samples]).reshape(-1, len(CHANNELS))

    def _row(self, sample: dict[str, Any]) -> list[float]:
        row: list[float] = []
        distances_mm = []
        for eye in _EYES:
            has_gaze = sample[f"{eye}_gaze_point_validity"]
            row += sample[f"{eye}_gaze_point_on_display_area"] if has_gaze else (math.nan, math.nan)
            row.append(sample[f"{eye}_pupil_diameter"] if sample[f"{eye}_pupil_validity"] else math.nan)
            if sample[f"{eye}_gaze_origin_validity"]:
                origin_mm = sample[f"{eye}_gaze_origin_in_user_coordinate_system"]
                distances_mm.append(math.dist(origin_mm, self._screen_centre_mm))
        return row + self._screen_cm + [sum(distances_mm) / len(distances_mm) / 10 if distances_mm else math.nan]

    def close(self) -> None:
        self.lost = True
        for topic, callback in self._callbacks.items():
            with suppress(Exception):  # a tracker that has gone cannot be unsubscribed from
                self._device.unsubscribe_from(topic, callback)


class TobiiKeeper(Keeper[Reader]):
    """`which` is a serial number or an address; if empty, the only tracker is taken, and never another after it."""

    def __init__(self, which: str, prepare: Callable[[StreamDescription], Reader]) -> None:
        self._sdk, self._which, self._prepare = import_sdk(), which, prepare
        self._subscription: TobiiSubscription | None = None
        super().__init__()

    def _tend(self, link: Link[Reader] | None) -> None:
        if subscription := self._subscription:
            # Gaze is not promised to resume by itself after a lost connection.
            if not subscription.lost and pylsl.local_clock() - subscription.called_s < RESUBSCRIBE_AFTER_S:
                return
            if link and not subscription.lost:
                self.problem = silence_message(link.stream)
            self._unsubscribe()
        try:
            self._connect()
        except LivepupilError:
            self._stop.wait(RETRY_S)
            raise
        except (self._sdk.EyeTrackerLicenseError, self._sdk.EyeTrackerSavedLicenseFailedToApplyError) as error:
            raise LivepupilError(
                f"The Tobii tracker refuses: {error}. Apply its licence in Tobii Pro Eye Tracker Manager."
            ) from error
        except Exception as error:  # the SDK's exceptions have no common base
            self._stop.wait(RETRY_S)
            raise Unavailable(f"The Tobii tracker does not answer: {error}. Check its cable and power.") from error

    def _connect(self) -> None:
        device = self._sdk.EyeTracker(self._which) if "://" in self._which else self._find()
        self._which = self._which or device.serial_number
        info = stream_info(SDK_NAME, f"Tobii-{device.serial_number}")
        stream = StreamDescription.from_xml(info.as_xml())
        reader = self._prepare(stream)
        self._subscription = TobiiSubscription(self._sdk, device)
        self.link = Link(self._subscription, stream, reader)
        if self._stop.is_set():
            self._unsubscribe()

    def _find(self) -> Any:
        devices = self._sdk.find_all_eyetrackers()
        names = ", ".join(f"{each.serial_number} ({each.model} at {each.address})" for each in devices) or "none"
        wanted = [each for each in devices if self._which in ("", each.serial_number)]
        if not wanted:
            raise Unavailable(
                f"No Tobii tracker {self._which or 'yet'} (found: {names}). Check its cable, and that Tobii Pro Eye "
                "Tracker Manager sees it."
            )
        if len(wanted) > 1:
            raise LivepupilError(
                f"There are several Tobii trackers: {names}. Name one, as in --eye {SDK_NAME}:SERIAL or "
                "`livepupil bridge tobii:SERIAL`."
            )
        return wanted[0]

    def _unsubscribe(self) -> None:
        subscription, self._subscription = self._subscription, None
        if subscription:
            subscription.close()

    def close(self) -> None:
        super().close()
        self._unsubscribe()
