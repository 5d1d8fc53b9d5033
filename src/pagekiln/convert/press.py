"""One document in one tab: loads it, and makes checked prints of it."""

import asyncio
import contextlib
import dataclasses
import itertools
import math
import unicodedata
from collections.abc import AsyncIterator, Callable, Sequence
from typing import Any

from playwright.async_api import Error

from pagekiln.convert.document import Document
from pagekiln.convert.markup import may_load_files
from pagekiln.convert.page_box import PageBox, PageRule, page_box, page_widths, size_rule
from pagekiln.convert.pdf_file import MOST_SHRINK, Inspected, inspect_and_correct
from pagekiln.convert.readiness import Survey, settle, survey
from pagekiln.convert.tab import Tab
from pagekiln.convert.traffic import Event
from pagekiln.errors import PagekilnError

# Chromium lays a document out for the screen before and after it does so for the pages. A viewport that
# is lower than the paper, and a rule that hides the document at just that height, leave only the pages.
_NO_HEIGHT = 1
_HIDE_ON_SCREEN = "@media (height:%dpx){:root:not([data-pagekiln-look]){display:none!important}}"
# Resizing costs as much as a layout. So a document that is looked at is hidden in a window that is only just
# too low, which the next one can use too. The paper's height is known to within the second number of pixels.
_LOWER_BY, _UNCERTAIN_BY = 4, 3
# Fonts and CSS images are asked for by layout, and each may change it. Real pages need two prints at most.
_MOST_PRINTS = 6
# Smaller than a third, 10 pt text is no longer legible.
MOST_FIT = 3.0
_HAN_LANGUAGES = ("ja", "ja-", "ko", "ko-", "zh", "zh-")
_SMALL_PDF_BYTES = 200_000
_OVERFLOW_FOR_SURE = ":root::after{content:'';position:absolute;top:0;left:0;width:1000vw;height:1px}"
_SERIALS = itertools.count(1)


