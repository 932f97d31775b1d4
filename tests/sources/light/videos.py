"""Small videos to read back."""

from fractions import Fraction
from itertools import count

import av
import numpy as np


def grey(code, height=72, width=128):
    return av.VideoFrame.from_ndarray(np.full((height, width, 3), code, np.uint8), "rgb24")


def write_video(path, frames, codec="libx264", ticks=None, anticlockwise_deg=0, **codec_settings):
    """`ticks` are the frames' times in 25ths of a second."""
    frames = list(frames)
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, 25, {"crf": "10"} if codec.startswith("lib") else {"qmax": "2"})
        for name, value in {"width": frames[0].width, "height": frames[0].height, **codec_settings}.items():
            setattr(stream.codec_context, name, value)
        if anticlockwise_deg:
            stream.set_display_rotation(anticlockwise_deg)
        for frame, tick in zip(frames, ticks or count(), strict=False):
            frame.pts, frame.time_base = tick, Fraction(1, 25)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path
