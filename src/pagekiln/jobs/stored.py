"""Typed records, over the few operations that both stores have."""

import json
from collections.abc import Callable, Iterator
from typing import Generic, TypeVar

from pydantic import BaseModel, ConfigDict

from pagekiln.errors import PagekilnError
from pagekiln.ports import Records

FORMAT = 1
_PAGE = 200


class Stored(BaseModel):
    model_config = ConfigDict(frozen=True)

    format: int = FORMAT

    def due(self) -> float | None:
        """When the sweep must look at it next."""
        return None


_Kind = TypeVar("_Kind", bound=Stored)


def check_format(found: object) -> None:
    if found != FORMAT:
        raise PagekilnError("internal_error", f"the stored data has format {found}, from a newer pagekiln")


class Table(Generic[_Kind]):
    def __init__(self, records: Records, kind: type[_Kind]) -> None:
        self._records = records
        self._kind = kind

    def get(self, partition: str, key: str) -> _Kind | None:
        found = self._records.get(partition, key)
        return self.read(found.body) if found else None

    def change(self, partition: str, key: str, edit: Callable[[_Kind | None], _Kind | None]) -> _Kind | None:
        """Stores what `edit` makes of the record, and runs it again if another writer came first.

        If it gives nothing, nothing is stored.
        """
        while True:
            found = self._records.get(partition, key)
            edited = edit(self.read(found.body) if found else None)
            revision = found.revision if found else 0
            if edited is None or self._records.put(
                partition, key, edited.model_dump_json(), revision, edited.due()
            ):
                return edited

    def each(self, partition: str, after: str = "", page: int = _PAGE) -> Iterator[_Kind]:
        while rows := self._records.page(partition, after, page):
            yield from (self.read(row.body) for row in rows)
            after = rows[-1].key

    def delete(self, partition: str, key: str) -> None:
        self._records.delete(partition, key)

    def read(self, body: str) -> _Kind:
        fields = json.loads(body)
        check_format(fields.get("format"))
        return self._kind.model_validate(fields)
