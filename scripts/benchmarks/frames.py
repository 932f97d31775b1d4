"""One frame beside a copy and OpenCV, and `correct` with 1080p video beside decoding it."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import av
import cv2
import numpy as np

from benchmarks.comparison import Comparison
from livepupil.light.curve import CHANNEL_SHARES
from livepupil.light.grid import GridMeter
from livepupil.settings import Settings
from livepupil.signals import GRID_SHAPE

SIZES = {"1080p": (1080, 1920), "1440p": (1440, 2560), "4K": (2160, 3840)}
VIDEO_RATE_HZ, VIDEO_BITS_PER_S, CLIP_S = 60, 12_000_000, 4  # a usual game recording
EYE_RATE_HZ = 120
DECODE = """import av, sys
container = av.open(sys.argv[1])
container.streams.video[0].codec_context.thread_type = "AUTO"
for frame in container.decode(video=0):
    pass
"""


def measure(quick: bool) -> Iterator[Comparison]:
    for name, size in SIZES.items():
        yield from _one_frame(name, size, repeats=20 if quick else 100)
    with tempfile.TemporaryDirectory() as folder:
        yield from _video(Path(folder), seconds=20 if quick else 120)


def _median_s(work: Callable[[], object], repeats: int) -> float:
    times_s = []
    for _ in range(repeats):
        start_s = time.perf_counter()
        work()
        times_s.append(time.perf_counter() - start_s)
    return float(np.median(times_s))


def _one_frame(name: str, size: tuple[int, int], repeats: int) -> Iterator[Comparison]:
    settings, frame = Settings(), np.random.default_rng(0).integers(0, 256, (*size, 4), np.uint8)
    meter, copy = GridMeter(settings), np.empty_like(frame)
    table = np.float32(settings.black + (settings.white - settings.black) * (np.arange(256) / 255) ** settings.gamma)
    cv2.setNumThreads(1)

    def opencv() -> np.ndarray:
        colours = cv2.resize(cv2.LUT(frame, table), GRID_SHAPE[::-1], interpolation=cv2.INTER_AREA)
        return colours[..., 2::-1] @ CHANNEL_SHARES

    np.testing.assert_allclose(meter.measure(frame), opencv(), rtol=0.01)
    ours_ms, copy_ms, opencv_ms = (
        1000 * _median_s(work, repeats)
        for work in (lambda: meter.measure(frame), lambda: np.copyto(copy, frame), opencv)
    )
    yield Comparison(f"One {name} frame", "plain copy", ours_ms, copy_ms, "ms", 1.5)
    yield Comparison(f"One {name} frame", "OpenCV, one thread", ours_ms, opencv_ms, "ms", 0.1)


def _video(folder: Path, seconds: int) -> Iterator[Comparison]:
    clip = _game_clip(folder / "clip.mp4")
    _correct_s(clip, CLIP_S)  # compiles the kernels
    video = _repeated(clip, folder / "game.mp4", seconds // CLIP_S)
    work = f"`correct`, {seconds} s of 1080p H.264 at {VIDEO_RATE_HZ} frames/s"
    yield Comparison(work, "decoding alone", _correct_s(video, seconds), _python_s("-c", DECODE, video), "s", 1.3)


def _correct_s(video: Path, seconds: int) -> float:
    eye, time_s = video.with_suffix(".eye.csv"), np.arange(seconds * EYE_RATE_HZ) / EYE_RATE_HZ
    gaze_x, gaze_y = 0.5 + 0.3 * np.sin(time_s // 0.3), 0.5 + 0.3 * np.cos(time_s // 0.3)
    rows = np.column_stack([time_s, gaze_x, gaze_y, 4 + 0.2 * np.sin(time_s)])
    np.savetxt(eye, rows, "%.5f", ",", header="time_s,gaze_x,gaze_y,pupil_mm", comments="")
    return _python_s("-m", "livepupil", "correct", eye, "--video", video, "-o", video.with_suffix(".out.csv"))


def _python_s(*arguments: object) -> float:
    return _median_s(lambda: subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True), 1)


def _game_clip(path: Path) -> Path:
    """Two layers of coloured texture, with detail at every scale, that slide past each other."""
    height, width = SIZES["1080p"]
    random = np.random.default_rng(0)
    layers = [cv2.resize(random.normal(0, 25, (side, side, 3)), (width, height)) for side in (4, 16, 64, 256, 700)]
    far = np.uint8((110 + sum(layers)).clip(0, 255))
    near, is_near = cv2.flip(far, -1), np.uint8(layers[1][..., 0] > 10)
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", VIDEO_RATE_HZ, {"preset": "veryfast"})
        codec = stream.codec_context
        codec.height, codec.width, codec.bit_rate = height, width, VIDEO_BITS_PER_S
        for number in range(CLIP_S * VIDEO_RATE_HZ):
            front, covers = (np.roll(layer, (3 * number, -7 * number), (0, 1)) for layer in (near, is_near))
            picture = cv2.copyTo(front, covers, np.roll(far, 3 * number, 1))
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
        container.mux(stream.encode())
    return path


def _repeated(clip: Path, path: Path, times: int) -> Path:
    """Encoding is far slower than decoding, so a long video is one clip's packets over and over."""
    with av.open(str(path), "w") as container:
        stream = None
        for turn in range(times):
            with av.open(str(clip)) as source:
                stream = stream or container.add_stream_from_template(source.streams.video[0])
                for packet in source.demux():
                    if packet.size:
                        shift = int(turn * CLIP_S / packet.time_base)
                        packet.pts, packet.dts, packet.stream = packet.pts + shift, packet.dts + shift, stream
                        container.mux(packet)
    return path
