"""Notices that a file which a print has read is no longer the same.

It looks at the files by name, and does not subscribe to their folders. So it sees a save by rename, a link's
target and a mounted folder, and costs nothing more for a template that lies in a huge tree.
"""

import asyncio
import stat
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from pagekiln.model.documents import Files

# Also the time that an editor gets to finish a save.
TICK_SECONDS = 0.03


class Watch:
    def __init__(self, files: Iterable[Path]) -> None:
        self._stamps: dict[Path, object] = {}
        for file in files:
            self.add(file)

    def add(self, file: Path) -> None:
        """Call it before reading, so that a save during the print counts. The file need not exist."""
        self._stamps.setdefault(file, _stamp(file))

    def changed(self) -> bool:
        return any(_stamp(file) != stamp for file, stamp in list(self._stamps.items()))

    async def until_changed(self) -> None:
        while not self.changed():  # noqa: ASYNC110 (files send no event)
            # Thousands of photos are looked at less often.
            await asyncio.sleep(TICK_SECONDS + len(self._stamps) / 10_000)
        await asyncio.sleep(TICK_SECONDS)


@dataclass(frozen=True)
class Watched[Content]:
    """A folder's files, each of which is watched from the moment that it is asked for."""

    files: Files[Content]
    root: Path
    watch: Watch

    def get(self, path: str, /) -> Content | None:
        self.watch.add(self.root / path)
        return self.files.get(path)

    def items(self) -> Iterator[tuple[str, Content]]:
        self.watch.add(self.root)
        for path, _ in self.files.items():  # noqa: PERF102 (not a dict)
            self.watch.add((self.root / path).parent)
            if (content := self.get(path)) is not None:
                yield path, content


def _stamp(file: Path) -> object:
    try:
        found = file.stat()
        # A folder's time also moves when the PDF is written into it.
        if stat.S_ISDIR(found.st_mode):
            return set(file.iterdir())
    except OSError, ValueError:
        return None
    return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns
