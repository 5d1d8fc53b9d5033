"""A batch's documents in storage, some at a time, and what became of them."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple

from pagekiln.jobs.batch.batch import Batch
from pagekiln.jobs.batch.manifest import Outcome
from pagekiln.jobs.batch.plan import Planned
from pagekiln.jobs.stored import Stored, parsed, read_blob
from pagekiln.ports import Blobs

_THREADS = 16


class Chunk(Stored):
    documents: list[Planned]


class Done(NamedTuple):
    place: int
    rows: list[int]
    fingerprints: tuple[str, str]
    outcome: Outcome


class Part(Stored):
    """What one step did of a chunk."""

    done: list[Done]
    is_last: bool


@dataclass(frozen=True)
class Chunks:
    blobs: Blobs
    batch: Batch

    def write(self, number: int, documents: list[Planned]) -> None:
        self.blobs.put(self._name(number), Chunk(documents=documents).model_dump_json().encode())

    def parts(self, number: int) -> list[Part]:
        parts: list[Part] = []
        while not is_whole(parts) and (content := self.blobs.get(self._part_name(number, len(parts)))):
            parts.append(parsed(content, Part))
        return parts

    def add_part(self, number: int, before: list[Part], part: Part) -> bool:
        """False if the same step, run twice, got there first."""
        return self.blobs.add(self._part_name(number, len(before)), part.model_dump_json().encode())

    def waiting(self, number: int, parts: list[Part]) -> list[Planned]:
        if is_whole(parts):
            return []
        places = {each.place for each in done_in(parts)}
        chunk, _ = read_blob(self.blobs, self._name(number), Chunk)
        return [document for document in chunk.documents if document.place not in places]

    def _name(self, number: int) -> str:
        return f"{self.batch.folder}chunks/{number}.json"

    def _part_name(self, number: int, part: int) -> str:
        return f"{self.batch.folder}results/{number}-{part}.json"


def is_whole(parts: list[Part]) -> bool:
    return bool(parts) and parts[-1].is_last


def done_in(parts: list[Part]) -> list[Done]:
    return sorted(each for part in parts for each in part.done)


def overlapped[Item, Result](call: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """`map`, for thousands of calls to storage. It holds only a few results at a time."""
    waiting = iter(items)
    with ThreadPoolExecutor(_THREADS) as threads:
        while some := list(itertools.islice(waiting, _THREADS)):
            yield from threads.map(call, some)
