"""CSV, TSV, JSON Lines and a JSON array."""

import codecs
import contextlib
import csv
import itertools
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import TextIO

import ijson

from pagekiln.errors import PagekilnError
from pagekiln.formats.data import check_shape, parse_json
from pagekiln.formats.rows.row import ROWS_ABOVE_HEADER, Cells, Row, likeness, table_rows
from pagekiln.formats.text import charset
from pagekiln.model import limits

csv.field_size_limit(limits.INPUT_BYTES)


def delimited_rows(file: Path, expected: Collection[str]) -> Iterator[Row]:
    with _opened(file) as text:

        def fit(separator: str) -> tuple[int, int]:
            text.seek(0)
            lines = itertools.islice(filter(str.strip, text), ROWS_ABOVE_HEADER)
            rows = csv.reader((line.removeprefix("\ufeff") for line in lines), delimiter=separator)
            with contextlib.suppress(csv.Error):
                return max((likeness(cells, expected) for cells in rows), default=(0, 0))
            return 0, 0

        separator = max(",;\t|", key=fit)
        text.seek(0)
        yield from table_rows(_cells(text, separator, str(file)), expected, str(file), has_separators=True)


def json_rows(file: Path) -> Iterator[Row]:
    with _opened(file) as text:
        is_array = text.read(10_000).lstrip("\ufeff \t\r\n").startswith("[")
        text.seek(0)
        if is_array:
            number = 0
            try:
                for number, item in enumerate(ijson.items(_Utf8(text), "item"), 1):
                    yield _json_row(number, item)
            except (ijson.JSONError, ArithmeticError) as error:
                message = f"not JSON at about row {number + 1}: {str(error).splitlines()[0]}"
                raise PagekilnError("invalid_data", message, str(file)) from None
            return
        for number, line in enumerate(text, 1):
            if line.strip() == "{":
                raise PagekilnError(
                    "invalid_data", "it must be an array, or one object on each line", str(file), number
                )
            try:
                if line.strip("\ufeff \t\r\n"):
                    yield _json_row(number, parse_json(line, ""))
            except PagekilnError as error:
                yield Row(number, {}, error.message)


def _json_row(number: int, value: object) -> Row:
    if not isinstance(value, dict):
        return Row(number, {}, "it is not an object")
    try:
        check_shape(value)
    except PagekilnError as error:
        return Row(number, {}, error.message)
    return Row(number, value)


def _cells(text: TextIO, separator: str, name: str) -> Iterator[Cells]:
    lines = itertools.chain([text.readline().removeprefix("\ufeff")], text)
    number = 0
    try:
        # Strict, since a stray quote would swallow the rows after it.
        for number, cells in enumerate(
            csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True), 1
        ):
            yield number, [cell.strip().replace("\r\n", "\n") for cell in cells]
    except csv.Error as error:
        raise PagekilnError(
            "invalid_data", f"row {number + 1} has a quote out of place ({error})", name
        ) from None


def _opened(file: Path) -> TextIO:
    with file.open("rb") as raw:
        # Only what is not ASCII tells encodings apart, and it may first come late in the file.
        sample = raw.read(4)
        if not sample.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            if b"\0" in sample or sample.startswith(b"PK\3\4"):
                raise UnicodeError
            raw.seek(0)
            sample = b"".join(itertools.islice((line for line in raw if not line.isascii()), 1000))
    return file.open(encoding=charset(sample), newline="")


class _Utf8:
    def __init__(self, text: TextIO) -> None:
        self._text = text

    def read(self, size: int) -> bytes:
        return self._text.read(size // 4).removeprefix("\ufeff").encode()