class Press:
    def __init__(
        self, tab: Tab, document: Document, page_rules: Sequence[PageRule] = (), named_widths: str = ""
    ) -> None:
        self.tab = tab
        self.document = document
        self.page_rules = page_rules
        self.box = page_box(document.options, page_rules)
        self.named_widths = named_widths
        """Rules that give what is on a named page that page's width in the window too."""
        self.serial = next(_SERIALS)
        self._page_width_css = ""
        self._rtl = False
        self._may_load = not tab.shared or any(map(may_load_files, vars(document.html).values()))

    async def load(self) -> Survey:
        tab, document = self.tab, self.document
        if not tab.shared:
            await tab.resize(*self.box.viewport)
        elif not tab.hides:
            await self.show_width()
        await tab.begin(document, self._css())
        if tab.shared:
            found = await survey(tab, document, await tab.write(document.html.body))
        else:
            await tab.set_content(document.html.body)
            found = await settle(tab, document)
        self.page_rules, self._rtl = found["pages"], found["rtl"]
        self.box = page_box(document.options, self.page_rules)
        await tab.prepare(self._css())
        return found

    async def show_width(self) -> None:
        """Lets media queries in a shared tab see the page's width, while the document stays hidden."""
        if self.tab.shared:
            await self.tab.resize(self.box.viewport[0], _NO_HEIGHT, hides=True)
            if self.tab.traffic.document:
                await self.tab.prepare(self._css())

    async def show_for_look(self, breakpoints: Sequence[float]) -> None:
        """Gives the window the page's size, for `page/whole.ts`, which shows the document while it looks."""
        width, height = self.box.viewport
        low, high = sorted((width, queried := round(self.box.queried.width)))
        if high - low > 2 and any(low <= each <= high for each in breakpoints):
            # The window must pick the rules that the paper will, and the root then has the page's width.
            rules = f"--pagekiln-page-width:{width};width:{width}px;max-width:{width}px"
            self._page_width_css, width = f"@layer{{:root{{{rules}}}}}", queried
        if self.tab.shared:
            await self.tab.resize(width, max(height - math.ceil(_LOWER_BY / self.box.scale), 2), hides=True)
        else:
            await self.tab.resize(width, height)
        if self.tab.shared or self._page_width_css:
            await self.tab.prepare(self._css())
        # The look asks for every file that a print with the same media queries would.
        if self.tab.shared and not self.page_rules and self.document.options.margin is None:
            self._may_load = bool(self.document.html.header or self.document.html.footer)

    @contextlib.asynccontextmanager
    async def in_window(self) -> AsyncIterator[None]:
        """Meanwhile the document is laid out in a window as large as the area between the margins."""
        await self.tab.resize(*self.box.viewport)
        yield
        await self.show_width()

    async def lay_out_named_pages(self) -> bool:
        """Sets `named_widths`, and tells whether that has changed the width of any chart."""
        shares = page_widths(self.box, self.document.options, self.page_rules)
        if self.named_widths or all(share == 1 for name, share in shares.items() if name):
            return False
        await self.tab.install("whole.bundle.js")
        found = await self.tab.call("widthsOnNamedPages", shares)
        self.named_widths = found["css"]
        await self.tab.prepare(self._css())
        return bool(found["hasCharts"])

    async def print_body(self, draft: bool = False) -> Inspected:
        """A draft has every page and no tags, and serves to learn where things land."""
        options = self.document.options
        if self.named_widths or self._page_width_css:
            self.named_widths = self._page_width_css = ""
            await self.tab.prepare(self._css())
        choice = self._choice(None if draft else options.page_ranges, options.is_tagged and not draft)
        printed = await self._print(choice, options.scale)
        # With nothing on its pages, a file does not show whether it was shrunk.
        if printed.shrunk or (printed.is_blank and not draft) or self._rtl:
            printed = await self._fit_width(choice) or printed
            await self.tab.prepare(self._css())
            await self.show_width()
        return await self._with_glyphs_reported(printed)

    async def print_sheets(self) -> Inspected:
        """The margins keep their size, whatever the document's scale is."""
        printed = await self._print(self._choice(None, False), 1, queries_at=self.document.options.scale)
        return await self._with_glyphs_reported(printed)

    async def on_file[Result](self, size: int, work: Callable[[], Result]) -> Result:
        # A thread costs more than a small file does, but a large one would hold up every other document.
        with self.document.busy_elsewhere():
            return work() if size < _SMALL_PDF_BYTES else await asyncio.to_thread(work)

    def _css(self) -> str:
        locale = self.document.options.locale
        # Han characters have other shapes in each of these languages.
        language = f":root:not([lang]){{-webkit-locale:'{locale}'}}" if locale[:3] in _HAN_LANGUAGES else ""
        hiding = (
            _HIDE_ON_SCREEN % (self.tab.height if self.tab.hides else _NO_HEIGHT) if self.tab.shared else ""
        )
        return self.box.css + self._page_width_css + self.named_widths + language + hiding

    def _choice(self, page_ranges: str | None, tagged: bool) -> Event:
        # One page past the limit tells that it was passed, without drawing the rest.
        return {
            "pageRanges": page_ranges or f"1-{self.document.settings.max_pages + 1}",
            "generateTaggedPDF": tagged,
        }

    async def _print(self, choice: Event, scale: float, queries_at: float | None = None) -> Inspected:
        tab, document, asked = self.tab, self.document, scale
        # Were the paper as high as the window, the document would be hidden on it too.
        if tab.hides and abs(tab.height - self.box.queried.height) * self.box.scale < _UNCERTAIN_BY:
            await self.show_width()
        if self._rtl and scale != 1:
            await self.show_width()
            # Chromium's own scaling pushes a right-to-left document off the paper, and the root's zoom
            # would scale the page's margins too.
            await tab.prepare(f"{self._css()}:root>*{{zoom:{scale}}}")
            scale = 1
        parameters = _parameters(document, self.box, scale, queries_at or scale) | choice
        for _ in range(_MOST_PRINTS):
            document.check()
            loads = tab.traffic.loads
            try:
                printed = await tab.print(parameters, self._may_load)
            except Error as error:
                if "Page range" not in error.message:
                    raise
                raise document.lacks_pages() from None
            if tab.traffic.loads == loads and not tab.traffic.busy:
                if tab.traffic.failed_fonts:
                    await survey(tab, document)
                return dataclasses.replace(await self._inspect(printed), scale=asked)
            await survey(tab, document)
        raise PagekilnError("page_timeout", "the page loads new files each time that it is printed")

    async def _inspect(self, printed: bytes) -> Inspected:
        document = self.document
        job = (printed, self.box.sizes, document.options.scale, self.tab.traffic.origin)
        result = await self.on_file(len(printed), lambda: inspect_and_correct(*job))
        document.check_pages(result.pages)
        return result

    async def _fit_width(self, choice: Event) -> Inspected | None:
        """Chromium shrinks for overflow that nobody sees, and cuts off what its most shrinking leaves over.

        Its shrinking cannot be turned off, so it is driven to its most and `scale` makes up the difference.
        A right-to-left document it never shrinks.
        """
        tab, box, options = self.tab, self.box, self.document.options
        width, height = box.viewport
        await tab.resize(width, height)
        await tab.prepare(self._css())
        shares = page_widths(box, options, self.page_rules)
        await tab.install("whole.bundle.js")
        reach, culprit, is_held = await tab.call("measureWidth", shares)
        needed = max(reach / width, 1) if reach > width + 1 else 1
        if needed > MOST_FIT:
            message = f"{culprit} is {needed:.1f} times as wide as the page; let it wrap, or use wider paper"
            raise PagekilnError("page_too_wide", message, self.document.template.name)
        # Where the pages' widths are only estimated, Chromium's own shrinking takes up what is left.
        if self._rtl or not box.certain:
            return await self._print(choice, max(options.scale / needed, 0.1)) if needed > 1 else None
        scale = options.scale * MOST_SHRINK / needed
        if 1 < needed <= MOST_SHRINK or not 0.1 <= scale <= 2:
            return await self._print(choice, options.scale) if is_held else None
        await tab.prepare(self._css() + size_rule(box.size) + _OVERFLOW_FOR_SURE)
        return await self._print(choice, scale, queries_at=options.scale)

    async def _with_glyphs_reported(self, printed: Inspected) -> Inspected:
        if printed.pages_missing_glyphs:
            found = await self.tab.call("undrawable")
            names = [_character_name(each) for each in sorted({*found, *printed.missing_characters})]
            for name in names or [f"a character on page {printed.pages_missing_glyphs[0]}"]:
                self.document.report("missing_glyph", f"no font has {name}")
        return printed


def _character_name(character: str) -> str:
    code = f"U+{ord(character):04X}"
    if unicodedata.category(character) in ("Cc", "Cs"):
        return f"{code}, a control character"
    return f"'{character}' ({f'{code} {unicodedata.name(character, chr(32))}'.strip()})"


def _parameters(document: Document, box: PageBox, scale: float, queries_at: float) -> dict[str, Any]:
    margin = box.default_margin
    # Media queries see this paper, less the margins and divided by the scale, and never an `@page` size.
    width, height = ((side - 2 * margin) * scale / queries_at + 2 * margin for side in box.size)
    return {
        "paperWidth": width / 72,
        "paperHeight": height / 72,
        **dict.fromkeys(("marginTop", "marginRight", "marginBottom", "marginLeft"), margin / 72),
        "preferCSSPageSize": True,
        "scale": scale,
        "printBackground": document.options.background,
    }
