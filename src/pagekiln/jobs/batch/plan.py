"""Sorts a file's rows into documents. They go by way of the disk, so that memory stays level."""

import contextlib
import hashlib
import itertools
import pickle
import sqlite3
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, Self

from pagekiln.errors import PagekilnError
from pagekiln.formats.data import dump_json, parse_json
from pagekiln.formats.rows.row import Row, Spoilt
from pagekiln.jobs.batch.fields import LINES, Fields
from pagekiln.jobs.batch.names import NamePattern, lookup
from pagekiln.model import limits
from pagekiln.model.batches import Layout
from pagekiln.model.documents import Template
from pagekiln.model.options import Options

_SCHEMA = """
    CREATE TABLE rows (first INTEGER, number INTEGER, row BLOB, PRIMARY KEY (first, number)) WITHOUT ROWID;
    CREATE TABLE groups (value TEXT PRIMARY KEY, first INTEGER) WITHOUT ROWID;
    CREATE TABLE doubts (value TEXT PRIMARY KEY, error TEXT) WITHOUT ROWID;
    CREATE TABLE names (name TEXT PRIMARY KEY, row INTEGER) WITHOUT ROWID;
    CREATE TABLE left_out (data TEXT, cells TEXT);
    CREATE INDEX by_data ON left_out (data);
    CREATE INDEX by_cells ON left_out (cells);
"""


class Planned(NamedTuple):
    place: int
    """Among all the file's documents."""
    rows: list[int]
    name: str = ""
    data: str = ""
    """As JSON."""
    error: str | None = None
    cells: str = ""
    """A hash of its rows as the file has them."""

    @property
    def fingerprints(self) -> tuple[str, str]:
        """Its data stays the same if the file is saved another way, and its cells if the template changes."""
        return _hash(self.data), self.cells


class Plan(contextlib.AbstractContextManager["Plan"]):
    def __init__(self, fields: Fields, pattern: NamePattern, group_by: str | None) -> None:
        self._fields, self._pattern, self._group_by = fields, pattern, group_by
        # With no name, SQLite keeps it in a file that nothing else can open.
        self._db = sqlite3.connect("")
        self._db.executescript(_SCHEMA)
        self.documents, self.expected, self._leaves_out = 0, fields.expected, False

    @classmethod
    def of(cls, template: Template, options: Options, schema: str | None, layout: Layout) -> Self:
        texts = [template.source, *dict(template.partials.items()).values(), options.header, options.footer]
        fields = Fields(
            filter(None, [*texts, layout.pattern, layout.group_by]), parse_json(schema or "null", "schema")
        )
        return cls(fields, NamePattern(layout.pattern), layout.group_by)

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

    def leave_out(self, fingerprints: Iterable[tuple[str, str]]) -> None:
        """Each stands for one document, wherever that is in the file now."""
        self._leaves_out = True
        self._db.executemany("INSERT INTO left_out VALUES (?, ?)", fingerprints)

    def __iter__(self) -> Iterator[Planned]:
        ordered = self._db.execute("SELECT first, number, row FROM rows ORDER BY first, number")
        for place, (_, found) in enumerate(itertools.groupby(ordered, lambda each: each[0])):
            numbers, rows, size = [], [], 0
            for _, number, row in found:
                numbers.append(number)
                if (size := size + len(row)) <= limits.INPUT_BYTES:
                    rows.append(pickle.loads(row))
            try:
                if size > limits.INPUT_BYTES:
                    raise ValueError(f"its data is larger than {limits.mib(limits.INPUT_BYTES)}")
                document = Planned(place, numbers, *self._name_and_data(rows))
            except (ValueError, PagekilnError) as error:
                document = Planned(place, numbers, error=str(error).encode(errors="replace").decode())
            document = document._replace(cells=_hash(ascii([sorted(row.fields.items()) for row in rows])))
            if not (self._leaves_out and self._is_left_out(document)):
                yield document

    def _is_left_out(self, document: Planned) -> bool:
        one = "SELECT rowid FROM left_out WHERE data = ? OR cells = ? LIMIT 1"
        return bool(
            self._db.execute(f"DELETE FROM left_out WHERE rowid = ({one})", document.fingerprints).rowcount
        )

    def _first_of_group(self, row: Row, name: str) -> int:
        value = lookup(row.fields, self._group_by or "")
        # Its document would be printed without it, and no one can tell which that is.
        if value in (None, "") or isinstance(value, Spoilt):
            reason = row.error or f"it has no {self._group_by}"
            raise PagekilnError("invalid_data", f"row {row.number} belongs to no group: {reason}", name)
        for fields in row.shifted:
            doubt = self._group(fields), f"row {row.number} may belong to it, and {row.error}"
            self._db.execute("INSERT OR IGNORE INTO doubts VALUES (?, ?)", doubt)
        group = self._group(row.fields)
        self._db.execute("INSERT OR IGNORE INTO groups VALUES (?, ?)", (group, row.number))
        return int(self._db.execute("SELECT first FROM groups WHERE value = ?", (group,)).fetchone()[0])

    def _group(self, fields: dict[str, Any]) -> str:
        return ascii(str(lookup(fields, self._group_by or "", "")))

    def _name_and_data(self, rows: list[Row]) -> tuple[str, str]:
        lines = []
        for row in rows:
            try:
                if row.error:
                    raise ValueError(row.error)
                lines.append(self._fields.data(row))
            except ValueError as error:
                raise ValueError(f"row {row.number}, {error}") from None
        if self._group_by:
            query = "SELECT error FROM doubts WHERE value = ?"
            if doubt := self._db.execute(query, (self._group(rows[0].fields),)).fetchone():
                raise ValueError(doubt[0])
        data, first = lines[0] | ({LINES: lines} if self._group_by else {}), rows[0].number
        name = self._pattern.name(data, first)
        # Many file systems ignore letter case.
        if not self._db.execute(
            "INSERT OR IGNORE INTO names VALUES (?, ?)", (name.casefold(), first)
        ).rowcount:
            (other,) = self._db.execute("SELECT row FROM names WHERE name = ?", (name.casefold(),)).fetchone()
            raise ValueError(f"its file, {name}, is already that of row {other}")
        return name, dump_json(data).decode()


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]
