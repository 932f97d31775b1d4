"""Follow a live light source from a test, and draw on the X server that it captures."""

import subprocess
from contextlib import closing, contextmanager

import numpy as np
from pylsl import local_clock

from livepupil.settings import Settings
from livepupil.sources.light.live import open_light
from tests.support import wait_until

WHITE, BLACK = 0xFFFFFF, 0


class Watched:
    """`open_light`, with everything that it has given."""

    def __init__(self, source, **settings):
        self.source = open_light(source, Settings.load(**settings))
        self.lights, self.events = [], []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.source.close()

    def poll(self):
        self.events += self.source.take_events()
        self.lights += self.source.take()
        return self

    def light(self, condition=lambda grid: not np.isnan(grid).any()):
        """The next light whose last value meets the condition."""
        since_s = local_clock()

        def found():
            latest = self.poll().lights[-1:]
            return next((each for each in latest if each.time_s[-1] > since_s and condition(each.cd_m2[-1])), None)

        return wait_until(found)

    def event(self, name):
        """The next event of this name; earlier ones are passed over."""
        wait_until(lambda: name in [event.name for event in self.poll().events])
        while (event := self.events.pop(0)).name != name:
            pass
        return event

    def problem(self, phrase):
        wait_until(lambda: self.poll() and phrase in self.source.describe()["problem"])


@contextmanager
def window(title, left, top, width, height, colour=WHITE):
    """A plain window, on top of the others."""
    from Xlib import X
    from Xlib.display import Display

    with closing(Display()) as display:
        shown = display.screen().root.create_window(
            left, top, width, height, 0, X.CopyFromParent, background_pixel=colour
        )
        shown.change_property(display.get_atom("_NET_WM_NAME"), display.get_atom("UTF8_STRING"), 8, title.encode())
        shown.map()
        display.sync()
        yield


def xrandr(*commands):
    for command in commands:
        subprocess.run(["xrandr", *command.split()], check=True)


def split_into_two_monitors():
    xrandr("--setmonitor left 640/1x720/1+0+0 screen", "--setmonitor right 640/1x480/1+640+0 none")


def set_resolution(width, height):
    mode = f"test{width}x{height}"
    timings = f"10 {width} {width} {width} {width} {height} {height} {height} {height}"
    xrandr(f"--newmode {mode} {timings}", f"--addmode screen {mode}", f"--output screen --mode {mode}")
