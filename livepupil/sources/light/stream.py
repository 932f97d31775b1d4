"""Live light from an LSL stream, sent by a game engine or by `livepupil capture`."""

import math
from contextlib import closing
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from pylsl import local_clock

from livepupil.errors import LivepupilError
from livepupil.lsl.description import StreamDescription
from livepupil.lsl.inlet import Inlet
from livepupil.settings import Settings
from livepupil.signals import Light
from livepupil.sources.light.feed import LONGEST_WAIT_S, Feed, event_now
from livepupil.sources.light.stream_format import JITTER_S, GridLayout, hold_of, layout_of, stream_light

LATE_S = 0.25
ON_TIME_AFTER_S = 1.0


class _Format(NamedTuple):
    layout: GridLayout | None
    hold_s: float


def lsl_feed(name: str, settings: Settings) -> Feed:
    lateness = _Lateness()
    with closing(Inlet(name, "light", _read_format, may_be_silent=True)) as inlet:
        yield None
        while True:
            samples = inlet.pull(LONGEST_WAIT_S)
            yield from (event for event in inlet.take_events() if event.name != "light_lost")
            if not inlet.receiving:
                lateness = _Lateness()
                yield event_now("light_lost", message=_why_lost(inlet))
            elif len(samples.time_s) and inlet.link:
                layout, hold_s = inlet.link.reader
                yield from lateness.admit(stream_light(samples.time_s, samples.values, layout, settings, hold_s))
            yield from lateness.recover()
            yield None


def _why_lost(inlet: Inlet[_Format]) -> str:
    if inlet.link and inlet.link.is_gone():
        return f"{inlet.link.stream.address} has gone. Start its sender again; livepupil reconnects by itself."
    return str(inlet.describe()["problem"])


def _read_format(stream: StreamDescription) -> _Format:
    if stream.is_text:
        raise LivepupilError(f"The stream {stream.name} carries text, so it is not a light stream. Name another.")
    layout = layout_of(stream)
    return _Format(layout, hold_of(layout, stream.declared_rate_hz))


class _Lateness:
    """Light that comes late has missed the model's steps, so it must not pass for the light of the present."""

    def __init__(self) -> None:
        self._late_until_s = math.inf
        self._cut_short: Light | None = None

    def admit(self, light: Light) -> Feed:
        delay_s, self._cut_short = local_clock() - light.time_s[-1], None
        if delay_s <= LATE_S:
            yield light
            return
        self._cut_short = light if light.hold_s == math.inf else None
        yield replace(light, hold_s=JITTER_S) if self._cut_short else light
        if self._late_until_s == math.inf:
            advice = "Check the network, and that the sender stamps each sample with local_clock()."
            yield event_now("light_late", message=f"The light arrives {delay_s:.2f} s late. {advice}")
        self._late_until_s = local_clock() + ON_TIME_AFTER_S

    def recover(self) -> Feed:
        if local_clock() > self._late_until_s:
            if held := self._cut_short:  # nothing newer has followed, so it is the present light after all
                yield replace(held, time_s=np.array([local_clock()]), cd_m2=held.cd_m2[-1:])
            self._late_until_s, self._cut_short = math.inf, None
            yield event_now("light_normal")
