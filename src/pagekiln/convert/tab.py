"""One tab, in a browser context of its own.

A shared tab cannot run scripts, and prints document after document on the same origin. Any other tab
gets new globals after each document, and keeps its origin only while `traces.py` finds nothing left there.
"""

import asyncio
import base64
import contextlib
import json
import posixpath
import re
import secrets
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple
from urllib.parse import quote

from playwright.async_api import Browser, Error

from pagekiln.convert import frames, heads, traces
from pagekiln.convert.document import Document
from pagekiln.convert.frames import Frames
from pagekiln.convert.script_errors import ScriptErrors, thrown
from pagekiln.convert.traffic import Event, Traffic
from pagekiln.errors import PagekilnError

# The routing in `markup` keeps scripts out of shared tabs. This holds even if it should be wrong.
_NO_SCRIPTS = "script-src 'none'; frame-src 'none'; object-src 'none'"
# A context keeps the storage of every origin that it has seen.
_WIPES_PER_TAB = 200
# `suits` reads each of a tab's files again for every document.
_MOST_FILES_KEPT = 200
_WIPE_SECONDS = 3
# What device-width queries and `screen` see, whatever the viewport is.
_SCREEN = {"screenWidth": 1280, "screenHeight": 1024, "deviceScaleFactor": 1, "mobile": False}
# Chromium remembers the fallback font of a character without its language, so one Chinese document would
# give its shapes to every later Japanese one. A standard font is tried before any fallback.
_HAN_FONTS = [
    {"script": code, "fontFamilies": {"standard": f"Noto Sans CJK {region}"}}
    for code, region in {"jpan": "JP", "kore": "KR", "hans": "SC", "hant": "TC"}.items()
]
_CLOSED_ROOT = re.compile(r"""shadowrootmode\s*=\s*["']?closed""", re.IGNORECASE)
_CONTEXT_GONE = (
    "Cannot find context",
    "context was destroyed",
    "Inspected target navigated",
    "Could not find object",
    "rame with the given id was not found",
    "No frame for given id",
    "No node with given id",
)


@cache
def script(*names: str) -> str:
    return "\n".join((files("pagekiln.convert") / "js" / name).read_text("utf-8") for name in names)


class FrameGoneError(Exception):
    """The frame that was spoken to has navigated or been removed."""


class Handle(NamedTuple):
    """An object in the page, which can be given to `Tab.call` as an argument."""

    object_id: str


def _user_of(document: Document) -> tuple[str, str]:
    """An origin serves one caller, and its history knows the template's folder."""
    return document.caller, posixpath.dirname(document.template.name)


