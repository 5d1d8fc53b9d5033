"""Records in SQLite. A write is on the disk before it returns."""

import contextlib
import sqlite3
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

from pagekiln.errors import PagekilnError
from pagekiln.local.files import make_private_folder
from pagekiln.ports import Record

_FORMAT = 1
_SCHEMA = f"""
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = FULL;
    CREATE TABLE IF NOT EXISTS records (
        partition TEXT, key TEXT, body TEXT NOT NULL, revision INTEGER NOT NULL, due REAL,
        PRIMARY KEY (partition, key)
    ) WITHOUT ROWID;
    CREATE INDEX IF NOT EXISTS by_due ON records (due) WHERE due IS NOT NULL;
    PRAGMA user_version = {_FORMAT};
"""
_SELECT = "SELECT partition, key, body, revision FROM records WHERE "


class SqliteRecords:
    def __init__(self, data_dir: Path) -> None:
        make_private_folder(data_dir)
        self._lock = threading.Lock()
        with self._using():
            file = data_dir / "pagekiln.db"
            self._db = sqlite3.connect(file, timeout=10, isolation_level=None, check_same_thread=False)
            if self._db.execute("PRAGMA user_version").fetchone()[0] > _FORMAT:
                self._db.close()
                raise PagekilnError("file_error", "a newer pagekiln wrote this", str(file))
            self._db.executescript(_SCHEMA)

    def get(self, partition: str, key: str) -> Record | None:
        return next(iter(self._select("partition = ? AND key = ?", partition, key)), None)

    def put(self, partition: str, key: str, body: str, revision: int, due: float | None) -> bool:
        if revision:
            change = "UPDATE records SET body = ?, due = ?, revision = revision + 1 WHERE "
            return self._write(
                change + "(partition, key, revision) = (?, ?, ?)", body, due, partition, key, revision
            )
        return self._write("INSERT OR IGNORE INTO records VALUES (?, ?, ?, 1, ?)", partition, key, body, due)

    def delete(self, partition: str, key: str) -> None:
        self._write("DELETE FROM records WHERE partition = ? AND key = ?", partition, key)

    def page(self, partition: str, after: str, limit: int) -> list[Record]:
        return self._select("partition = ? AND key > ? ORDER BY key LIMIT ?", partition, after, limit)

    def due(self, before: float, limit: int) -> list[Record]:
        return self._select("due <= ? ORDER BY due LIMIT ?", before, limit)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._using():
            self._db.close()

    def _select(self, condition: str, *values: Any) -> list[Record]:
        with self._using():
            return [Record(*row) for row in self._db.execute(_SELECT + condition, values)]

    def _write(self, statement: str, *values: Any) -> bool:
        with self._using():
            return self._db.execute(statement, values).rowcount == 1

    @contextlib.contextmanager
    def _using(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except sqlite3.DatabaseError as error:
            raise PagekilnError("storage_unavailable", f"the database failed: {error}") from None
