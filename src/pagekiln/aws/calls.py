"""A call from one function to a stage's function, and the stage's side of it.

A stage has no access to storage. What is too large for an invocation goes by links made for that one call.
"""

import asyncio
import contextlib
import json
import time
import urllib.request
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any

from pydantic import BaseModel

from pagekiln.errors import PagekilnError
from pagekiln.model.bundle import Bundle
from pagekiln.model.checked import Content
from pagekiln.model.documents import Html, Pdf
from pagekiln.model.options import Options
from pagekiln.ports import Converter, Renderer

# Lambda carries 6 MiB each way.
INLINE_BYTES = 5_800_000
# The last document of a call must still have nearly all of the function's time.
_SECONDS_FOR_SEVERAL = 2


class PdfMessage(BaseModel):
    content: Content
    pages: int
    warnings: tuple[str, ...]

    @classmethod
    def of(cls, pdf: Pdf) -> PdfMessage:
        return cls(content=pdf.content, pages=pdf.pages, warnings=pdf.warnings)

    def as_pdf(self) -> Pdf:
        return Pdf(self.content, self.pages, self.warnings)


def stage_handler(
    work: Callable[[dict[str, Any]], Awaitable[object]],
    warm_up: Callable[[], Coroutine[Any, Any, None]] | None = None,
) -> Callable[[dict[str, Any], object], object]:
    # The browser and the worker belong to one loop, which must outlive the call.
    runner = asyncio.Runner()
    if warm_up:
        # Lambda gives a start a whole core, and a warm instance makes it before any call.
        with contextlib.suppress(PagekilnError):
            runner.run(warm_up())

    def handler(event: dict[str, Any], _: object) -> object:
        try:
            request = event.get("request") or json.loads(_transfer(event["request_url"]))

            async def answer() -> object:
                return await (_several(work, request) if "each" in request else work(request))

            reply = runner.run(answer())
            if len(encoded := json.dumps(reply).encode()) <= INLINE_BYTES:
                return {"reply": reply}
            _transfer(event["reply_url"], encoded)
            return {}
        except PagekilnError as error:
            return {"error": error.args}

    return handler


async def _several(work: Callable[[dict[str, Any]], Awaitable[object]], request: dict[str, Any]) -> object:
    """A batch's documents, which share all but what `each` has. Those that are left are sent again."""
    answers: list[object] = []
    deadline = time.monotonic() + _SECONDS_FOR_SEVERAL
    for own in request["each"]:
        try:
            answers.append({"reply": await work(request | own)})
        except PagekilnError as error:
            answers.append({"error": error.args})
        if time.monotonic() > deadline:
            break
    return answers


async def render(renderer: Renderer, request: dict[str, Any]) -> object:
    if request["do"] == "validate":
        await renderer.validate(request["schema"], request["data"].encode())
        return None
    template, options = (
        Bundle.model_validate(request["bundle"]).as_template(),
        Options.model_validate(request["options"]),
    )
    if request["do"] == "check":
        await renderer.check(template, options, request["schema"])
        return None
    return vars(await renderer.render(template, request["data"].encode(), options))


async def convert(converter: Converter, request: dict[str, Any]) -> object:
    template, options = (
        Bundle.model_validate(request["bundle"]).as_template(),
        Options.model_validate(request["options"]),
    )
    pdf = await converter.convert(
        Html(**request["html"]), template, options, request["caller"], request["signer"]
    )
    return PdfMessage.of(pdf).model_dump(mode="json")


def _transfer(link: str, body: bytes | None = None) -> bytes:
    request = urllib.request.Request(
        link, body, {"Content-Type": "application/json"}, method="PUT" if body else "GET"
    )
    try:
        with urllib.request.urlopen(request, timeout=30) as response:
            return bytes(response.read())
    except OSError as error:
        raise PagekilnError("storage_unavailable", f"S3 failed ({type(error).__name__})") from None
