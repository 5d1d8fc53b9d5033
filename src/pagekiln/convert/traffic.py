"""Answers every request of a tab, knows when none is under way, and reports those that fail."""

import asyncio
import base64
import contextlib
import re
from typing import Any
from urllib.parse import urljoin

from playwright.async_api import CDPSession

from pagekiln.convert.damage import CUT_SHORT, damage, is_partial_inline
from pagekiln.convert.document import Document, shown
from pagekiln.convert.paged.css import rewrite_sheet
from pagekiln.errors import PagekilnError
from pagekiln.formats.text import charset
from pagekiln.net.fetcher import Resource

Event = dict[str, Any]

# What Chromium reads to the end by itself. A fetch() or a video ends only if the page reads it.
_AWAITED = {"Document", "Stylesheet", "Image", "Font", "Script", "XHR"}
# What cannot change the page.
_IGNORED = {"Ping", "Prefetch", "Manifest", "CSPViolationReport", "Preflight"}
_DEFAULT_TYPES = {"Stylesheet": "text/css", "Script": "text/javascript"}
_REFUSED_UNSEEN = re.compile(r"Not allowed to load local resource: (.*)|WebSocket connection to '(.*?)'")
_UNDECODABLE_FONT = re.compile(r"Failed to decode downloaded font: (.*)")
_WRONG_INTEGRITY = re.compile(
    r"""(?:Failed to find a valid digest|Subresource Integrity).*? resource '(.*?)'"""
)
_DOWNLOADS_AT_ONCE = 16


