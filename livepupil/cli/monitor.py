"""`livepupil monitor`"""

from pathlib import Path
from typing import Annotated

import typer

from livepupil.cli.options import Local, with_settings
from livepupil.cli.recording_options import EyeStream, LightSource, Video, VideoStart
from livepupil.errors import LivepupilError
from livepupil.settings import Settings


@with_settings()
def monitor(
    settings: Settings,
    file: Annotated[Path | None, typer.Argument(help="A recording to review: any file that `correct` reads.")] = None,
    name: Annotated[
        str | None, typer.Option(help="The daemon: NAME or NAME@HOST. By default, one on this computer.")
    ] = None,
    local: Local = False,
    video: Video = None,
    light: LightSource = None,
    video_start: VideoStart = None,
    eye: EyeStream = None,
) -> None:
    """Watch a running daemon, or review a recording."""
    if file is None and (video or light or video_start or eye or settings.model_fields_set):
        raise LivepupilError("Live, the monitor takes only --name and --local. Give a FILE, or give these to `run`.")
    from livepupil.monitor.application import run_until_closed, start_qt

    start_qt()
    if file is None:
        from livepupil.monitor.live import LiveWindow

        run_until_closed(LiveWindow(name))
    else:
        from livepupil.monitor.review import open_review
        from livepupil.sources.files.recording import open_recording

        source = open_recording(file, settings, video, light, video_start, eye, name)
        run_until_closed(open_review(file, source, video))
