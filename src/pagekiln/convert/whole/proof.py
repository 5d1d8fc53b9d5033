"""Checks on paper what the window cannot show: text under a fixed box, and text that a page break drops."""

import asyncio
from typing import Any, Literal, TypedDict

from pagekiln.convert.pdf_file import Inspected
from pagekiln.convert.pdfium import THREAD
from pagekiln.convert.press import Press
from pagekiln.convert.whole.reading import read
from pagekiln.errors import Code

# Of the page's height, for the bars at both of its edges.
_MOST_ROOM = 0.7


class Bar(TypedDict):
    """A part of a fixed box under which text cannot be read. `page/whole/bars.ts` explains the fields."""

    name: str
    edge: Literal["top", "bottom"] | None
    room: float
    isOpaque: bool
    letters: str


class Proof:
    """The checks that the prints of one document need. For most documents there are none."""

    def __init__(
        self, press: Press, bars: list[Bar], is_exposed: bool = False, is_long: bool = False
    ) -> None:
        self.bars = bars
        self._press, self._is_exposed, self._is_long = press, is_exposed, is_long
        self._room = {"top": 0.0, "bottom": 0.0}

    @property
    def is_needed(self) -> bool:
        return bool(self.bars) or self._is_exposed

    @property
    def needs_draft(self) -> bool:
        """It must see every page, and the links that find the bars must not get into the tags."""
        options = self._press.document.options
        return bool((self.is_needed and options.page_ranges) or (self.bars and options.is_tagged))

    async def corrects(self, printed: Inspected) -> bool:
        """Tells whether the document has been changed for this print, and must be printed again."""
        tab, document = self._press.tab, self._press.document
        wants_text = self._is_exposed and (self._is_long or printed.pages > 1)
        if not (self.bars or wants_text):
            return False
        with document.busy_elsewhere():
            job = THREAD.submit(read, printed, [bar["letters"] for bar in self.bars], wants_text)
            text, under = await asyncio.wrap_future(job)
        if await self._gives_room(under):
            return True
        result: Any = await tab.call("proofread", text) if wants_text else {"changed": False, "faults": []}
        if result["changed"]:
            return True
        for code, message in [*result["faults"], *self._covered(under)]:
            document.report(code, message)
        document.check()
        if self.bars:
            await tab.call("removeProbes")
        return False

    async def _gives_room(self, under: list[list[str]]) -> bool:
        room = dict(self._room)
        for bar, texts in zip(self.bars, under, strict=True):
            if bar["edge"] and any(texts):
                room[bar["edge"]] = max(room[bar["edge"]], bar["room"])
        if room == self._room or sum(room.values()) > _MOST_ROOM * self._press.box.viewport[1]:
            return False
        async with self._press.in_window():
            await self._press.tab.call("giveRoom", *(room[edge] - self._room[edge] for edge in room))
        self._room = room
        return True

    def _covered(self, under: list[list[str]]) -> list[tuple[Code, str]]:
        faults: list[tuple[Code, str]] = []
        for bar, texts in zip(self.bars, under, strict=True):
            # What is the same on every page is the bar's own, such as the numbers of its list.
            is_own = len(set(texts)) == 1 and (
                len(texts) > 1 or self._room.get(bar["edge"] or "", 0) >= bar["room"]
            )
            if bar["isOpaque"] and any(texts) and not is_own:
                page, text = next((page, text) for page, text in enumerate(texts, 1) if text)
                remedy = "hide it in @media print, or make it a header, a footer or `position: absolute`"
                covers = f'{bar["name"]} is fixed, and covers "{text[:50]}" on page {page}'
                faults.append(("content_cut", f"{covers}; {remedy}"))
        return faults
