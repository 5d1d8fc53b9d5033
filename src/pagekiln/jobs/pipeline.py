"""Takes one document through the stages."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TypeVar

from pagekiln.errors import PagekilnError
from pagekiln.formats.data import dump_json
from pagekiln.model.documents import Pdf, Template
from pagekiln.model.options import Options
from pagekiln.model.signer import Signer
from pagekiln.ports import Converter, Renderer, Sealer

log = logging.getLogger(__name__)
_Result = TypeVar("_Result")

RETRY_WAITS = (0.1, 0.4, 1.6)
"""Seconds before each further try of a stage whose fault was transient."""


@dataclass(frozen=True)
class Pipeline:
    renderer: Renderer
    converter: Converter
    sealer: Sealer
    has_timestamps: bool

    async def run(
        self,
        template: Template,
        data: object,
        options: Options,
        caller: str = "",
        signer: Signer | None = None,
    ) -> Pdf:
        encoded, options = self.admit(template, data, options, signer)
        html = await _retried(lambda: self.renderer.render(template, encoded, options))
        pdf = await _retried(
            lambda: self.converter.convert(html, template, options, caller, signer.name if signer else None)
        )
        return await _retried(lambda: self.sealer.seal(pdf, signer, options)) if signer else pdf

    def admit(
        self, template: Template, data: object, options: Options, signer: Signer | None
    ) -> tuple[bytes, Options]:
        """Refuses what is sure to fail, and gives the data and options as the stages take them."""
        options = options.settled(signed=bool(signer))
        if signer:
            signer.check_date()
        if options.signature and options.signature.level != "B-B" and not self.has_timestamps:
            message = f"{options.signature.level} needs a timestamp authority, and timestamp_url is not set"
            raise PagekilnError("invalid_request", f"options.signature.level: {message}")
        if template.engine == "raw" and data not in (None, {}):
            raise PagekilnError(
                "invalid_request",
                "a raw template takes no data: name the template's language with `engine` (--engine)",
            )
        encoded = dump_json({} if data is None else data)
        if not encoded.startswith((b"{", b"[")):
            hint = "; this is text, so it may be JSON that was encoded twice" if isinstance(data, str) else ""
            raise PagekilnError("invalid_data", f"the data must be an object or a list{hint}")
        return encoded, options


async def _retried(stage: Callable[[], Awaitable[_Result]]) -> _Result:
    for wait in RETRY_WAITS:
        try:
            return await stage()
        except PagekilnError as error:
            if not error.retryable:
                raise
            log.info("retrying after %s", error.code)
        await asyncio.sleep(wait)
    return await stage()
