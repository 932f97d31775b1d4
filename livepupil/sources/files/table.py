"""Read named columns from CSV and TSV files, as trackers, scripts and spreadsheets save them."""

import csv
import re
import unicodedata
from collections.abc import Collection, Generator, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import IO

import polars as pl

from livepupil.errors import LivepupilError
from livepupil.sources.files.text import open_text, read_block, read_line

MAX_COLUMNS = 10_000
MAX_LINES_ABOVE_HEADER = 100
MAX_WHOLE_TABLE_ROWS = 5_000_000
LINE = "#line"  # the column that holds each row's line number
_SEPARATORS = ",;\t"
_UNQUOTED_SEPARATOR = "\x1f"
_NO_GROUPING = r"(\b0|\d{4}),\d|,(\d{1,2}|\d{4,})(\D|$)"  # a comma that cannot stand between thousands
_NO_VALUE = ["", ".", "na", "n/a", "#n/a", "null", "none"]


def plain_name(name: str) -> str:
    """Column names are compared in this form, so that `Time (s)` is `time_s`."""
    return re.sub(r"[\W_]+", "_", unicodedata.normalize("NFKC", name).casefold()).strip("_")


@dataclass(frozen=True)
class Table:
    """A file's layout. Where it has no header, the columns are labelled #1, #2 and so on."""

    path: Path
    separator: str
    labels: tuple[str, ...]
    lines_above_data: int
    has_header: bool

    @classmethod
    def open(cls, path: Path, expected: Collection[str]) -> "Table":
        """Take for the header the line near the top that holds most of the `expected` plain names."""
        with open_text(path) as file:
            lines = [read_line(file, path) for _ in range(MAX_LINES_ABOVE_HEADER + 1)]
        if any("\0" in line for line in lines):
            raise LivepupilError(f"{path} is not UTF-8 text. Export or save it as CSV in UTF-8.")
        rows = [(at, mark, _split(line, mark, path)) for at, line in enumerate(lines) for mark in _SEPARATORS]
        rows = [row for row in rows if row[2]]
        if not rows:
            raise LivepupilError(f"{path} is empty. Export it again.")
        at, separator, cells = max(rows, key=lambda row: _likeness_to_header(expected, *row))
        if _are_numbers(cells):
            data = [(at, cells) for at, mark, cells in rows if mark == separator and _are_numbers(cells)]
            # A recording may start with the eye lost, and so with empty cells.
            width = max(len(cells) for _, cells in data) if len(cells) > 1 else lines[at].count(separator) + 1
            return cls(path, separator, tuple(f"#{n + 1}" for n in range(width)), data[0][0], has_header=False)
        return cls(path, separator, tuple(cell.strip() for cell in cells), at + 1, has_header=True)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(map(plain_name, self.labels))

    def describe_columns(self) -> str:
        if not self.has_header:
            return f"it has {len(self.names)} columns and no header"
        return "its columns are " + ", ".join(name[:40] for name in self.labels[:12]) + ", ..." * (len(self.names) > 12)

    def blocks(
        self, numbers: Sequence[str], texts: Sequence[str] = (), never_grouped: bool = False
    ) -> Generator[pl.DataFrame, None, None]:
        """The named columns and LINE. Empty cells are null, and rows with nothing in these columns are left out.

        `never_grouped` says that the file's writer does not group thousands, so 3,712 is a decimal number.
        """
        places = {name: self.place_of(name) for name in [*numbers, *texts]}
        with open_text(self.path) as file:
            for _ in range(self.lines_above_data):
                file.readline()
            line = self.lines_above_data + 1
            while text := read_block(file, self.path):
                separator = self.separator
                if '"' in text:
                    text, separator = self._unquoted(text, file, line), _UNQUOTED_SEPARATOR
                cells = self._cells(text, separator, places, line)
                line += len(cells)
                block = parse_numbers(cells, numbers, self.path, never_grouped)
                block = block.with_columns(_tidy_text(name) for name in texts)
                block = block.filter(pl.any_horizontal(pl.exclude(LINE).is_not_null()))
                if len(block):
                    yield block

    def place_of(self, name: str) -> int:
        if name not in self.names:
            raise LivepupilError(f"{self.path} has no column {name}; {self.describe_columns()}. Add or rename one.")
        if self.names.count(name) > 1:
            raise LivepupilError(f"{self.path} has more than one column {name}. Remove or rename the others.")
        return self.names.index(name)

    def _unquoted(self, text: str, rest: IO[str], first_line: int) -> str:
        """The same lines with no quoting. polars would lose rows to a lone quotation mark in a note."""
        lines = text[:-1].split("\n")
        more = iter(lambda: read_line(rest, self.path), "")  # a quoted cell may run on past the block
        source = chain((line + "\n" for line in lines), more)
        reader = csv.reader(source, delimiter=self.separator, skipinitialspace=True, strict=True)
        rows: list[str] = []
        try:
            while len(rows) < len(lines):
                rows.append(_UNQUOTED_SEPARATOR.join(next(reader)).replace("\n", " "))
                rows += [""] * (reader.line_num - len(rows))
        except csv.Error as error:
            where = f"{self.path}, line {first_line + len(rows)}"
            raise LivepupilError(f"{where}: a quotation mark is out of place ({error}). Mend that line.") from error
        return "\n".join(rows) + "\n"

    def _cells(self, text: str, separator: str, places: dict[str, int], first_line: int) -> pl.DataFrame:
        surplus = len(self.names)
        cells = split_lines(text, separator, places | {"#surplus": surplus}, first_line)
        overfull = cells.filter(pl.col("#surplus").str.strip_chars() != "")
        if len(overfull):
            raise LivepupilError(
                f"{self.path}, line {overfull[LINE][0]}: more cells than the table's {surplus} columns. "
                "Name every column, and write decimals with a point."
            )
        return cells.drop("#surplus")


