"""The ways of copying pixels from the desktop, and the choice between them."""

import re
import sys
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from livepupil.sources.light.desktop import Box, open_desktop

HAS_DUPLICATION = sys.platform == "win32"
_ALL_PLANES = 0xFFFFFFFF
_DXCAM_OUTPUT = re.compile(r"Device\[(\d+)\] Output\[(\d+)\]: Res:\((\d+), (\d+)\) .*Primary:(True|False)")


class MssGrabber:
    """Any rectangle on any system. On Windows a game in exclusive fullscreen looks black, as `blind_spot` explains."""

    def __init__(self, box: Box, blind_spot: str = "") -> None:
        self.details = {"backend": "mss", "area": str(box)} | ({"message": blind_spot} if blind_spot else {})
        self.blind_spot = blind_spot
        self._box = box._asdict()
        self._mss = open_desktop()

    def grab(self) -> NDArray[np.uint8] | None:
        return np.asarray(self._mss.grab(self._box))

    def close(self) -> None:
        self._mss.close()


class SharedMemoryGrabber(MssGrabber):
    """On X11, reads a frame where the server put it.

    mss 10 has no public way to leave out its copy, which holds the GIL and costs more than measuring the frame does.
    """

    def __init__(self, box: Box) -> None:
        from mss.linux import xcb

        super().__init__(box)
        super().grab()  # mss finds out whether shared memory works
        self._frame: NDArray[np.uint8] | None = None
        x11: Any = self._mss._impl
        if getattr(x11, "_buf", None) is not None:
            request = (x11.conn, x11.drawable, *box, _ALL_PLANES, xcb.ImageFormat.ZPixmap, x11._shmseg, 0)
            self._fill_frame = partial(xcb.shm_get_image, *request)
            memory, x11._buf = x11._buf, None  # mss could not close it while a frame refers to it
            self._frame = np.frombuffer(memory, np.uint8, box.height * box.width * 4).reshape(box.height, box.width, 4)

    def grab(self) -> NDArray[np.uint8] | None:
        """The frame is valid until the next call."""
        if self._frame is None:
            return super().grab()
        self._fill_frame()
        return self._frame


class DuplicationGrabber:
    """A whole monitor through Windows' Desktop Duplication, which sees exclusive fullscreen."""

    blind_spot = ""

    def __init__(self, monitor: Box) -> None:
        import dxcam

        self.details = {"backend": "dxcam", "area": str(monitor)}
        device, output = _dxcam_output(dxcam.output_info(), monitor)
        self._camera: Any = dxcam.create(device_idx=device, output_idx=output, output_color="BGRA")

    def grab(self) -> NDArray[np.uint8] | None:
        """None while the picture is still. The frame is valid until the next call."""
        return self._camera.grab(copy=False)

    def close(self) -> None:
        self._camera.release()


def open_grabber(box: Box, monitors: list[Box]) -> MssGrabber | DuplicationGrabber:
    if not (HAS_DUPLICATION and box in monitors):
        return SharedMemoryGrabber(box) if sys.platform == "linux" else MssGrabber(box)
    try:
        return DuplicationGrabber(box)
    except Exception as error:  # dxcam probes the graphics cards even on import, and raises comtypes' own errors
        return MssGrabber(
            box,
            f"Desktop Duplication failed ({error}), so exclusive fullscreen cannot be seen. Use borderless window "
            "mode; on a laptop with two GPUs, set Python to Power saving in Windows' Graphics settings.",
        )


def _dxcam_output(listing: str, monitor: Box) -> tuple[int, int]:
    """dxcam numbers monitors in its own way, and tells only their sizes and which is the primary one."""
    is_primary = (monitor.left, monitor.top) == (0, 0)
    outputs = [tuple(map(int, found[:4])) for found in _DXCAM_OUTPUT.findall(listing) if found[4] == str(is_primary)]
    if len(outputs) > 1:
        outputs = [output for output in outputs if output[2:] == (monitor.width, monitor.height)]
    if len(outputs) != 1:
        raise LookupError("this monitor cannot be told from the others; make it the main display")
    return outputs[0][0], outputs[0][1]
