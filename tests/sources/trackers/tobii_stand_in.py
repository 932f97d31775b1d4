"""A stand-in for `tobii_research`. A test compares its names and keys with the real package's, on Python 3.10."""

import math
import threading
import time
from types import SimpleNamespace

EYETRACKER_GAZE_DATA = "eyetracker_gaze_data"
EYETRACKER_NOTIFICATION_CONNECTION_LOST = "eyetracker_notification_connection_lost"
EYETRACKER_NOTIFICATION_DISPLAY_AREA_CHANGED = "eyetracker_notification_display_area_changed"

_plugged_in = {}
_CORNERS = {"top_left": (-260.0, 310.0, 0.0), "top_right": (260.0, 310.0, 0.0), "bottom_left": (-260.0, 10.0, 0.0)}


class EyeTrackerConnectionFailedError(Exception):
    pass


class EyeTrackerLicenseError(Exception):
    pass


class EyeTrackerSavedLicenseFailedToApplyError(Exception):
    pass


def get_system_time_stamp():
    """Microseconds, on a clock that is not LSL's."""
    return round((time.perf_counter() + 5000) * 1e6)


def find_all_eyetrackers():
    return tuple(EyeTracker(address) for address in list(_plugged_in))


def _gaze_data(number):
    """The eyes are 65 cm before the screen's centre, and the right one is lost."""
    return {
        "device_time_stamp": number,
        "system_time_stamp": get_system_time_stamp(),
        "left_gaze_point_on_display_area": (0.25, 0.75),
        "left_gaze_point_in_user_coordinate_system": (-130.0, 85.0, 0.0),
        "left_gaze_point_validity": 1,
        "left_pupil_diameter": 4 + 0.1 * math.sin(number / 50),
        "left_pupil_validity": 1,
        "left_gaze_origin_in_user_coordinate_system": (0.0, 160.0, 650.0),
        "left_gaze_origin_validity": 1,
        "right_gaze_point_on_display_area": (0.0, 0.0),
        "right_gaze_point_in_user_coordinate_system": (0.0, 0.0, 0.0),
        "right_gaze_point_validity": 0,
        "right_pupil_diameter": 3.0,
        "right_pupil_validity": 0,
        "right_gaze_origin_in_user_coordinate_system": (0.0, 0.0, 0.0),
        "right_gaze_origin_validity": 0,
    }


class _Hardware:
    """Calls back from its own thread. Subscriptions do not survive unplugging."""

    def __init__(self, serial_number, licensed=True):
        self.serial_number, self.address, self.licensed = serial_number, f"tobii-prp://{serial_number}", licensed
        self.callbacks = {}
        _plugged_in[self.address] = self
        threading.Thread(target=self._stream, daemon=True).start()

    def _stream(self):
        number = 0
        while _plugged_in.get(self.address) is self:
            if callback := self.callbacks.get(EYETRACKER_GAZE_DATA):
                callback(_gaze_data(number := number + 1))
            time.sleep(1 / 120)

    def unplug(self, notify=True):
        del _plugged_in[self.address]
        if notify and (callback := self.callbacks.get(EYETRACKER_NOTIFICATION_CONNECTION_LOST)):
            callback({"system_time_stamp": get_system_time_stamp()})


class EyeTracker:
    model = "Stand-in"

    def __init__(self, address):
        if address not in _plugged_in:
            raise EyeTrackerConnectionFailedError("The connection to the eye tracker failed")
        self._hardware = _plugged_in[address]

    @property
    def address(self):
        return self._hardware.address

    @property
    def serial_number(self):
        return self._hardware.serial_number

    def get_display_area(self):
        return SimpleNamespace(**_CORNERS, bottom_right=(260.0, 10.0, 0.0), width=520.0, height=300.0)

    def subscribe_to(self, subscription_type, callback, as_dictionary=False):
        assert as_dictionary
        if not self._hardware.licensed:
            raise EyeTrackerLicenseError("Insufficient license level when using a restricted feature")
        self._hardware.callbacks[subscription_type] = callback

    def unsubscribe_from(self, subscription_type, callback=None):
        if _plugged_in.get(self.address) is not self._hardware:
            raise EyeTrackerConnectionFailedError("The connection to the eye tracker failed")
        self._hardware.callbacks.pop(subscription_type, None)