def split_lines(text: str, separator: str, places: dict[str, int], first_line: int) -> pl.DataFrame:
    """One row of text cells for every line, with LINE; `places` says where in the line each column is."""
    header = separator.join(map(str, range(max(places.values()) + 1)))
    cells = pl.read_csv(
        f"{header}\n{text}".encode(),
        columns=sorted(set(places.values())),
        separator=separator,
        quote_char=None,
        infer_schema=False,
        truncate_ragged_lines=True,
    )
    named = cells.select(pl.col(str(place)).alias(name) for name, place in places.items())
    return named.with_row_index(LINE, first_line)


def parse_numbers(cells: pl.DataFrame, names: Sequence[str], path: Path, never_grouped: bool = False) -> pl.DataFrame:
    """Turn the named text columns into numbers, or name the first cell that is not one."""
    block = cells.with_columns(pl.col(name).cast(pl.Float64, strict=False) for name in names)
    untidy = [name for name in names if block[name].null_count() > cells[name].null_count()]
    if untidy and _commas_are_decimal(cells.select(names), never_grouped):
        cells = cells.with_columns(pl.col(untidy).str.replace(",", ".", literal=True))
    for name in untidy:
        text = cells[name].str.strip_chars()
        values = text.cast(pl.Float64, strict=False)
        wrong = cells.filter(values.is_null() & ~text.str.to_lowercase().is_in(_NO_VALUE))
        if len(wrong):
            raise LivepupilError(
                f"{path}, line {wrong[LINE][0]}: column {name} has {wrong[name][0][:40]!r}, not a plain number. Write "
                "numbers like 1234.5, with no unit or thousands separator and with one decimal mark throughout."
            )
        block = block.with_columns(values)
    return block


def _commas_are_decimal(cells: pl.DataFrame, never_grouped: bool) -> bool:
    """Not beside decimal points, since one of the two marks then groups thousands; nor if all are like 1,200."""
    if any(column.str.contains(r"\d\.\d").any() for column in cells):
        return False
    return never_grouped or any(column.str.contains(_NO_GROUPING).any() for column in cells)


def _tidy_text(name: str) -> pl.Expr:
    return pl.col(name).str.replace_all(r"\s+", " ").str.strip_chars().replace("", None)


def require_finite(block: pl.DataFrame, name: str, path: Path) -> None:
    missing = block.filter(~pl.col(name).is_finite().fill_null(False))
    if len(missing):
        raise LivepupilError(
            f"{path}, line {missing[LINE][0]}: column {name} has no finite value. Mend or remove that line."
        )


def read_table(
    path: Path, numbers: Sequence[str], texts: Sequence[str] = (), optional: Collection[str] = ()
) -> pl.DataFrame:
    """A whole small table, with LINE. Every number must be there, except in `optional` columns, which may be absent."""
    table = Table.open(path, [*numbers, *texts])
    numbers, texts = ([n for n in names if n in table.names or n not in optional] for names in (numbers, texts))
    blocks: list[pl.DataFrame] = []
    for block in table.blocks(numbers, texts):
        blocks.append(block)
        if block[LINE][-1] > MAX_WHOLE_TABLE_ROWS:
            raise LivepupilError(f"{path} is over the limit of {MAX_WHOLE_TABLE_ROWS:,} rows. Check the file name.")
    if not blocks:
        raise LivepupilError(f"{path} has a header but no rows. Export it again.")
    whole = pl.concat(blocks)
    for name in numbers:
        if name not in optional:
            require_finite(whole, name, path)
    if any(whole[name].str.contains("\ufffd").any() for name in texts):
        raise LivepupilError(f"{path} is not UTF-8 text. Save it as CSV in UTF-8.")
    return whole


def _split(line: str, separator: str, path: Path) -> list[str]:
    """The cells of one line, less the empty ones at its end."""
    if line.count(separator) >= MAX_COLUMNS:
        raise LivepupilError(f"{path} is over the limit of {MAX_COLUMNS:,} columns. Export fewer.")
    try:
        return next(csv.reader([line.rstrip(separator + " \n")], delimiter=separator, skipinitialspace=True), [])
    except csv.Error as error:
        raise LivepupilError(f"{path} is not a table ({error}). Check the file name.") from error


def _are_numbers(cells: Iterable[str]) -> bool:
    return all(re.fullmatch(r"[-+\d.,e\s]*|nan?", cell, re.IGNORECASE) for cell in cells)


def _likeness_to_header(expected: Collection[str], at: int, separator: str, cells: Iterable[str]) -> tuple[int, ...]:
    names = [plain_name(cell) for cell in cells]
    # With no known name anywhere: the first line of several cells. Commas come last, as they may be decimal marks.
    return len(set(names) & set(expected)), len(names) > 1, -at, len(names) > 1 and _SEPARATORS.index(separator)
