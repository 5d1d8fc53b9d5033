"""XLSX, as the text that its cells stand for."""

import contextlib
import datetime
import itertools
import re
import warnings
import zipfile
from collections.abc import Collection, Generator, Iterator
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.cell.read_only import EMPTY_CELL

from pagekiln.errors import PagekilnError
from pagekiln.formats.decimals import plain, to_number
from pagekiln.formats.rows.row import ROWS_ABOVE_HEADER, Cells, Row, Spoilt, Unambiguous, likeness, table_rows
from pagekiln.model import limits

_NO_VALUE = Spoilt("its formula was saved without a value; open the file in a spreadsheet and save it")


def workbook_rows(file: Path, expected: Collection[str], name: str | None) -> Iterator[Row]:
    try:
        _check_size(file)
        with _opened(file, values=True) as book:
            sheet = _sheet(book, expected, name, str(file))
            with contextlib.closing(_Formulas(file, sheet.title)) as formulas:
                yield from table_rows(_cells(sheet, formulas), expected, str(file), has_separators=False)
    except PagekilnError, OSError:
        raise
    except Exception as error:
        # A damaged file can fail anywhere in the parsers.
        message = f"it is damaged, has a password, or is not XLSX ({type(error).__name__})"
        raise PagekilnError("invalid_data", message, str(file)) from None


def _check_size(file: Path) -> None:
    """All but the sheets is held in memory, and a small file can unpack to any size."""
    with zipfile.ZipFile(file) as archive:
        parts = [part for part in archive.infolist() if part.filename.endswith((".xml", ".rels"))]
    if (
        sum(part.file_size for part in parts if "worksheets/" not in part.filename)
        > limits.WORKBOOK_TEXT_BYTES
    ):
        message = (
            f"its texts and styles take more than {limits.mib(limits.WORKBOOK_TEXT_BYTES)}; save it as CSV"
        )
        raise PagekilnError("too_large", message, str(file))


def _opened(file: Path, values: bool) -> contextlib.closing[Any]:
    with warnings.catch_warnings(action="ignore"):
        return contextlib.closing(openpyxl.load_workbook(file, read_only=True, data_only=values))


class _Formulas:
    """A program may write a formula without its value, which then reads as an empty cell."""

    def __init__(self, file: Path, title: str) -> None:
        self._rows = self._read(file, title)
        self._reached: tuple[int, Any] = 0, ()

    def has(self, row: int, column: int) -> bool:
        while self._reached[0] < row:
            self._reached = next(self._rows)
        return bool(self._reached[1][column - 1].data_type == "f")

    def close(self) -> None:
        self._rows.close()

    def _read(self, file: Path, title: str) -> Generator[tuple[int, Any]]:
        # It takes a second reading of the file, which begins only once there is such a cell.
        with _opened(file, values=False) as book:
            book[title].reset_dimensions()
            yield from enumerate(book[title].iter_rows(), 1)


def _sheet(book: Any, expected: Collection[str], name: str | None, file: str) -> Any:
    def fit(sheet: Any) -> int:
        top = [
            likeness(cells, expected) for _, cells in itertools.islice(_cells(sheet), 3 * ROWS_ABOVE_HEADER)
        ]
        return max((matches for matches, filled in top if filled), default=-1)

    if name is None:
        fits = {sheet: fit(sheet) for sheet in book.worksheets if sheet.sheet_state == "visible"}
        found = [sheet for sheet, matches in fits.items() if matches == max(fits.values())]
    else:
        found = [sheet for sheet in book.worksheets if sheet.title.casefold() == name.casefold()]
    if len(found) != 1:
        raise PagekilnError(
            "invalid_data", f"name the sheet to use (`sheet`, --sheet): {', '.join(book.sheetnames)}", file
        )
    return found[0]


def _cells(sheet: Any, formulas: _Formulas | None = None) -> Iterator[Cells]:
    # The size that a file states may be too small.
    sheet.reset_dimensions()
    width = 0
    for number, row in enumerate(sheet.iter_rows(), 1):
        cells = [
            _NO_VALUE if formulas and _is_blank(cell) and formulas.has(number, cell.column) else _text(cell)
            for cell in row
        ]
        width = max(width, len(cells))
        yield number, cells + [""] * (width - len(cells))


def _is_blank(cell: Any) -> bool:
    """It is in the file, and has neither a value nor the empty text that a formula can give."""
    return cell.value is None and cell.data_type == "n" and cell is not EMPTY_CELL


def _text(cell: Any) -> str:
    match value := cell.value:
        case _ if cell.data_type == "e":
            return Spoilt(f"the cell holds the error {value}")
        case bool():
            return str(value).lower()
        case int() | float() if abs(value) >= 10**15:
            return Spoilt("a spreadsheet keeps only 15 digits of a number; format the column as text")
        case int() | float():
            digits = plain(to_number(value))
            shape = re.fullmatch(r"(?:#,##)?(0+)(?:\.(0+))?", cell.number_format or "")
            whole, _, fraction = digits.partition(".")
            # 7 shown as 007, or 19.9 as 19.90. No digit is rounded away.
            if shape:
                whole, fraction = whole.zfill(len(shape[1])), fraction.ljust(len(shape[2] or ""), "0")
            return Unambiguous(f"{whole}.{fraction}".removesuffix("."))
        case datetime.datetime() | datetime.date() | datetime.time():
            return Unambiguous(value.isoformat().removesuffix("T00:00:00"))
    # That is how the file spells a carriage return, and openpyxl leaves it so.
    return "" if value is None else str(value).replace("_x000D_", "\r").replace("\r\n", "\n").strip()
