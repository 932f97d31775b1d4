from fractions import Fraction

import av
import numpy as np
import pytest

from livepupil.errors import LivepupilError
from livepupil.settings import Settings
from livepupil.sources.light.video import read_video
from tests.light.exact import assert_close, exact_grid, exact_luminance
from tests.sources.light.videos import grey, write_video
from tests.support import shared

SETTINGS = Settings()
BT601, BT709, UNNAMED = 5, 1, 2
LIMITED, FULL = 1, 2


def read(path, settings=SETTINGS, **options):
    lights = list(read_video(path, settings, **options))
    return np.concatenate([each.time_s for each in lights]), np.concatenate([each.cd_m2 for each in lights]), lights[-1]


def as_a_player_shows(y, u, v, space, full):
    """BGR codes by the standards' own equations."""
    y, u, v = (
        (y / 1.0, u - 128.0, v - 128.0)
        if full
        else ((y - 16.0) * 255 / 219, *((c - 128.0) * 255 / 224 for c in (u, v)))
    )
    rv, gu, gv, bu = (1.5748, 0.187324, 0.468124, 1.8556) if space == BT709 else (1.402, 0.344136, 0.714136, 1.772)
    return np.stack([y + bu * u, y - gu * u - gv * v, y + rv * v], axis=-1).clip(0, 255).round()


@pytest.mark.parametrize(
    ("pixel_format", "space", "levels", "size"),
    [
        ("yuv420p", BT709, LIMITED, (144, 256)),
        ("yuv420p", BT709, FULL, (144, 256)),
        ("yuv420p", UNNAMED, LIMITED, (145, 251)),
        ("yuv422p", BT601, FULL, (150, 250)),
        ("yuv444p", BT709, LIMITED, (145, 251)),
        ("yuv420p10le", BT709, LIMITED, (144, 256)),
        ("yuv422p10le", BT709, FULL, (144, 256)),
    ],
)
def test_colours_follow_the_files_range_and_matrix(tmp_path, pixel_format, space, levels, size):
    frame, random, planes = av.VideoFrame(*size[::-1], pixel_format), np.random.default_rng(0), []
    for plane in frame.planes:
        codes = random.integers(0, 256, (plane.height, plane.width), np.uint8)
        stored = codes.astype(np.uint16) * 4 if "10" in pixel_format else codes
        np.frombuffer(plane, stored.dtype).reshape(plane.height, -1)[:, : plane.width] = stored
        down, across = round(size[0] / plane.height), round(size[1] / plane.width)
        planes.append(codes.repeat(down, 0).repeat(across, 1)[: size[0], : size[1]])
    path = write_video(tmp_path / "a.mkv", [frame], "ffv1", pix_fmt=pixel_format, colorspace=space, color_range=levels)
    assert_close(read(path)[1][0], exact_grid(as_a_player_shows(*planes, space, levels == FULL), SETTINGS))


@pytest.mark.parametrize(
    ("name", "codec", "pixel_format"),
    [
        ("a.mp4", "libx264", "yuv420p"),
        ("a.mp4", "libx264", "yuv420p10le"),
        ("a.avi", "libx264", "yuv420p"),
        ("a.avi", "mjpeg", "yuvj420p"),
        ("a.avi", "rawvideo", "yuyv422"),
        ("a.avi", "rawvideo", "nv12"),
        ("a.avi", "rawvideo", "bgr24"),
        ("a.mkv", "ffv1", "gray"),
        ("a.mov", "png", "rgba"),
        ("a.ts", "mpeg2video", "yuv420p"),
        ("a.webm", "libvpx-vp9", "yuv420p"),
    ],
)
def test_common_formats_give_the_same_greys_at_the_same_times(tmp_path, name, codec, pixel_format):
    codes = np.arange(0, 256, 5)
    path = write_video(tmp_path / name, map(grey, codes), codec, pix_fmt=pixel_format)
    time_s, grids, _ = read(path, start_s=10)
    assert time_s == pytest.approx(10 + np.arange(len(codes)) / 25)
    shown = 255 * ((grids.mean(axis=(1, 2)) - SETTINGS.black) / (SETTINGS.white - SETTINGS.black)).clip(0) ** (1 / 2.2)
    assert shown == pytest.approx(codes, abs=3)