class Tab:
    def __init__(self, shared: bool) -> None:
        self.shared = shared
        self.crashed = False
        self.width = self.height = 0
        self.hides = False
        """Whether its window has a size at which the document is hidden; see `press.py`."""
        self.has_closed_roots = False
        """Whether the document has shadow roots that no script can look into."""
        self.frames: dict[int, str] = {}
        """The script context of each frame, with the frame's id."""
        self._wipes = 0
        self._prepared: tuple[str, str] | None = None
        self._user: tuple[str, str] | None = None
        self._head: heads.Head | None = None
        self._clock: Event | None = None
        self._wiping: asyncio.Task[None] | None = None
        self._emulated: dict[str, Event] = {}
        self._arrived = asyncio.Event()

    async def open(self, chromium: Browser) -> None:
        self._context = await chromium.new_context(no_viewport=True, accept_downloads=False)
        page = await self._context.new_page()
        page.on("crash", lambda _: setattr(self, "crashed", True))
        self._session = session = await self._context.new_cdp_session(page)
        self._frame: str = (await session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        self.traffic = Traffic(session, self._frame)
        self.script_errors = ScriptErrors(session, self.traffic)
        self._screen = Frames(session)
        self._traces = traces.Traces(session)
        session.on("Runtime.executionContextCreated", self._on_context)
        session.on("Runtime.executionContextDestroyed", self._on_context_gone)
        setup: list[tuple[str, Event]] = [
            ("Network.enable", {"maxTotalBufferSize": 0, "maxResourceBufferSize": 0}),
            ("Fetch.enable", {}),
            ("Log.enable", {}),
            ("Runtime.enable", {}),
            *(("Runtime.addBinding", {"name": each.BINDING}) for each in (frames, traces)),
            # Scripts measure, and fonts load, under the rules that will be printed.
            ("Emulation.setEmulatedMedia", {"media": "print"}),
            ("Page.setFontFamilies", {"fontFamilies": {}, "forScripts": _HAN_FONTS}),
        ]
        await asyncio.gather(*(session.send(*command) for command in setup))
        await self._enter_world()
        await self.become(self.shared)

    async def become(self, shared: bool) -> None:
        self.shared, clock, self._clock = shared, self._clock, None
        if clock:
            await self._session.send("Page.removeScriptToEvaluateOnNewDocument", clock)
        if not shared:
            await self._session.send("Page.enable")
            # In a function, so that the bundle's name is none of the page's globals.
            source = f"(() => {{{script('traces.js', 'scripts.bundle.js', 'clock.js')}}})()"
            self._clock = await self._session.send(
                "Page.addScriptToEvaluateOnNewDocument", {"source": source}
            )
        await self.wipe()

    async def usable(self) -> bool:
        """Waits for the wipe that followed the last document."""
        wiping, self._wiping = self._wiping, None
        try:
            if wiping:
                await asyncio.wait_for(wiping, _WIPE_SECONDS)
        except TimeoutError, FrameGoneError, PagekilnError:
            return False
        # Another origin's frame may have left cookies or storage that the next such frame would find.
        return self._wipes < _WIPES_PER_TAB and not self.traffic.hosted_foreign_frame

    def suits(self, document: Document) -> bool:
        if not self.shared:
            return self._user in (None, _user_of(document))
        served = self.traffic.served
        try:
            return self.traffic.files_held <= _MOST_FILES_KEPT and all(
                document.peek(at) == served[at] for at in served
            )
        except PagekilnError:
            return False

    async def wipe(self) -> None:
        """Moves to an empty page on an origin that nothing has used."""
        await self._screen.done()
        self._wipes += 1
        headers = {"Referrer-Policy": "no-referrer"} | (
            {"Content-Security-Policy": _NO_SCRIPTS} if self.shared else {}
        )
        # Other origins' files would be found in the process's cache by the next document.
        evict = any(not address.startswith("/") for address in self.traffic.served)
        self.traffic.restart(f"https://{secrets.token_hex(12)}.invalid", headers)
        self._arrived.clear()
        with contextlib.suppress(FrameGoneError):
            await self.call("leave", self.traffic.origin + "/")
        await self._arrived.wait()
        await self._enter_world(evict)
        self._user, self._traces.found = None, False

    async def _renew(self) -> None:
        """Moves to an empty page with new globals, which costs a quarter of a wipe if the origin can stay."""
        await self._screen.done()
        self._arrived.clear()
        # The page could go to a `javascript:` address of its own first, but cannot know this.
        proof = secrets.token_hex(12)
        await self.call("renew", proof)
        await self._arrived.wait()
        # A script could tell a file that is already there from one that is on its way.
        evict = self.traffic.files_held > 0
        self.traffic.restart(self.traffic.origin)
        await self._enter_world(evict)
        # The page may have gone on until it was left.
        if await self.call("title") != proof or self._traces.found:
            await self.wipe()

    def release(self, clean: bool) -> None:
        """Ends a document. The wipe runs while its PDF is on its way."""
        self.traffic.document = None
        self.script_errors.forget()
        clean = clean and not self.traffic.failed
        if self.shared and clean:
            return
        stays = clean and not self._traces.found
        self._wiping = asyncio.create_task(self._renew() if stays else self.wipe())
        # Nobody waits for it if its browser dies.
        self._wiping.add_done_callback(lambda task: task.cancelled() or task.exception())

    async def abandon(self) -> None:
        """Stops this side's work for a tab whose browser or context is going away."""
        if hasattr(self, "traffic"):
            self.traffic.cancel()
            self._screen.cancel()
        if self._wiping:
            self._wiping.cancel()
            await asyncio.gather(self._wiping, return_exceptions=True)

    async def close(self) -> None:
        await self.abandon()
        await self._context.close()

    async def begin(self, document: Document, css: str) -> None:
        options = document.options
        self.traffic.document, self._user = document, _user_of(document)
        self.has_closed_roots = not self.shared and bool(_CLOSED_ROOT.search(document.html.body))
        await self._emulate("Emulation.setLocaleOverride", {"locale": options.locale})
        await self._emulate(
            "Emulation.setUserAgentOverride", {"userAgent": "", "acceptLanguage": options.locale}
        )
        try:
            await self._emulate("Emulation.setTimezoneOverride", {"timezoneId": options.timezone})
        except Error as error:
            if "Invalid timezone" not in error.message:
                raise
            raise PagekilnError(
                "invalid_request", f"options.timezone: Chromium lacks {options.timezone}"
            ) from None
        await self.prepare(css)

    async def set_content(self, html: str) -> None:
        # Moving to the template's folder was no trace of the page's.
        self._traces.found = False
        await self._session.send("Page.setDocumentContent", {"frameId": self._frame, "html": html})

    async def write(self, html: str) -> Any:
        """Puts a document into a shared tab, and gives its survey."""
        split, held = heads.split(html), self._head
        self._head = split.head if split else None
        found = split and split.head == held and await self.call("refill", split.title, split.body)
        return found or await self.call("write", html, bool(split))

    async def prepare(self, css: str) -> None:
        """Puts the page in the template's folder, and sets the rules that the product adds to the page's."""
        assert self.traffic.document
        _, folder = _user_of(self.traffic.document)
        wanted = (quote(folder + "/") if folder else "", css)
        # A head's files were looked for in its own folder.
        if not self._prepared or wanted[0] != self._prepared[0]:
            self._head = None
        # A script may have replaced the adopted sheets.
        if wanted != self._prepared or (css and not self.shared):
            await self.call("prepare", *wanted, self.shared)
            self._prepared = wanted

    async def resize(self, width: int, height: int, hides: bool = False) -> None:
        self.width, self.height, self.hides = width, height, hides
        await self._emulate(
            "Emulation.setDeviceMetricsOverride", {"width": width, "height": height, **_SCREEN}
        )

    async def print(self, parameters: Event, may_load: bool) -> bytes:
        printed = await self._session.send("Page.printToPDF", parameters)
        # The PDF overtakes the news of what printing made the page ask for. An answer from the page cannot.
        if may_load:
            await self._session.send("Runtime.evaluate", {"expression": "0"})
        return base64.b64decode(printed["data"])

    async def install(self, *names: str) -> None:
        """Adds scripts to the world of `call`, unless they are there."""
        if names not in self._installed:
            loading = {"expression": script(*names), "contextId": self._world}
            reply = await self._session.send("Runtime.evaluate", loading)
            assert "exceptionDetails" not in reply, reply
            self._installed.add(names)

    async def enter_frame(self, frame: str, *names: str) -> int:
        """Gives the product's world in a frame, with these scripts in it."""
        world = await self.send("Page.createIsolatedWorld", {"frameId": frame, "worldName": "pagekiln"})
        source = f"if (!globalThis.page?.isOwn) {{ globalThis.page = {{ isOwn: true }}; {script(*names)} }}"
        await self.send("Runtime.evaluate", {"expression": source, "contextId": world["executionContextId"]})
        return int(world["executionContextId"])

    async def handle(self, node: int, world: int | None = None) -> Handle:
        wanted = {"backendNodeId": node, "executionContextId": world or self._world}
        return Handle((await self.send("DOM.resolveNode", wanted))["object"]["objectId"])

    async def send(self, command: str, parameters: Event | None = None) -> Event:
        try:
            reply: Event = await self._session.send(command, parameters)
        except Error as error:
            if any(sign in error.message for sign in _CONTEXT_GONE):
                raise FrameGoneError from None
            raise
        return reply

    async def call(self, method: str, *arguments: Any, world: int | None = None) -> Any:
        """Calls `page.js`, which lives in a world that the document's scripts cannot reach."""
        # Playwright would walk every value of the result, in Node and again in Python.
        as_json = f"(async (...given) => JSON.stringify((await page.{method}(...given)) ?? null))"
        return json.loads(await self.run(as_json, world or self._world, *arguments))

    async def run(self, function: str, context: int, *arguments: Any) -> Any:
        call = {
            "functionDeclaration": f"(...all) => {function}(...all)",
            "executionContextId": context,
            "arguments": [
                {"objectId": each.object_id} if isinstance(each, Handle) else {"value": each}
                for each in arguments
            ],
            "awaitPromise": True,
            "returnByValue": True,
        }
        reply = await self.send("Runtime.callFunctionOn", call)
        if "exceptionDetails" in reply:
            raise PagekilnError(
                "script_error", f"the page cannot be watched: {thrown(reply['exceptionDetails'])}"
            )
        return reply["result"].get("value")

    @property
    def has_frames(self) -> bool:
        """Whether there may be any besides the main one. Attaching one leaves a trace."""
        return not self.shared and self._traces.found

    @property
    def main_context(self) -> int:
        for context, frame in self.frames.items():
            if frame == self._frame:
                return context
        raise FrameGoneError

    async def _enter_world(self, evict: bool = False) -> None:
        for disabled in (True, False) if evict else ():
            await self._session.send("Network.setCacheDisabled", {"cacheDisabled": disabled})
        # Each world without a name would be a new one, and Chromium builds them all again at every wipe.
        named = {"frameId": self._frame, "worldName": "pagekiln"}
        world = await self._session.send("Page.createIsolatedWorld", named)
        self._world: int = world["executionContextId"]
        self._installed: set[tuple[str, ...]] = set()
        self._prepared = None
        await self.install("page.js", "survey.bundle.js", "styles.js", "files.js", "faults.js", "access.js")

    async def _emulate(self, command: str, parameters: Event) -> None:
        if self._emulated.get(command) != parameters:
            await self._session.send(command, parameters)
            self._emulated[command] = parameters

    def _on_context(self, event: Event) -> None:
        context = event["context"]
        if context["auxData"]["isDefault"]:
            frame = context["auxData"]["frameId"]
            if frame == self._frame:
                self.frames.clear()
                if context["origin"] == self.traffic.origin:
                    self._arrived.set()
            self.frames[context["id"]] = frame

    def _on_context_gone(self, event: Event) -> None:
        self.frames.pop(event["executionContextId"], None)
