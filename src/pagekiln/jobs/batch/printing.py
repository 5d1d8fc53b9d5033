"""Prints planned documents, several at a time. One that fails, fails alone."""

import asyncio
import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Protocol

from pagekiln.errors import PagekilnError
from pagekiln.jobs.batch.manifest import Outcome
from pagekiln.jobs.batch.plan import Planned
from pagekiln.jobs.outcomes import as_failure
from pagekiln.jobs.pipeline import Pipeline, retried
from pagekiln.model.documents import Pdf, Template
from pagekiln.model.options import Options
from pagekiln.model.signer import Signer

# If this many fail before one succeeds, the fault is not the rows'.
_HOPELESS = 25
_STOPS_ALL = ("browser_missing", "file_error", "invalid_key", "invalid_certificate", "signer_unavailable")


class Results(Protocol):
    def already_done(self, name: str, fingerprint: str) -> Outcome | None: ...

    def keep(self, name: str, fingerprint: str, pdf: Pdf) -> Outcome: ...


@dataclass
class Printing:
    pipeline: Pipeline
    template: Template
    options: Options
    signer: Signer | None
    schema: str | None
    results: Results
    design: bytes
    """A hash of all that a document depends on, besides its data."""
    made: int = 0
    kept: int = 0
    failed: int = 0
    stopped_by: PagekilnError | None = None

    async def run(
        self, documents: Iterable[Planned], width: int, done: Callable[[Planned, Outcome], None]
    ) -> None:
        # Its folder may hold other templates, which are not this batch's to judge.
        alone = replace(self.template, partials={})
        await retried(lambda: self.pipeline.renderer.check(alone, self.options, self.schema))
        waiting = iter(documents)

        async def work() -> None:
            for document in waiting:
                done(document, await self._outcome(document))

        await asyncio.gather(*(work() for _ in range(width)))

    async def _outcome(self, document: Planned) -> Outcome:
        if self.stopped_by:
            return Outcome(0, code="cancelled", error="the batch was stopped before this row")
        try:
            return await self._print(document)
        except PagekilnError as error:
            self.failed += 1
            hopeless = self.failed >= _HOPELESS and not self.made + self.kept and error.code != "invalid_data"
            if hopeless or error.code in _STOPS_ALL:
                self.stopped_by = error
            return Outcome(0, code=error.code, error=as_failure(error).detail)

    async def _print(self, document: Planned) -> Outcome:
        if document.error:
            raise PagekilnError("invalid_data", document.error)
        task = self.pipeline.admit(self.template, document.data, self.options, self.signer)
        fingerprint = hashlib.sha256(self.design + task.data).hexdigest()
        if outcome := self.results.already_done(document.name, fingerprint):
            self.kept += 1
            # A long run of these would otherwise hold up the documents that are printing.
            await asyncio.sleep(0)
            return outcome
        if schema := self.schema:
            await retried(lambda: self.pipeline.renderer.validate(schema, task.data))
        outcome = await asyncio.to_thread(
            self.results.keep, document.name, fingerprint, await self.pipeline.run(task)
        )
        self.made += 1
        return outcome
