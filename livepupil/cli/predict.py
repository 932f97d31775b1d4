"""`livepupil predict`: the pupil trace that a stimulus alone would cause."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from livepupil.cli.options import with_settings
from livepupil.cli.recording_options import EyeStream, VideoStart, exit_on_sigterm
from livepupil.errors import LivepupilError
from livepupil.settings import Settings
from livepupil.signals import Floats


@with_settings()
def predict(
    stimulus: Annotated[Path, typer.Argument(help="A video, or a CSV of time_s and luminance_cd_m2.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="CSV to write, with 100 rows a second.")],
    settings: Settings,
    eye_file: Annotated[
        Path | None, typer.Option(help="Eye file whose gaze to follow; by default the eyes look ahead.")
    ] = None,
    fixations: Annotated[
        Path | None, typer.Option(help="CSV of time_s, gaze_x and gaze_y to follow; each row holds until the next.")
    ] = None,
    video_start: VideoStart = None,
    eye: EyeStream = None,
) -> None:
    """Predict the pupil from a stimulus alone, to check it for confounds before a study."""
    from livepupil.analysis.predict import COLUMNS, predict_planned, predict_with_gaze
    from livepupil.models.person import Person
    from livepupil.outputs.table import check_output, write_table
    from livepupil.sources.files.light import open_light_table, open_video
    from livepupil.sources.files.recording import open_recording

    check_output(output, [stimulus, eye_file, fixations, settings.person])
    exit_on_sigterm()
    person = Person.load(settings.person) if settings.person else None
    is_table = stimulus.name.lower().removesuffix(".gz").endswith((".csv", ".tsv", ".txt"))
    notes: list[str] = []
    if eye_file and fixations:
        raise LivepupilError("--eye-file and --fixations both say where the eyes look. Give only one.")
    if eye_file:
        video, table = (None, stimulus) if is_table else (stimulus, None)
        recording = open_recording(eye_file, settings, video, table, video_start, eye)
        chunks = predict_with_gaze(recording.settings, person, recording.eye_chunks(), recording.lights())
        notes = recording.notes
    elif video_start or eye:
        raise LivepupilError("--video-start and --eye belong to an eye file. Give --eye-file too, or leave them out.")
    else:
        light = open_light_table(stimulus) if is_table else open_video(stimulus, settings, 0.0)
        chunks = predict_planned(settings, person, light, fixations)

    with Console(stderr=True).status("Predicting (the first run also compiles)") as status:

        def followed() -> Iterator[Floats]:
            for rows in filter(len, chunks):
                status.update(f"Predicted up to {rows[-1, 0]:.0f} s")
                yield rows

        write_table(output, COLUMNS, followed())
    print(*notes, f"Wrote {output}, in mm.", sep="\n", file=sys.stderr)
