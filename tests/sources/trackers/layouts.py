"""Each sender's stream, as its source code builds it: channels, units, axes, blinks and declared rate.

A layout's `encode(x, y, left, right)` takes gaze from the top left and pupils in mm, all NaN where lost.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pylsl

from livepupil.lsl.description import StreamDescription
from livepupil.settings import Settings

EYES = ("left", "right")
SETTINGS = Settings(screen_pixels="1920x1080", view_tangents=(-1.355, 1.209, -1.424, 1.428))


class Layout(NamedTuple):
    profile: str
    name: str
    type: str
    declared_hz: float
    format: str
    channels: list  # metadata of each
    encode: Callable
    gaze_on: str = "screen"
    unit: str = "mm"

    def info(self, source_id="", name=None):
        info = pylsl.StreamInfo(
            name or self.name, self.type, len(self.channels), self.declared_hz, self.format, source_id
        )
        if any(self.channels):
            channels = info.desc().append_child("channels")
            for metadata in self.channels:
                channel = channels.append_child("channel")
                for key, value in metadata.items():
                    channel.append_child_value(key, value)
        return info

    def description(self):
        return StreamDescription.from_xml(self.info().as_xml())

    def values(self, x, y, left, right):
        """What `encode` leaves out holds a decoy, which would pass for a pupil."""
        values = np.full((len(x), len(self.channels)), 2.5)
        labels = [channel.get("label") for channel in self.channels]
        for key, column in self.encode(x, y, left, right).items():
            values[:, key if isinstance(key, int) else labels.index(key)] = column
        return values


def labelled(labels, **common):
    return [{"label": label, **common} for label in labels]


def filled(values, code):
    return np.where(np.isnan(values), code, values)


def seen(values):
    return ~np.isnan(values)


def tobii_pro_app(stream_type="Gaze"):
    kinds = {
        "x": {"type": "ScreenX", "unit": "screencoords"},
        "y": {"type": "ScreenY", "unit": "screencoords"},
        "pupil": {"type": "pupilsize"},
    }
    channels = [{"label": f"{eye}_{kind}", "eye": eye, **rest} for eye in EYES for kind, rest in kinds.items()]

    def encode(x, y, left, right):
        return dict(enumerate([x, y, left, x, y, right]))

    return Layout("tobii-pro-app", "Tobii", stream_type, 600, "float32", channels, encode)


def tobiilsl():
    widths = {
        "gaze_origin_validity": 1,
        "gaze_origin_in_user_coordinate_system": 3,
        "gaze_origin_in_trackbox_coordinate_system": 3,
        "gaze_point_validity": 1,
        "gaze_point_in_user_coordinate_system": 3,
        "gaze_point_on_display_area": 2,
        "pupil_validity": 1,
        "pupil_diameter": 1,
    }
    labels = ["device_time_stamp"] + [
        f"{eye}_{key}" + (f"_{n}" if width > 1 else "")
        for key, width in widths.items()
        for eye in EYES
        for n in range(width)
    ]

    def encode(x, y, left, right):
        gaze = {15: seen(x), 16: seen(x), 23: filled(x, 0), 24: filled(y, 0), 25: filled(x, 0), 26: filled(y, 0)}
        return gaze | {27: seen(left), 28: seen(right), 29: filled(left, 3), 30: filled(right, 3)}

    return Layout("tobiilsl", "Tobii", "ET", 90, "float32", labelled(labels, type="ET", unit="device"), encode)


def titta(track_box):
    def point(name, kind, axes="XYZ", unit="mm"):
        return [(f"{axis.lower()}.{name}", kind + axis, unit) for axis in axes]

    def flags(name):
        return [(f"valid.{name}", "ValidFlag", "bool"), (f"available.{name}", "AvailableFlag", "bool")]

    one_eye = [
        *point("position_on_display_area.gaze_point", "Screen", "XY", "normalized"),
        *point("position_in_user_coordinates.gaze_point", "Intersection"),
        *flags("gaze_point"),
        ("diameter.pupil", "Diameter", "mm"),
        *flags("pupil"),
        *point("position_in_user_coordinates.gaze_origin", "Pupil"),
        *(point("position_in_track_box_coordinates.gaze_origin", "Pupil", unit="normalized") if track_box else []),
        *flags("gaze_origin"),
        ("diameter.eye_openness", "EyeLidDistance", "mm"),
        *flags("eye_openness"),
    ]
    channels = [
        {"label": f"{name}.{eye}_eye", "eye": eye, "type": kind, "unit": unit}
        for eye in EYES
        for name, kind, unit in one_eye
    ]

    def encode(x, y, left, right):
        columns = {}
        for first, pupil in ((0, left), (len(one_eye), right)):
            own = {0: x, 1: y, 5: seen(x), 7: filled(pupil, 3), 8: seen(pupil), len(one_eye) - 3: 11 * seen(pupil)}
            columns |= {first + index: column for index, column in own.items()}
        return columns

    return Layout("titta", "Tobii_gaze", "Gaze", 125, "double64", [*channels, {"label": "device_time_stamp"}], encode)


def pupil_core(pupillometry_only=False):
    vectors = ("gaze_point_3d", "eye_center0_3d", "eye_center1_3d", "gaze_normal0", "gaze_normal1")
    channels = [
        {"label": "confidence", "type": "Confidence"},
        *(
            {
                "label": f"norm_pos_{axis}",
                "type": f"Screen{axis.upper()}",
                "unit": "normalized",
                "coordinate_system": "world",
            }
            for axis in "xy"
        ),
        *labelled(f"{vector}_{axis}" for vector in vectors for axis in "xyz" if not pupillometry_only),
        *(
            {"label": f"diameter{number}_{model}", "eye": eye, "type": "Diameter", "unit": unit}
            for model, unit in (("2d", "pixels"), ("3d", "mm"))
            for number, eye in enumerate(("right", "left"))
        ),
    ]

    def encode(x, y, left, right):
        blink = ~(seen(left) | seen(right))
        sizes = {"diameter1_3d": np.where(blink, 3, left), "diameter0_3d": np.where(blink, 3, right)}
        return sizes | {0: np.where(blink, 0.2, 0.95), 1: filled(x, 0.5), 2: 1 - filled(y, 0.5)}

    name, gaze_on = ("pupil_capture_pupillometry_only", "none") if pupillometry_only else ("pupil_capture", "scene")
    return Layout("pupil-core", name, "Gaze", 0, "double64", channels, encode, gaze_on)


def neon():
    eye_state = ["PupilDiameter", *(f"{part}{axis}" for part in ("EyeballCenter", "OpticalAxis") for axis in "XYZ")]

    def encode(x, y, left, right):
        return {0: 1600 * x, 1: 1200 * y, 2: left, 9: right}

    return Layout(
        "neon", "Lab_Neon Gaze", "Gaze", 200, "float32", labelled(["x", "y", *eye_state * 2]), encode, "scene"
    )


def eyelink():
    labels = "leftEyeX leftEyeY rightEyeX rightEyeY leftPupilArea rightPupilArea pixelsPerDegreeX pixelsPerDegreeY"
    channels = labelled([*labels.split(), "eyelink_timestamp", "LSL_timestamp"], type="eyetracking")

    def encode(x, y, left, right):
        gaze = [filled(1920 * x, -32768), filled(1080 * y, -32768)]
        return dict(enumerate([*gaze, 0 * seen(x), 0 * seen(x), filled(90 * left**2, 0), filled(90 * right**2, 0)]))

    return Layout("eyelink", "EyeLink", "Gaze", 500, "double64", channels, encode, unit="au")


def gazepoint(millimetres):
    labels = (
        "FPOGX FPOGY FPOGS FPOGD FPOGID FPOGV LPOGX LPOGY LPOGV RPOGX RPOGY RPOGV BPOGX BPOGY BPOGV LPCX LPCY LPD LPS "
        "LPV RPCX RPCY RPD RPS RPV BKID BKDUR BKPMIN LPMM LPMMV RPMM RPMMV DIAL DIALV GSR GSRV HR HRV HRP"
    )
    labels = [label if millimetres else label.replace("MM", "EYE") for label in labels.split()][
        : 39 if millimetres else 36
    ]

    def encode(x, y, left, right):
        columns = {"BPOGX": filled(x, 0), "BPOGY": filled(y, 0), "BPOGV": seen(x)}
        for side, pupil in (("L", left), ("R", right)):
            columns |= {f"{side}PD": filled(4 * pupil, 12), f"{side}PV": seen(pupil)}
            columns |= {f"{side}PMM": filled(pupil, 3), f"{side}PMMV": seen(pupil)} if millimetres else {}
        return columns

    name, rate_hz, unit = ("Gazepoint", 60, "mm") if millimetres else ("GazepointEyeTracker", 150, "au")
    return Layout("gazepoint", name, "gaze", rate_hz, "float32", labelled(labels, unit="percent"), encode, unit=unit)


def sranipal_direction(x, y):
    """A unit vector with x to the wearer's left and y up."""
    left, right, bottom, top = SETTINGS.view_tangents
    ray = np.array([-(left + x * (right - left)), top - y * (top - bottom), np.ones_like(x)])
    return list(filled(ray / np.linalg.norm(ray, axis=0), -1))


