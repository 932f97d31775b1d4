"""Write results as CSV."""

import csv
import io
import math
import os
from collections.abc import Iterable, Sequence
from pathlib import Path

import polars as pl

from livepupil.atomic import write_atomically
from livepupil.errors import LivepupilError
from livepupil.signals import Floats

_ROWS_PER_WRITE = 2**17

Cell = str | float


def write_table(path: Path, columns: Sequence[str], chunks: Iterable[Floats]) -> None:
    """Write a header and the rows, all or nothing. Numbers read back exactly; NaN is an empty cell."""
    with write_atomically(path) as file:
        file.write((",".join(columns) + "\n").encode())
        for rows in chunks:
            table = pl.from_numpy(rows, schema=list(columns), orient="row").fill_nan(None)
            for part in table.iter_slices(_ROWS_PER_WRITE):
                file.write(part.write_csv(include_header=False).encode())


def write_spreadsheet(path: Path, columns: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    """Write a small table that mixes numbers with names that users chose."""
    text = io.StringIO()
    csv.writer(text).writerows([_shown(cell) for cell in row] for row in [columns, *rows])
    with write_atomically(path) as file:
        file.write(text.getvalue().encode("utf-8-sig", errors="replace"))  # without the mark, Excel garbles accents


def _shown(cell: Cell) -> str:
    if isinstance(cell, str):
        # Spreadsheets run a cell that starts like a formula, unless an apostrophe comes first.
        return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
    return f"{cell:.7g}" if math.isfinite(cell) else ""


def check_output(output: Path, inputs: Iterable[Path | None], endings: Sequence[str] = (".csv", ".txt")) -> None:
    """Refuse, before any work is done, an output that cannot be written or would replace the wrong file."""
    try:
        _check_place(output, inputs)
        if output.exists():
            output.open("ab").close()  # on Windows, this fails while a spreadsheet has it open
    except OSError as error:
        raise LivepupilError(
            f"Cannot use {error.filename or output}: {error.strerror}. Close it if it is open, or choose another."
        ) from error
    # With `-o *.xdf`, the first recording would be taken for the output.
    if output.suffix.lower() not in ("", *endings):
        raise LivepupilError(f"{output} is not the name of a {endings[0]} file. Give -o a name that ends so.")


def _check_place(output: Path, inputs: Iterable[Path | None]) -> None:
    if output.exists() and not output.is_file():
        raise LivepupilError(f"{output} is a folder or a device. Give -o the name of a file.")
    check_folder_of(output)
    for path in filter(None, inputs):
        if path.resolve() == output.resolve() or (path.exists() and output.exists() and path.samefile(output)):
            raise LivepupilError(f"The output would replace the input {path}. Give -o another name.")


def check_folder_of(output: Path) -> None:
    folder = output.parent
    if not folder.is_dir():
        raise LivepupilError(f"Cannot write {output}: there is no folder {folder}. Make it, or choose another.")
    if not os.access(folder, os.W_OK):
        raise LivepupilError(f"Cannot write {output}: the folder {folder} is read-only. Choose another.")
