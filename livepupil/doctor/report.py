"""Run the checks and print them."""

import platform
import socket
from pathlib import Path

import pylsl
from rich.console import Console
from rich.table import Table

from livepupil import __version__
from livepupil.doctor.findings import Finding, examine_tracker, recognised_as
from livepupil.doctor.probe import Probe, probe_all
from livepupil.errors import LivepupilError
from livepupil.lsl.discovery import visible_streams
from livepupil.settings import Settings
from livepupil.sources.light.live import default_light
from livepupil.sources.light.trial import try_light

SEARCH_S = 1.3  # long enough for liblsl to ask twice
_STYLES = {"ok": "green", "note": "yellow", "problem": "bold red"}


def report(eye: str | None, light: str | None, picture: Path | None, seconds: float, settings: Settings) -> bool:
    """Whether all is well."""
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 200  # names stay whole in a log
    major, minor = divmod(pylsl.library_version(), 100)
    console.print(
        f"livepupil {__version__} on {socket.gethostname()}: {platform.system()}, Python {platform.python_version()}, "
        f"liblsl {major}.{minor}\n"
    )
    seen = visible_streams(SEARCH_S)
    probes = probe_all(seen, seconds)
    console.print(_stream_table(probes) if probes else "No LSL streams are visible.")
    findings = examine_tracker(eye, seen, probes, seconds, settings) + _examine_light(light, picture, settings)
    console.print()
    for level, text in findings:
        console.print(f"{level:8}", style=_STYLES[level], end="")
        console.print(text, soft_wrap=True)
    return all(finding.level != "problem" for finding in findings)


def _stream_table(probes: list[Probe]) -> Table:
    table = Table(box=None, pad_edge=False)
    for heading in ("Stream", "Type", "Channels", "Declared Hz", "Real Hz", "Age ms", "Recognised as", "source_id"):
        table.add_column(heading, overflow="fold")
    for probe in probes:
        stream = probe.stream
        age = "-" if probe.age_s is None else f"{1000 * probe.age_s:.0f}"
        rates = f"{stream.declared_rate_hz:g}", f"{probe.rate_hz:.0f}"
        kind = stream.type, str(stream.channel_count)
        table.add_row(stream.address, *kind, *rates, age, recognised_as(probe), stream.source_id)
    return table


def _examine_light(source: str | None, picture: Path | None, settings: Settings) -> list[Finding]:
    if source == "none":
        return [Finding("note", "With --light none, nothing is corrected.")]
    try:
        trial = try_light(source or default_light(), settings, picture)
    except LivepupilError as error:
        return [Finding("problem", str(error))]
    return [Finding("ok", trial.summary), *(Finding("problem", problem) for problem in trial.problems)]
