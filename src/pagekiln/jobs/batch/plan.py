"""Sorts a file's rows into documents. They go by way of the disk, so that memory stays level."""

import contextlib
import itertools
import pickle
import sqlite3
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from pagekiln.errors import PagekilnError
from pagekiln.formats.rows.row import Row
from pagekiln.jobs.batch.fields import LINES, Fields
from pagekiln.jobs.batch.names import NamePattern, lookup

_SCHEMA = """
    CREATE TABLE rows (first INTEGER, number INTEGER, row BLOB, PRIMARY KEY (first, number)) WITHOUT ROWID;
    CREATE TABLE groups (value TEXT PRIMARY KEY, first INTEGER) WITHOUT ROWID;
    CREATE TABLE names (name TEXT PRIMARY KEY, row INTEGER) WITHOUT ROWID;
"""


class Planned(NamedTuple):
    rows: list[int]
    name: str = ""
    data: dict[str, Any] | None = None
    error: str | None = None


class Plan(contextlib.AbstractContextManager["Plan"]):
    def __init__(self, fields: Fields, pattern: NamePattern, group_by: str | None) -> None:
        self._fields, self._pattern, self._group_by = fields, pattern, group_by
        # With no name, SQLite keeps it in a file that nothing else can open.
        self._db = sqlite3.connect("")
        self._db.executescript(_SCHEMA)
        self.documents = 0

    def __exit__(self, *_: object) -> None:
        self._db.close()

    def read(self, rows: Iterable[Row], name: str) -> None:
        """The whole file is read before anything is printed, so one that is damaged prints nothing."""
        for row in rows:
            first = self._first_of_group(row, name) if self._group_by else row.number
            self.documents += first == row.number
            self._fields.observe(row)
            self._db.execute("INSERT INTO rows VALUES (?, ?, ?)", (first, row.number, pickle.dumps(row)))
        if not self.documents:
            raise PagekilnError("invalid_data", "it has no rows", name)

    def __iter__(self) -> Iterator[Planned]:
        ordered = self._db.execute("SELECT first, row FROM rows ORDER BY first, number")
        for _, found in itertools.groupby(ordered, lambda pair: pair[0]):
            rows = [pickle.loads(row) for _, row in found]
            try:
                yield self._document(rows)
            except ValueError as error:
                yield Planned([row.number for row in rows], error=str(error))

    def _first_of_group(self, row: Row, name: str) -> int:
        value = lookup(row.fields, self._group_by or "")
        # Its document would be printed without it, and no one can tell which that is.
        if value in (None, ""):
            reason = row.error or f"it has no {self._group_by}"
            raise PagekilnError("invalid_data", f"row {row.number} belongs to no group: {reason}", name)
        self._db.execute("INSERT OR IGNORE INTO groups VALUES (?, ?)", (ascii(str(value)), row.number))
        return int(
            self._db.execute("SELECT first FROM groups WHERE value = ?", (ascii(str(value)),)).fetchone()[0]
        )

    def _document(self, rows: list[Row]) -> Planned:
        lines = []
        for row in rows:
            try:
                if row.error:
                    raise ValueError(row.error)
                lines.append(self._fields.data(row))
            except ValueError as error:
                raise ValueError(f"row {row.number}, {error}") from None
        data, first = lines[0] | ({LINES: lines} if self._group_by else {}), rows[0].number
        name = self._pattern.name(data, first)
        # Many file systems ignore letter case.
        if not self._db.execute(
            "INSERT OR IGNORE INTO names VALUES (?, ?)", (name.casefold(), first)
        ).rowcount:
            (other,) = self._db.execute("SELECT row FROM names WHERE name = ?", (name.casefold(),)).fetchone()
            raise ValueError(f"its file, {name}, is already that of row {other}")
        return Planned([row.number for row in rows], name, data)
