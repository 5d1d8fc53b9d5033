"""What became of each row."""

import csv
from collections.abc import Iterable
from typing import NamedTuple, TextIO


class Outcome(NamedTuple):
    row: int
    file: str = ""
    pages: int | None = None
    sha256: str = ""
    code: str = ""
    error: str = ""


def write_manifest(outcomes: Iterable[Outcome], text: TextIO) -> None:
    # Without the BOM, Excel takes UTF-8 for Windows-1252.
    text.write("\ufeff")
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    writer.writerow(Outcome._fields)
    writer.writerows(map(_inert, outcome) for outcome in outcomes)


def _inert(value: object) -> object:
    return (
        "'" + value if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")) else value
    )