def vive_mit():
    vectors = [f"{vector}{eye}_{axis}" for vector in ("gazeorigin", "gaze") for eye in "LR" for axis in "XYZ"]
    sensors = [f"pupilLSensorPos{eye}_{axis}" for eye in "LR" for axis in "XYZ"]
    labels = ["validL", "validR", *vectors, "pupilL", "pupilR", "eye_opennessL", "eye_opennessR", *sensors]
    channels = labelled(
        [*labels, "convergence_distance_mm", "convergence_distance_validity"], type="eyetracking", unit="mm"
    )

    def encode(x, y, left, right):
        eyes = [*sranipal_direction(x, y) * 2, filled(left, -1), filled(right, -1), seen(left), seen(right)]
        return {0: 1, 1: 1} | dict(enumerate(eyes, 8))

    return Layout("vive-mit", "ViveProEye", "EyeTracking", 250, "float32", channels, encode, "headset")


def vive_ucsd():
    def encode(x, y, left, right):
        return dict(enumerate([*sranipal_direction(x, y), filled(left, -1), filled(right, -1)], 4))

    return Layout("vive-ucsd", "StreamEye", "eye_data", 0, "float32", [{}] * 9, encode, "headset")


def xdf_gaze(gaze_unit="normalized", pupil_unit="mm", **gaze_metadata):
    channels = [{"type": kind, "eye": "both", "unit": gaze_unit, **gaze_metadata} for kind in ("ScreenX", "ScreenY")]
    channels += [{"type": "PupilX", "eye": "left", "unit": "mm"}]
    channels += [{"type": "Diameter", "eye": eye, "unit": pupil_unit} for eye in EYES]
    width, height = (1920, 1080) if gaze_unit == "pixels" else (1, 1)
    scale, unit = (1, "mm") if pupil_unit == "mm" else (11, "au")

    def encode(x, y, left, right):
        return {0: width * x, 1: height * y, 3: scale * left, 4: scale * right}

    return Layout("xdf-gaze", "Homemade", "Gaze", 1000, "float32", channels, encode, unit=unit)


LAYOUTS = {
    "App-TobiiPro": tobii_pro_app(),
    "App-TobiiPro before 2022": tobii_pro_app("Eyetracker"),
    "tobiilsl": tobiilsl(),
    "TittaLSL 37": titta(track_box=False),
    "TittaLSL 43": titta(track_box=True),
    "Pupil Core": pupil_core(),
    "Pupil Core pupillometry": pupil_core(pupillometry_only=True),
    "Neon": neon(),
    "EyeLink": eyelink(),
    "Gazepoint 39": gazepoint(millimetres=True),
    "Gazepoint 36": gazepoint(millimetres=False),
    "Vive MIT": vive_mit(),
    "Vive UCSD": vive_ucsd(),
    "XDF Gaze": xdf_gaze(),
    "XDF Gaze in pixels": xdf_gaze("pixels", "pixels"),
}
