"""A batch's folder: its PDFs, its manifest, and the record of what is done, by which it resumes."""

import contextlib
import fcntl
import hashlib
import io
import itertools
import sqlite3
import threading
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pagekiln.errors import PagekilnError
from pagekiln.jobs.batch.manifest import Outcome, write_manifest
from pagekiln.local.files import whole_file, write_whole
from pagekiln.model.documents import Pdf

MANIFEST = "manifest.csv"
_FORMAT = 1
# A PDF is on the disk before it is recorded, so a lost record only costs printing it again.
_SCHEMA = f"""
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS files (name TEXT PRIMARY KEY, input, pages, sha256) WITHOUT ROWID;
    CREATE TEMP TABLE outcomes (row INTEGER PRIMARY KEY, file, pages, sha256, code, error);
    PRAGMA user_version = {_FORMAT};
"""


class BatchFolder:
    def __init__(self, folder: Path, db: sqlite3.Connection) -> None:
        self._folder, self._db, self._lock = folder, db, threading.Lock()

    def already_done(self, name: str, fingerprint: str) -> Outcome | None:
        found = self._run("SELECT pages, sha256 FROM files WHERE name = ? AND input = ?", name, fingerprint)
        with contextlib.suppress(OSError):
            if found and hashlib.sha256((self._folder / name).read_bytes()).hexdigest() == found[0][1]:
                return Outcome(0, name, *found[0])
        return None

    def keep(self, name: str, fingerprint: str, pdf: Pdf) -> Outcome:
        file, digest = self._folder / name, hashlib.sha256(pdf.content).hexdigest()
        if file.exists() and not self._run("SELECT 1 FROM files WHERE name = ?", name):
            raise PagekilnError("invalid_data", f"{name} is already there, and no batch made it")
        self._run("INSERT OR REPLACE INTO files (name) VALUES (?)", name)
        with contextlib.suppress(OSError):
            file.parent.mkdir(parents=True, exist_ok=True)
        write_whole(file, pdf.content)
        self._run("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?)", name, fingerprint, pdf.pages, digest)
        return Outcome(0, name, pdf.pages, digest)

    def note(self, rows: list[int], outcome: Outcome) -> None:
        for row in rows:
            self._run("INSERT INTO outcomes VALUES (?, ?, ?, ?, ?, ?)", *outcome._replace(row=row))

    def files(self) -> Iterator[Path]:
        """Those of this run, in the order of their rows."""
        query = "SELECT file FROM outcomes WHERE file != '' GROUP BY file ORDER BY min(row)"
        return (self._folder / name for (name,) in self._db.execute(query))

    def write_manifest(self) -> None:
        with whole_file(self._folder / MANIFEST) as raw:
            text = io.TextIOWrapper(raw, "utf-8", "replace", "")
            write_manifest(
                (Outcome(*row) for row in self._db.execute("SELECT * FROM outcomes ORDER BY row")), text
            )
            text.detach()

    def write_zip(self, target: Path) -> None:
        with whole_file(target) as raw, zipfile.ZipFile(raw, "w") as archive:
            for file in itertools.chain([self._folder / MANIFEST], self.files()):
                archive.write(file, file.relative_to(self._folder))

    def _run(self, statement: str, *values: object) -> list[Any]:
        with self._lock:
            return self._db.execute(statement, values).fetchall()


@contextlib.contextmanager
def batch_folder(folder: Path) -> Iterator[BatchFolder]:
    state = folder / ".pagekiln-batch.db"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if (folder / MANIFEST).exists() and not state.exists():
            raise PagekilnError("file_error", f"it holds a {MANIFEST} that no batch made", str(folder))
        connection = sqlite3.connect(state, isolation_level=None, check_same_thread=False)
        with contextlib.closing(connection) as db, (folder / ".pagekiln-batch.lock").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if db.execute("PRAGMA user_version").fetchone()[0] > _FORMAT:
                raise PagekilnError("file_error", "a newer pagekiln wrote this", str(state))
            db.executescript(_SCHEMA)
            yield BatchFolder(folder, db)
    except BlockingIOError:
        raise PagekilnError("file_error", "another batch is using this folder", str(folder)) from None
    except (OSError, sqlite3.DatabaseError) as error:
        raise PagekilnError("file_error", f"cannot be written: {error}", str(folder)) from None