class Traffic:
    def __init__(self, session: CDPSession, main_frame: str) -> None:
        self.document: Document | None = None
        self._session = session
        self._main_frame = main_frame
        self._tasks: set[asyncio.Task[None]] = set()
        self._downloads = asyncio.Semaphore(_DOWNLOADS_AT_ONCE)
        self._changed = asyncio.Event()
        self.hosted_foreign_frame = False
        self.restart("", {})
        session.on("Fetch.requestPaused", self._on_paused)
        session.on("Network.requestWillBeSent", self._on_started)
        session.on("Network.requestServedFromCache", self._on_cached)
        session.on("Network.loadingFinished", self._on_finished)
        session.on("Network.loadingFailed", self._on_failed)
        session.on("Log.entryAdded", self._on_logged)

    def restart(self, origin: str, headers: dict[str, str] | None = None) -> None:
        """Forgets all. With `headers`, it expects the tab to ask for the empty page at `origin`."""
        self.origin = origin
        self.served: dict[str, Resource] = {}
        """What the page was given, and Chromium may use again without asking."""
        self.images: set[str] = set()
        self.failed_fonts: dict[str, PagekilnError] = {}
        self.failed: set[str] = set()
        self.loads = 0
        """Counts the loads that were not instant. One that starts during a print has missed it."""
        self._empty_page = headers
        self._pending: dict[str, Event] = {}
        self._inline: set[int] = set()
        self.cancel()

    def cancel(self) -> None:
        for task in self._tasks:
            task.cancel()

    @property
    def busy(self) -> bool:
        return bool(self._pending or self._tasks)

    @property
    def files_held(self) -> int:
        return len(self.served) + len(self._inline)

    def text(self, url: str) -> str:
        """The text that was served for `url`, after any redirects."""
        for _ in self.served:
            resource = self.served.get(self.address(url))
            if not resource or resource.redirect is None:
                return rewrite_sheet(resource.body.decode(errors="replace")) if resource else ""
            url = urljoin(url, resource.redirect)
        return ""

    async def idle(self) -> None:
        while self.busy:
            self._changed.clear()
            await self._changed.wait()
            if self.document:
                self.document.check()

    def address(self, url: str) -> str:
        """A URL without the tab's made-up origin."""
        return url.partition("#")[0].removeprefix(self.origin) if url.startswith(self.origin + "/") else url

    def fail(self, url: str, reason: str | PagekilnError, kind: str = "") -> None:
        address = self.address(url)
        if address in self.failed or not self.document:
            return
        self.failed.add(address)
        cause = PagekilnError("missing_asset", reason) if isinstance(reason, str) else reason
        error = PagekilnError(cause.code, f"{shown(address)} could not be loaded: {cause.message}")
        if kind == "Font" and error.code != "too_large":
            # The face may have another source. Whether it did is known when the page has settled.
            self.failed_fonts[address] = error
        else:
            self.document.report(error.code, error.message)

    def _on_started(self, event: Event) -> None:
        url, kind = event["request"]["url"], event.get("type")
        if kind in _IGNORED or not self.document:
            return
        if url.startswith("data:"):
            # The first use of an inline file may be decoded too late for a print; later ones are not.
            if hash(url) in self._inline:
                return
            self._inline.add(hash(url))
            if kind == "Image" and is_partial_inline(url):
                self.fail(url, CUT_SHORT)
        self.loads += 1
        if kind == "Image":
            self.images.add(url)
        # A worker's script has no loader, and its end is told only to the worker.
        if kind in _AWAITED and event.get("loaderId"):
            self._pending[event["requestId"]] = {"url": url, "kind": kind}

    def _on_cached(self, event: Event) -> None:
        request = self._pending.get(event["requestId"])
        if request and self.address(request["url"]) in self.served:
            self.loads -= 1

    def _on_finished(self, event: Event) -> None:
        self._pending.pop(event["requestId"], None)
        self._changed.set()

    def _on_failed(self, event: Event) -> None:
        request = self._pending.get(event["requestId"])
        if request and not event.get("canceled"):
            reason = event.get("blockedReason") or event["errorText"]
            self.fail(request["url"], f"Chromium refused it ({reason})", request["kind"])
        self._on_finished(event)

    def _on_logged(self, event: Event) -> None:
        text = event["entry"]["text"]
        if found := _REFUSED_UNSEEN.match(text):
            font = re.search(r"\.(woff2?|[ot]tf)$", found[0])
            reason = "only assets and http(s) addresses can be loaded"
            self.fail(found[1] or found[2], reason, "Font" if font else "")
        elif found := _UNDECODABLE_FONT.match(text):
            self.fail(found[1], "it is not a font that Chromium can read", "Font")
        elif found := _WRONG_INTEGRITY.match(text):
            self.fail(found[1], "it does not pass the check of its `integrity` attribute")

    def _on_paused(self, event: Event) -> None:
        task = asyncio.create_task(self._answer(event))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        task.add_done_callback(lambda _: self._changed.set())

    async def _answer(self, event: Event) -> None:
        try:
            reply = await self._reply(event)
        except Exception as error:
            cause = (
                error if isinstance(error, PagekilnError) else f"it broke the loader ({type(error).__name__})"
            )
            self.fail(event["request"]["url"], cause, event["resourceType"])
            reply = None
        # The page may have dropped the request by now, and a crash is noticed elsewhere.
        with contextlib.suppress(Exception):
            if reply:
                await self._session.send("Fetch.fulfillRequest", {"requestId": event["requestId"], **reply})
            else:
                refusal = {"requestId": event["requestId"], "errorReason": "Aborted"}
                await self._session.send("Fetch.failRequest", refusal)

    async def _reply(self, event: Event) -> Event | None:
        request, kind, document = event["request"], event["resourceType"], self.document
        url, address = request["url"], self.address(request["url"])
        if kind == "Document" and event["frameId"] == self._main_frame:
            if address == "/" and self._empty_page is not None:
                headers, self._empty_page = self._empty_page, None
                return _response(200, {"Content-Type": "text/html; charset=utf-8", **headers})
            if document:
                document.report("page_navigated", f"the page tried to leave for {shown(address)}")
            return None
        if (
            not document
            or kind in _IGNORED
            or "Sec-Purpose" in request["headers"]
            or (kind == "Other" and address == "/favicon.ico")
        ):
            return None
        # The page holds no credentials, so whatever may be fetched may be read.
        headers = {
            "Access-Control-Allow-Origin": request["headers"].get("Origin", "*"),
            "Access-Control-Allow-Credentials": "true",
            "Access-Control-Allow-Headers": request["headers"].get("Access-Control-Request-Headers", "*"),
        }
        if request["method"] == "OPTIONS":
            return _response(204, headers)
        if request["method"] not in ("GET", "HEAD"):
            raise PagekilnError("missing_asset", f"a page may only read, and this is a {request['method']}")
        async with self._downloads:
            resource = self.served[address] = await document.load(address)
        self.hosted_foreign_frame |= kind == "Document" and not address.startswith("/")
        if resource.redirect is not None:
            target = urljoin(url, resource.redirect)
            if not target.startswith(("http://", "https://")):
                raise PagekilnError("missing_asset", f"it redirects to {shown(target)}")
            return _response(302, {"Location": target, **headers})
        if reason := damage(kind, resource.content_type, resource.body):
            raise PagekilnError("missing_asset", reason)
        content_type, body = _content_type(resource, kind), resource.body
        if kind == "Stylesheet":
            content_type, body = _with_paged_rules(content_type, body)
        # `served` vouches for what Chromium keeps, and a wipe ends it.
        return _response(
            200, {"Content-Type": content_type, "Cache-Control": "max-age=86400", **headers}, body
        )


def _with_paged_rules(content_type: str, body: bytes) -> tuple[str, bytes]:
    text = body.decode(charset(body), "replace")
    rewritten = rewrite_sheet(text)
    return (content_type, body) if rewritten == text else ("text/css;charset=utf-8", rewritten.encode())


def _content_type(resource: Resource, kind: str) -> str:
    given, _, parameters = resource.content_type.partition(";")
    # Chromium would drop a stylesheet of another type without a word.
    chosen = _DEFAULT_TYPES.get(kind) or given or "application/octet-stream"
    if kind in _DEFAULT_TYPES and not parameters:
        parameters = f"charset={charset(resource.body)}"
    return f"{chosen};{parameters or 'charset=utf-8'}"


def _response(status: int, headers: dict[str, str], body: bytes = b"") -> Event:
    return {
        "responseCode": status,
        "responseHeaders": [{"name": name, "value": value} for name, value in headers.items()],
        "body": base64.b64encode(body).decode(),
    }
