"""What the job logic needs from the stages and from storage, wherever they are."""

from typing import NamedTuple, Protocol

from pagekiln.model.documents import Html, Pdf, Template
from pagekiln.model.options import Options
from pagekiln.model.signer import Signer


class Renderer(Protocol):
    async def render(self, template: Template, data: bytes, options: Options) -> Html:
        """Runs the template, its header and its footer over `data`, which is JSON."""


class Converter(Protocol):
    async def convert(
        self, html: Html, template: Template, options: Options, caller: str, signer: str | None
    ) -> Pdf:
        """Prints `html` once, with the template's assets. `signer` is the name that a signature shows."""


class Sealer(Protocol):
    async def seal(self, pdf: Pdf, signer: Signer, options: Options) -> Pdf:
        """Signs a PDF that was converted with these options."""


class Record(NamedTuple):
    partition: str
    key: str
    body: str
    revision: int


class Records(Protocol):
    """Small documents. Each method blocks, and raises `storage_unavailable` if the store fails."""

    def get(self, partition: str, key: str) -> Record | None: ...

    def put(self, partition: str, key: str, body: str, revision: int, due: float | None) -> bool:
        """Writes only if the record still has this revision; 0 means that there is none."""

    def delete(self, partition: str, key: str) -> None: ...

    def page(self, partition: str, after: str, limit: int) -> list[Record]:
        """In the order of their keys."""

    def due(self, before: float, limit: int) -> list[Record]:
        """Those of any partition whose time has come. It may lag behind the writes."""
