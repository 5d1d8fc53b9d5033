"""Typed records, over the few operations that both stores have."""

import json
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from typing import Self

from pydantic import BaseModel, ConfigDict

from pagekiln.errors import PagekilnError
from pagekiln.ports import Blobs, Records, Tally

FORMAT = 1
_PAGE = 200


class Stored(BaseModel):
    model_config = ConfigDict(frozen=True)

    format: int = FORMAT

    def due(self) -> float | None:
        """When the sweep must look at it next."""
        return None

    def but(self, **changes: object) -> Self:
        return self.model_copy(update=changes)


def now() -> datetime:
    return datetime.now(UTC)


def write_blob(blobs: Blobs, name: str, value: Stored, replace: bool = True) -> None:
    # Which options were set decides how they merge with a request's.
    fields = value.model_dump(mode="json", exclude_unset=True)
    (blobs.put if replace else blobs.add)(name, json.dumps(fields | {"format": value.format}).encode())


def read_blob[Kind: Stored](blobs: Blobs, name: str, kind: type[Kind]) -> tuple[Kind, int]:
    """With its size."""
    content = existing(blobs.get(name))
    return parsed(content, kind), len(content)


def existing(content: bytes | None) -> bytes:
    if content is None:
        raise PagekilnError("internal_error", "a stored file is gone")
    return content


def parsed[Kind: Stored](body: str | bytes, kind: type[Kind]) -> Kind:
    fields = json.loads(body)
    if fields["format"] != FORMAT:
        raise PagekilnError("internal_error", f"a newer pagekiln stored this, in format {fields['format']}")
    return kind.model_validate(fields)


class Table[Kind: Stored]:
    def __init__(self, records: Records, kind: type[Kind]) -> None:
        self._records = records
        self._kind = kind

    def get(self, partition: str, key: str) -> Kind | None:
        found = self._records.get(partition, key)
        return parsed(found.body, self._kind) if found else None

    def add(self, partition: str, key: str, value: Kind) -> bool:
        """Only if there is none yet."""
        return self._records.put(partition, key, value.model_dump_json(), 0, value.due())

    def change(
        self,
        partition: str,
        key: str,
        edit: Callable[[Kind | None], Kind | None],
        tally: Callable[[Kind | None, Kind], Tally | None] = lambda *_: None,
    ) -> Kind | None:
        """Stores what `edit` makes of the record, and runs it again if another writer came first.

        If it gives nothing, nothing is stored. `tally` gives what the same write counts.
        """
        while True:
            found = self._records.get(partition, key)
            edited = edit(was := parsed(found.body, self._kind) if found else None)
            revision = found.revision if found else 0
            if edited is None or self._records.put(
                partition, key, edited.model_dump_json(), revision, edited.due(), tally(was, edited)
            ):
                return edited

    def each(self, partition: str, after: str = "") -> Iterator[Kind]:
        while rows := self._records.page(partition, after, _PAGE):
            yield from (parsed(row.body, self._kind) for row in rows)
            after = rows[-1].key

    def delete(self, partition: str, key: str) -> None:
        self._records.delete(partition, key)
