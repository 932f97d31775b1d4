"""`livepupil correct`: the live pipeline, on a recording."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import Progress

from livepupil.cli.options import with_settings
from livepupil.cli.recording_options import DaemonName, EyeStream, LightSource, Video, VideoStart, exit_on_sigterm
from livepupil.errors import LivepupilError
from livepupil.settings import Settings
from livepupil.signals import OUTPUT_COLUMNS, QUALITY, Floats


@with_settings()
def correct(
    context: typer.Context,
    eye_file: Annotated[Path, typer.Argument(help="CSV or TSV table, tracker's export, EyeLink ASC or XDF.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="CSV to write, with a row for every eye sample.")],
    settings: Settings,
    video: Video = None,
    light: LightSource = None,
    video_start: VideoStart = None,
    hindsight: Annotated[bool, typer.Option("--hindsight", help="Look ahead, and fit on the whole recording.")] = False,
    eye: EyeStream = None,
    name: DaemonName = None,
) -> None:
    """Remove the light response from a recorded pupil."""
    from livepupil.outputs.table import check_output, write_table
    from livepupil.sources.files.recording import Recording, open_recording

    inputs = [eye_file, video, light, context.params["config"], settings.person, settings.device, settings.headset]
    check_output(output, [Path(each) for each in inputs if each])
    exit_on_sigterm()
    if settings.person and not settings.person.exists():
        raise LivepupilError(f"There is no person file {settings.person}. Make one with `livepupil fit`.")
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task("Reading (the first run also compiles)", total=None)
        source = open_recording(eye_file, settings, video, light, video_start, eye, name)
        if hindsight and isinstance(source, Recording):
            source = source.reporting(lambda share: progress.update(task, total=1, completed=share))
        usable = 0

        def counted(chunks: Iterator[Floats]) -> Iterator[Floats]:
            nonlocal usable
            done = 0
            for rows in chunks:
                done, usable = done + len(rows), usable + int((rows[:, QUALITY] > 0).sum())
                progress.update(task, description="Correcting", total=source.sample_count, completed=done)
                yield rows

        write_table(output, OUTPUT_COLUMNS, counted(source.rows(hindsight)))
    summary = (
        f"Wrote {source.sample_count} samples to {output}; {usable / source.sample_count:.0%} have quality above 0."
    )
    print(summary, *source.notes, sep="\n", file=sys.stderr)