def test_a_variable_frame_rate_keeps_its_times_and_the_last_frame_goes_stale(tmp_path):
    path = write_video(tmp_path / "a.mkv", map(grey, [0, 255, 0, 255]), ticks=[50, 51, 100, 103])
    time_s, grids, last = read(path)
    assert time_s == pytest.approx([0, 0.04, 2, 2.12])
    assert grids[:, 0, 0] == pytest.approx([0.2, 200, 0.2, 200], rel=0.01)
    assert (last.hold_s, len(last.time_s)) == (pytest.approx(0.04), 1)
    assert next(read_video(path, SETTINGS)).hold_s == np.inf


@pytest.mark.parametrize("screen", [{"screen_pixels": "1920x1080"}, {"screen_width_cm": 64, "screen_height_cm": 36}])
def test_a_wide_film_is_letterboxed_on_a_screen_of_known_shape(tmp_path, screen):
    path = write_video(tmp_path / "a.mp4", [grey(255, height=48, width=128)])
    _, grids, last = read(path, Settings(**screen))
    assert last.aspect == pytest.approx(16 / 9)
    assert grids[0, :, 0] == pytest.approx([0.2] * 6 + [200] * 24 + [0.2] * 6, rel=0.01)
    assert read(path)[2].aspect == pytest.approx(128 / 48)


def test_pixels_that_are_not_square_widen_the_picture(tmp_path):
    path = write_video(tmp_path / "a.mp4", [grey(255, height=72, width=96)], sample_aspect_ratio=Fraction(4, 3))
    assert read(path)[2].aspect == pytest.approx(16 / 9)


def test_a_video_that_says_it_is_turned_is_turned(tmp_path):
    picture = np.zeros((72, 128, 3), np.uint8)
    picture[:, 64:] = 255
    path = write_video(tmp_path / "a.mp4", [av.VideoFrame.from_ndarray(picture, "rgb24")], anticlockwise_deg=90)
    _, grids, last = read(path)
    assert last.aspect == pytest.approx(9 / 16)
    assert grids[0, [5, 30], 32] == pytest.approx([200, 0.2], rel=0.01)


def test_a_title_that_is_not_utf8_does_no_harm(tmp_path):
    path = write_video(tmp_path / "a.mkv", [grey(255)])
    path.write_bytes(path.read_bytes().replace(b"Lavf", b"Caf\xe9"))
    assert read(path)[1] == pytest.approx(200, rel=0.01)


def test_a_change_of_resolution_within_a_file_is_followed(tmp_path):
    sizes = [(72, 128), (120, 160)]
    parts = [
        write_video(tmp_path / "a.ts", [grey(255, *size)] * 3, ticks=range(size[0], 999)).read_bytes() for size in sizes
    ]
    (tmp_path / "joined.ts").write_bytes(b"".join(parts))
    lights = list(read_video(tmp_path / "joined.ts", SETTINGS))
    assert [light.aspect for light in lights for _ in light.time_s] == pytest.approx([16 / 9] * 3 + [4 / 3] * 3)


def test_a_real_film_agrees_with_ffmpegs_own_conversion():
    path = shared("files/tears_of_steel.webm")
    grids = read(path)[1]
    with av.open(path) as container:
        frames = zip(range(601), container.decode(video=0), strict=False)
        pictures = [frame.reformat(format="yuv444p") for number, frame in frames if number in (300, 450, 600)]
    # Straight from 4:2:0, FFmpeg takes a short cut that is about one code too dark.
    means = [exact_luminance(picture.to_ndarray(format="bgr24"), SETTINGS).mean() for picture in pictures]
    assert grids[[300, 450, 600]].mean(axis=(1, 2)) == pytest.approx(means, rel=0.01)


def test_files_that_cannot_be_measured_are_refused_by_name(tmp_path):
    (tmp_path / "text.mp4").write_text("not a video")
    (tmp_path / "cut.mp4").write_bytes(write_video(tmp_path / "a.mp4", map(grey, range(50))).read_bytes()[:1500])
    (tmp_path / "words.srt").write_text("1\n00:00:01,000 --> 00:00:02,000\nHello\n")
    write_video(tmp_path / "hdr.mp4", [grey(100)], color_trc=16)
    write_video(tmp_path / "bare.h264", map(grey, range(5)))
    write_video(tmp_path / "huge.mkv", [grey(0, height=2, width=16400)], "ffv1")
    causes = {
        "missing.mp4": "No such file",
        "text.mp4": "Invalid data",
        "cut.mp4": "plays",
        "words.srt": "no picture",
        "hdr.mp4": "HDR",
        "bare.h264": "timestamps",
        "huge.mkv": "16384",
    }
    for name, cause in causes.items():
        with pytest.raises(LivepupilError, match=f"{name}.*{cause}"):
            read(tmp_path / name)
