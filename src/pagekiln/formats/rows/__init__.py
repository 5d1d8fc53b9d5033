"""A file of rows, read one row at a time."""

from collections.abc import Collection, Iterator
from pathlib import Path

from pagekiln.errors import PagekilnError
from pagekiln.formats.rows.row import Row


def read_rows(file: Path, expected: Collection[str], sheet: str | None = None) -> Iterator[Row]:
    """`expected` has the `simplified` names that columns are likely to have, by which the header is found."""
    ending = file.suffix.lower()
    try:
        if ending in (".xlsx", ".xlsm"):
            from pagekiln.formats.rows.workbook import workbook_rows

            yield from workbook_rows(file, expected, sheet)
        elif ending in (".json", ".jsonl", ".ndjson"):
            from pagekiln.formats.rows.text import json_rows

            yield from json_rows(file)
        elif ending in (".xls", ".ods", ".numbers"):
            raise PagekilnError("invalid_data", "save it as XLSX or CSV first", str(file))
        else:
            from pagekiln.formats.rows.text import delimited_rows

            yield from delimited_rows(file, expected)
    except OSError as error:
        raise PagekilnError("file_error", f"cannot be read: {error.strerror}", str(file)) from None
    except UnicodeError:
        message = "this is not text in one of UTF-8, Windows-1252 and UTF-16 with a BOM"
        raise PagekilnError("invalid_data", message, str(file)) from None
