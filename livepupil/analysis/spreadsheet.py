"""Tables that mix numbers with names that users chose."""

import csv
import io
import math
from collections.abc import Iterable, Sequence
from pathlib import Path

from livepupil.atomic import write_atomically

Cell = str | float


def write_spreadsheet(path: Path, columns: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    text = io.StringIO()
    csv.writer(text).writerows([_shown(cell) for cell in row] for row in [columns, *rows])
    with write_atomically(path) as file:
        file.write(text.getvalue().encode("utf-8-sig", errors="replace"))  # without the mark, Excel garbles accents


def _shown(cell: Cell) -> str:
    if isinstance(cell, str):
        # Spreadsheets run a cell that starts like a formula, unless an apostrophe comes first.
        return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
    return f"{cell:.7g}" if math.isfinite(cell) else ""
