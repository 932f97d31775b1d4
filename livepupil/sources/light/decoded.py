"""Measure the frames that av decodes, from a file or a camera, as a player would show them."""

from functools import cache

import av
import numpy as np

from livepupil.errors import LivepupilError
from livepupil.light.grid import GridMeter, Placement, YuvFrame, check_frame_size
from livepupil.settings import Settings
from livepupil.signals import Luminances

# Formats that are measured where the decoder left them: pixels to a chroma sample, down and across.
SUBSAMPLING = {
    f"{family}{layout}p": steps
    for family in ("yuv", "yuvj")
    for layout, steps in {"420": (2, 2), "422": (1, 2), "440": (2, 1), "444": (1, 1)}.items()
}
# By FFmpeg's number for a colour space: the shares of red and blue in Y. Like FFmpeg, take BT.601 where none is named.
LUMA_SHARES = {1: (0.2126, 0.0722), 4: (0.30, 0.11), 7: (0.212, 0.087), 9: (0.2627, 0.0593)}
BT601_SHARES = (0.299, 0.114)
FULL_RANGE = 2
HDR_CURVES = (16, 18)  # PQ and HLG


class FrameMeter:
    """Measures the frames of one video stream. A picture of another shape than the screen is letterboxed."""

    def __init__(self, stream: av.VideoStream, settings: Settings) -> None:
        codec = stream.codec_context
        if codec.color_trc in HDR_CURVES:
            raise LivepupilError("it is HDR, whose luminance depends on the player. Convert it to SDR")
        if codec.width:
            check_frame_size(codec.height, codec.width)
        self._meter = GridMeter(settings)
        self._pixel_aspect = float(stream.sample_aspect_ratio or 1)
        self._screen_aspect = _screen_aspect(settings)

    def measure(self, frame: av.VideoFrame) -> tuple[Luminances, float]:
        """The display's grid, and its width over its height."""
        turns = round(frame.rotation / 90) % 4
        picture = (frame.width * self._pixel_aspect / frame.height) ** (-1 if turns % 2 else 1)
        screen = self._screen_aspect or picture
        placement = Placement(min(1, screen / picture), min(1, picture / screen), turns)
        if frame.format.is_rgb or frame.format.has_palette or len(frame.format.components) < 3:
            return self._meter.measure(np.asarray(frame.to_ndarray(format="bgra"), np.uint8), placement), screen
        return self._meter.measure_yuv(_yuv_planes(frame), placement), screen


def _screen_aspect(settings: Settings) -> float | None:
    """The screen's shape, where the settings give it. A headset's picture always fills its field of view."""
    if settings.view_tangents:
        return None
    if settings.screen_height_cm:
        return settings.screen_width_cm / settings.screen_height_cm
    if settings.screen_pixels:
        width, height = map(int, settings.screen_pixels.split("x"))
        return width / height
    return None


def _yuv_planes(frame: av.VideoFrame) -> YuvFrame:
    matrix = _to_rgb_matrix(frame.colorspace, frame.color_range == FULL_RANGE or frame.format.name.startswith("yuvj"))
    if frame.format.name not in SUBSAMPLING:
        chroma = frame.format.components[1]
        layout = "444" if chroma.width == frame.width else "422" if chroma.height == frame.height else "420"
        frame = frame.reformat(format=f"yuv{layout}p")
    luma, u, v = (np.asarray(plane, np.uint8).reshape(-1, plane.line_size) for plane in frame.planes)
    return YuvFrame((luma, u, v), (frame.height, frame.width), SUBSAMPLING[frame.format.name], matrix)


@cache
def _to_rgb_matrix(colour_space: int, full_range: bool) -> Luminances:
    red, blue = LUMA_SHARES.get(colour_space, BT601_SHARES)
    luma = np.array([red, 1 - red - blue, blue])
    black, luma_span, chroma_span = (0, 255, 255) if full_range else (16, 219, 224)
    u, v = ([0, 0, 1] - luma) / (2 - 2 * blue), ([1, 0, 0] - luma) / (2 - 2 * red)
    to_rgb = np.linalg.inv(np.array([luma * luma_span, u * chroma_span, v * chroma_span]) / 255)
    return np.column_stack([to_rgb, -to_rgb @ [black, 128, 128]]).astype(np.float32)
