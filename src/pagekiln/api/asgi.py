"""The routes as an ASGI application, with the checks that must come before a body is read."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Mapping, MutableMapping
from typing import Any

from pagekiln.api.access import caller_with
from pagekiln.api.problems import problem
from pagekiln.api.routes import build_routes
from pagekiln.errors import PagekilnError
from pagekiln.jobs.certificates import Certificates
from pagekiln.jobs.pipeline import Pipeline
from pagekiln.model import limits

Message = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]

_OPEN_PATH = "/health"


def asgi_app(
    pipeline: Pipeline,
    certificates: Certificates,
    keys: Mapping[str, str],
    most_requests: int,
    on_shutdown: Callable[[], Awaitable[None]],
) -> Callable[[Message, Receive, Send], Awaitable[None]]:
    routes = build_routes(pipeline, certificates, keys)
    under_way = 0

    async def app(scope: Message, receive: Receive, send: Send) -> None:
        nonlocal under_way
        if scope["type"] == "lifespan":
            await _lifespan(receive, send, on_shutdown)
            return
        # Powertools takes headers for UTF-8, and HTTP allows other bytes.
        scope["headers"] = [(name, value) for name, value in scope["headers"] if value.isascii()]
        headers = dict(scope["headers"])
        under_way += 1
        try:
            body = b""
            if scope["path"] != _OPEN_PATH:
                caller_with(headers.get(b"x-api-key", b"").decode(), keys)
                if under_way > most_requests:
                    raise PagekilnError("overloaded", f"{most_requests} requests are already under way")
                body = await _read_body(receive, int(headers.get(b"content-length", 0)))

            async def whole_body() -> Message:
                return {"body": body}

            await _until_disconnect(routes.asgi_handler(scope, whole_body, send), receive)
        except PagekilnError as error:
            await _refuse(send, error)
        finally:
            under_way -= 1

    return app


async def _until_disconnect(answer: Awaitable[None], receive: Receive) -> None:
    """Nobody would read the answer, and a client that retries would pile up its abandoned work."""

    async def watch() -> None:
        while (await receive())["type"] != "http.disconnect":
            pass

    answering, watching = asyncio.ensure_future(answer), asyncio.ensure_future(watch())
    try:
        await asyncio.wait([answering, watching], return_when=asyncio.FIRST_COMPLETED)
    finally:
        watching.cancel()
        answering.cancel()
    with contextlib.suppress(asyncio.CancelledError):
        await answering


async def _read_body(receive: Receive, announced: int) -> bytes:
    body = bytearray()
    more = True
    while max(announced, len(body)) <= limits.INPUT_BYTES:
        if not more:
            return bytes(body)
        message = await receive()
        body += message.get("body", b"")
        more = message.get("more_body", False)
    raise PagekilnError("too_large", f"the request is larger than {limits.mib(limits.INPUT_BYTES)}")


async def _refuse(send: Send, error: PagekilnError) -> None:
    response = problem(error)
    headers = [(name.encode(), str(value).encode()) for name, value in response.headers.items()]
    await send({"type": "http.response.start", "status": response.status_code, "headers": headers})
    await send({"type": "http.response.body", "body": str(response.body).encode()})


async def _lifespan(receive: Receive, send: Send, on_shutdown: Callable[[], Awaitable[None]]) -> None:
    await receive()
    await send({"type": "lifespan.startup.complete"})
    await receive()
    await on_shutdown()
    await send({"type": "lifespan.shutdown.complete"})
