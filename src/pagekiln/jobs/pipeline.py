"""Takes one document through the stages."""

import asyncio
import hashlib
import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from pagekiln.errors import PagekilnError
from pagekiln.formats.data import dump_json
from pagekiln.jobs import metrics
from pagekiln.jobs.policy import WAITS_OF_A_CALL
from pagekiln.model.documents import Html, Pdf, Template
from pagekiln.model.options import Options
from pagekiln.model.signer import Signer
from pagekiln.ports import Converter, Meter, Renderer, Sealer

log = logging.getLogger(__name__)
audit = logging.getLogger("pagekiln.audit")


@dataclass(frozen=True)
class Task:
    """One document, as the stages take it."""

    template: Template
    data: bytes = field(repr=False)
    options: Options
    signer: Signer | None = None
    caller: str = ""
    job_id: str = ""


@dataclass(frozen=True)
class Pipeline:
    renderer: Renderer
    converter: Converter
    sealer: Sealer
    has_timestamps: bool
    meter: Meter = metrics.ignore

    def admit(
        self,
        template: Template,
        data: object,
        options: Options,
        signer: Signer | None = None,
        caller: str = "",
        job_id: str = "",
    ) -> Task:
        """Refuses what is sure to fail."""
        options = options.settled(signed=bool(signer))
        if signer:
            signer.check_date()
        if options.signature and options.signature.level != "B-B" and not self.has_timestamps:
            message = f"{options.signature.level} needs a timestamp authority, and timestamp_url is not set"
            raise PagekilnError("invalid_request", f"options.signature.level: {message}")
        if template.engine == "raw" and data not in (None, {}):
            message = "a raw template takes no data: name the template's language with `engine` (--engine)"
            raise PagekilnError("invalid_request", message)
        encoded = dump_json({} if data is None else data)
        if not encoded.startswith((b"{", b"[")):
            hint = "; this is text, so it may be JSON that was encoded twice" if isinstance(data, str) else ""
            raise PagekilnError("invalid_data", f"the data must be an object or a list{hint}")
        return Task(template, encoded, options, signer, caller, job_id)

    async def validate(self, task: Task, schema: str | None) -> None:
        if schema:
            await retried(lambda: self.renderer.validate(schema, task.data))

    async def run(self, task: Task) -> Pdf:
        return await self.run_from(task, await retried(lambda: self.render(task)))

    async def run_from(self, task: Task, html: Html) -> Pdf:
        """The stages that follow rendering."""
        pdf = await retried(lambda: self.convert(task, html))
        return await retried(lambda: self.sign(task, pdf)) if task.signer else pdf

    async def render(self, task: Task) -> Html:
        with metrics.timed(self.meter, "render_seconds"):
            return await self.renderer.render(task.template, task.data, task.options)

    async def convert(self, task: Task, html: Html) -> Pdf:
        name = task.signer.name if task.signer else None
        with metrics.timed(self.meter, "convert_seconds"):
            return await self.converter.convert(html, task.template, task.options, task.caller, name)

    async def sign(self, task: Task, pdf: Pdf) -> Pdf:
        assert task.signer
        with metrics.timed(self.meter, "sign_seconds"):
            signed = await self.sealer.seal(pdf, task.signer, task.options)
        about = {"caller": task.caller, "job_id": task.job_id, "certificate_id": task.signer.certificate_id}
        audit.info("signed", extra=about | {"sha256": hashlib.sha256(signed.content).hexdigest()})
        return signed


async def retried[Result](stage: Callable[[], Awaitable[Result]]) -> Result:
    for wait in WAITS_OF_A_CALL:
        try:
            return await stage()
        except PagekilnError as error:
            if not error.retryable:
                raise
            log.info("retrying", extra={"code": error.code})
        await asyncio.sleep(wait)
    return await stage()
