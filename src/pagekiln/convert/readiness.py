"""Waits until a page has stopped loading, running and moving. It watches, and never sleeps for luck."""

import asyncio
import contextlib
from typing import TypedDict

from pagekiln.convert.document import Document
from pagekiln.convert.page_box import PageRule
from pagekiln.convert.tab import FrameGoneError, Tab
from pagekiln.errors import PagekilnError

PAGE_TIME_BUDGET_MS = 10_000
"""How far the page's own clock is wound forward for timers and animation frames."""
# While `wait_for` does not hold, the page's clock goes on by this much between looks.
_WAITING_STEP_MS = 500
_LOOK_EVERY_SECONDS = 0.02
_UNREADABLE = "it is not an image that Chromium can read"
_UNFINISHED = (
    "a script was still adding content after 60 s of the page's own time; "
    "set wait_for to a condition that holds when it is done"
)
_CLOCK = "globalThis[Symbol.for('pagekiln.clock')]"


class Survey(TypedDict):
    """What `page.js` finds."""

    pages: list[PageRule]
    unread: list[str]
    animated: bool
    rtl: bool
    elements: int
    rows: int
    """Those of the longest table."""
    paged: bool
    pagedCss: list[str]
    """The inline styles that may use what Chromium lacks."""
    mayLose: bool
    """Whether any text could be cut off or covered."""
    countsPages: bool
    """Whether an element shows `counter(page)`."""
    breakpoints: list[float]
    """The widths that its media queries name, in pixels."""
    breaks: int
    lines: int
    """In a large document, the elements that may force a page break, and a guess at its lines."""
    brokenImages: list[str]
    brokenFonts: list[str]


async def settle(tab: Tab, document: Document) -> Survey:
    found, unfinished = await _run_down(tab, document, PAGE_TIME_BUDGET_MS)
    condition = document.options.wait_for
    if condition and (unfinished or not await _holds(tab, condition)):
        doing, document.doing = document.doing, f"wait_for {condition[:200]!r} never held"
        while not await _holds(tab, condition):
            await asyncio.sleep(_LOOK_EVERY_SECONDS)
            await _run_down(tab, document, _WAITING_STEP_MS)
        document.doing = doing
        found, unfinished = await _run_down(tab, document, PAGE_TIME_BUDGET_MS)
    if unfinished:
        document.report("content_cut", _UNFINISHED)
        document.check()
    return found


async def survey(tab: Tab, document: Document, found: Survey | None = None) -> Survey:
    """Waits for the files that the page has asked for, reports those that are of no use, and reads its CSS.

    A survey that was just `found` stands if nothing has happened since.
    """
    traffic = tab.traffic
    while not found or found["unread"] or traffic.busy or traffic.images:
        await traffic.idle()
        images, traffic.images = list(traffic.images), set()
        sheets = {url: traffic.text(url) for url in found["unread"]} if found else {}
        found = await tab.call("survey", images, sheets, tab.shared)
        assert found
        for url in found["brokenImages"]:
            traffic.fail(url, _UNREADABLE)
    for url in found["brokenImages"]:
        traffic.fail(url, _UNREADABLE)
    if found["brokenFonts"]:
        for error in traffic.failed_fonts.values():
            document.report(error.code, f"{error.message} (font {', '.join(found['brokenFonts'][:5])})")
    document.check()
    return found


async def _run_down(tab: Tab, document: Document, budget_ms: int) -> tuple[Survey, bool]:
    """Takes turns between the network and each frame's clock, until a round in which nothing happens.

    It also tells whether a script was still adding content when its time ran out.
    """
    granted: set[int] = set()
    unfinished = False
    while True:
        await tab.traffic.idle()
        document.check()
        loads, quiet = tab.traffic.loads, True
        for context in list(tab.frames):
            with contextlib.suppress(FrameGoneError):
                budget = 0 if context in granted else budget_ms
                said = await tab.run(f"{_CLOCK}?.advance", context, budget) or {}
                quiet &= not said.get("worked")
                tab.has_closed_roots |= bool(said.get("hasClosedRoots"))
                unfinished |= bool(said.get("unfinished"))
            granted.add(context)
        if quiet and granted >= set(tab.frames) and not tab.traffic.busy:
            found = await survey(tab, document)
            if loads == tab.traffic.loads:
                break
    tab.script_errors.report()
    document.check()
    return found, unfinished


async def _holds(tab: Tab, condition: str) -> bool:
    result = await tab.run(f"{_CLOCK}.holds", tab.main_context, condition)
    if result is None:
        message = (
            f"options.wait_for: {condition[:200]!r} is neither a CSS selector nor a JavaScript expression"
        )
        raise PagekilnError("invalid_request", message)
    return bool(result)
