"""The server's SQLite file. A write is on the disk before it returns."""

import contextlib
import sqlite3
import threading
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from pagekiln.errors import PagekilnError
from pagekiln.local.files import make_private_folder

_FORMAT = 1
_SCHEMA = f"""
    PRAGMA journal_mode = WAL;
    BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS records (
        partition TEXT, key TEXT, body TEXT NOT NULL, revision INTEGER NOT NULL, due REAL,
        PRIMARY KEY (partition, key)
    ) WITHOUT ROWID;
    CREATE INDEX IF NOT EXISTS records_by_due ON records (due) WHERE due IS NOT NULL;
    CREATE TABLE IF NOT EXISTS tallies (
        caller TEXT, day TEXT, pages INTEGER NOT NULL, documents INTEGER NOT NULL, PRIMARY KEY (caller, day)
    ) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS queue (job_id TEXT PRIMARY KEY, caller TEXT NOT NULL, turn REAL NOT NULL);
    CREATE INDEX IF NOT EXISTS queue_by_turn ON queue (turn);
    PRAGMA user_version = {_FORMAT};
    COMMIT;
"""


class Database:
    def __init__(self, data_dir: Path, name: str = "pagekiln.db", waits_for_disk: bool = True) -> None:
        """A write that does not wait for the disk outlives a kill, but not a power cut."""
        make_private_folder(data_dir)
        self._data_dir, file = data_dir, data_dir / name
        self._lock = threading.Lock()
        with self._locked():
            file.touch(0o600)
            self._db = sqlite3.connect(file, timeout=10, check_same_thread=False)
            self._db.execute(f"PRAGMA synchronous = {'FULL' if waits_for_disk else 'NORMAL'}")
            (found,) = self._db.execute("PRAGMA user_version").fetchone()
            if found > _FORMAT:
                self._db.close()
                raise PagekilnError("file_error", "a newer pagekiln wrote this", str(file))
            if not found:
                self._db.executescript(_SCHEMA)

    @cached_property
    def beside(self) -> Database:
        """A second file, for writes that must wait neither for the disk nor for those to this one."""
        return Database(self._data_dir, "calls.db", waits_for_disk=False)

    def run(self, statement: str, *values: Any) -> list[Any]:
        with self.transaction() as db:
            return db.execute(statement, values).fetchall()

    @contextlib.contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with self._locked(), self._db:
            yield self._db

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._locked():
            self._db.close()
        if "beside" in vars(self):
            self.beside.__exit__()

    @contextlib.contextmanager
    def _locked(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except (sqlite3.DatabaseError, OSError) as error:
            raise PagekilnError("storage_unavailable", f"the database failed: {error}") from None
