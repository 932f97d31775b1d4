"""Live light from a camera device: OBS's virtual camera, or a capture card."""

import sys
import time
from typing import NamedTuple

import av
from pylsl import local_clock

from livepupil.errors import LivepupilError
from livepupil.settings import Settings
from livepupil.sources.light.decoded import FrameMeter
from livepupil.sources.light.feed import Feed, event_now, one_frame

SLOWEST_RATE_HZ = 15


class Driver(NamedTuple):
    """One of FFmpeg's input devices."""

    name: str
    address_prefix: str
    options: dict[str, str]


DRIVER = {
    "win32": Driver("dshow", "video=", {"rtbufsize": "32M"}),  # the default is smaller than one 1080p frame
    "darwin": Driver("avfoundation", "", {"framerate": "30"}),  # few cameras offer the default, 29.97
}.get(sys.platform, Driver("v4l2", "", {}))


def camera_feed(wanted: str, settings: Settings) -> Feed:
    """`wanted` is a camera's number or a part of its name. Frames are dated by their arrival."""
    camera = _choose(wanted)
    options = {"fflags": "nobuffer", **DRIVER.options}
    try:
        with av.open(DRIVER.address_prefix + camera.name, format=DRIVER.name, options=options) as container:
            stream = container.streams.video[0]
            meter = FrameMeter(stream, settings)
            yield event_now("light_found", backend=DRIVER.name, camera=camera.description)
            while True:
                try:
                    for frame in container.decode(stream):
                        yield one_frame(local_clock(), *meter.measure(frame), SLOWEST_RATE_HZ)
                    raise LivepupilError(f"{camera.description} has stopped. Start it again.")
                except av.BlockingIOError:  # macOS does not wait for a frame
                    time.sleep(0.005)
                    yield None
    except av.FFmpegError as error:
        raise LivepupilError(
            f"Cannot read {camera.description}: {error.strerror}. Start it, and close other programs that use it."
        ) from error


def _choose(wanted: str) -> av.DeviceInfo:
    cameras = _cameras()
    if wanted in cameras:
        return cameras[wanted]
    named = [camera for camera in cameras.values() if wanted.casefold() in camera.description.casefold()]
    if len(named) == 1 and not wanted.isdecimal():
        return named[0]
    choices = ", ".join(f"camera:{number} ({camera.description})" for number, camera in cameras.items())
    remedy = f"Choose {choices}." if cameras else "None is connected; in OBS, press Start Virtual Camera."
    raise LivepupilError(f"camera:{wanted} does not name one camera. {remedy}")


def _cameras() -> dict[str, av.DeviceInfo]:
    """By number: on Linux the N of /dev/videoN, elsewhere the place in the system's list."""
    try:
        devices = av.enumerate_input_devices(DRIVER.name)
    except av.FFmpegError:  # as some drivers say that there are none
        return {}
    cameras = [device for device in devices if device.media_types != ["audio"]]
    return {
        camera.name.removeprefix("/dev/video") if DRIVER.name == "v4l2" else str(place): camera
        for place, camera in enumerate(cameras)
    }
