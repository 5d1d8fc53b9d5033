"""Prints one document: picks its path, waits for it, prints, and checks the result."""

import asyncio
import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from playwright.async_api import Error

from pagekiln.convert.accessibility import audit
from pagekiln.convert.document import Document
from pagekiln.convert.finish import finish
from pagekiln.convert.markup import can_share_tab
from pagekiln.convert.page_box import PageBox, PageRule, page_box, page_widths, size_rule
from pagekiln.convert.pdf_file import MOST_SHRINK, Inspected, inspect_and_correct
from pagekiln.convert.readiness import Survey, settle, survey
from pagekiln.convert.running_text import running_text
from pagekiln.convert.tab import FrameGoneError, Tab
from pagekiln.convert.tabs import Tabs
from pagekiln.errors import PagekilnError
from pagekiln.model.documents import Pdf

_Result = TypeVar("_Result")

# Chromium lays a document out for the screen before and after it does so for the pages. A viewport
# that no paper has, and a rule that hides the document at just that size, leave only the pages.
_NO_SCREEN = (3, 2)
_HIDE_ON_SCREEN = "@media (width:3px) and (height:2px){:root{display:none!important}}"
# Fonts and CSS images are asked for by layout, and each may change it. Real pages need two prints at most.
_MOST_PRINTS = 6
# Smaller than a third, 10 pt text is no longer legible.
_MOST_FIT = 3.0
_HAN_LANGUAGES = ("ja", "ja-", "ko", "ko-", "zh", "zh-")
_SMALL_PDF_BYTES = 200_000
_OVERFLOW_FOR_SURE = ":root::after{content:'';position:absolute;top:0;left:0;width:1000vw;height:1px}"
_PAPER_CLUES = re.compile(r"@page[^}]{0,300}|<link[^<>]{0,300}")


async def print_document(tabs: Tabs, document: Document) -> Pdf:
    if not document.options.wait_for and can_share_tab(document.html.body):
        pdf = await _Print(await tabs.take(document, shared=True), document).run()
        if pdf:
            return pdf
    # Scripts must see the width that their work will have on paper, but `@page` is known only once they
    # have started. So the rules of the last document like this one are tried, and if wrong, the true ones.
    likeness = hash(tuple(_PAPER_CLUES.findall(document.html.body)))
    first = _Print(await tabs.take(document, shared=False), document, tabs.page_rules_seen.get(likeness, []))
    pdf = await first.run(unless_resized=True)
    tabs.page_rules_seen[likeness] = first.page_rules
    if not pdf:
        document.forget_faults()
        pdf = await _Print(await tabs.take(document, shared=False), document, first.page_rules).run()
    assert pdf
    return pdf


class _Print:
    def __init__(self, tab: Tab, document: Document, page_rules: Sequence[PageRule] = ()) -> None:
        self.page_rules = page_rules
        self._rtl = False
        self._tab = tab
        self._document = document
        self._box = page_box(document.options, page_rules)

    async def run(self, unless_resized: bool = False) -> Pdf | None:
        """Gives nothing for a document that turns out to need another tab or viewport."""
        clean = False
        try:
            if not await (self._load_hidden() if self._tab.shared else self._load_shown(unless_resized)):
                clean = True
                return None
            self._document.doing = "Chromium was still laying out its pages"
            await self._ready_for_finishing()
            printed = await self._print(self._document.options.scale)
            if printed.shrunk or self._rtl:
                printed = await self._fit_width() or printed
            if printed.pages_missing_glyphs:
                await self._report_missing_glyphs(printed)
            self._tab.report_script_errors()
            self._document.check()
            content = await self._finish(printed)
            clean = True
            return Pdf(content, printed.pages, self._document.warnings)
        except FrameGoneError:
            raise PagekilnError(
                "page_navigated", "the page left for another", self._document.template.name
            ) from None
        finally:
            self._tab.release(clean)

    async def _load_hidden(self) -> bool:
        tab, document = self._tab, self._document
        await tab.resize(*_NO_SCREEN)
        await tab.begin(document, self._css())
        found = await survey(tab, document, await tab.call("write", document.html.body))
        await self._adopt(found)
        return not found["animated"]

    async def _load_shown(self, unless_resized: bool) -> bool:
        tab, document, viewport = self._tab, self._document, self._box.viewport
        await tab.resize(*viewport)
        await tab.begin(document, self._css())
        await tab.set_content(document.html.body)
        await self._adopt(await settle(tab, document))
        return viewport == self._box.viewport or not unless_resized

    async def _adopt(self, found: Survey) -> None:
        self.page_rules, self._rtl = found["pages"], found["rtl"]
        self._box = page_box(self._document.options, self.page_rules)
        await self._tab.prepare(self._css())

    def _css(self) -> str:
        locale = self._document.options.locale
        # Han characters have other shapes in each of these languages.
        language = f":root:not([lang]){{-webkit-locale:'{locale}'}}" if locale[:3] in _HAN_LANGUAGES else ""
        return self._box.css + language + (_HIDE_ON_SCREEN if self._tab.shared else "")

    async def _print(self, scale: float, queries_at: float | None = None) -> Inspected:
        tab, document = self._tab, self._document
        if self._rtl and scale != 1:
            # Chromium's own scaling pushes a right-to-left document off the paper, and the root's zoom
            # would scale the page's margins too.
            await tab.prepare(f"{self._css()}:root>*{{zoom:{scale}}}")
            scale = 1
        parameters = _parameters(document, self._box, scale, queries_at or scale) | await running_text(
            tab, document, self._box
        )
        for _ in range(_MOST_PRINTS):
            document.check()
            loads = tab.traffic.loads
            try:
                printed = await tab.print(parameters)
            except Error as error:
                if "Page range" not in error.message:
                    raise
                message = f"options.page_ranges: the document has no page in {document.options.page_ranges}"
                raise PagekilnError("invalid_request", message) from None
            if tab.traffic.loads == loads and not tab.traffic.busy:
                if tab.traffic.failed_fonts:
                    await survey(tab, document)
                return await self._inspect(printed)
            await survey(tab, document)
        raise PagekilnError("page_timeout", "the page loads new files each time that it is printed")

    async def _inspect(self, printed: bytes) -> Inspected:
        document = self._document
        job = (printed, self._box.sizes, document.options.scale, self._tab.traffic.origin)
        result = await self._on_file(len(printed), lambda: inspect_and_correct(*job))
        if result.pages > document.max_pages:
            raise PagekilnError("too_many_pages", f"the document has more than {document.max_pages:,} pages")
        return result

    async def _ready_for_finishing(self) -> None:
        options, stamp = self._document.options, self._document.extras.stamp
        steps = {
            "clearGround": options.stationery,
            "keepEmptyCells": options.is_tagged,
            "makeRoomForSignature": stamp,
        }
        if stamp:
            await self._tab.resize(*self._box.viewport)
        for step in filter(steps.get, steps):
            await self._tab.call(step)

    async def _finish(self, printed: Inspected) -> bytes:
        document, options = self._document, self._document.options
        if printed.pages_missing_glyphs and (options.is_pdfa or options.pdfua):
            raise PagekilnError(
                "not_conformant", "PDF/A and PDF/UA allow no missing character, even if tolerated"
            )
        language = await audit(self._tab, document) if options.is_accessible else ""
        size = printed.size + sum(len(file.content) for file in options.attachments)
        return await self._on_file(size, lambda: finish(printed.pdf, options, document.extras, language))

    async def _on_file(self, size: int, work: Callable[[], _Result]) -> _Result:
        self._document.reading_pdf = True
        # A thread costs more than a small file does, but a large one would hold up every other document.
        result = work() if size < _SMALL_PDF_BYTES else await asyncio.to_thread(work)
        self._document.reading_pdf = False
        return result

    async def _fit_width(self) -> Inspected | None:
        """Chromium shrinks for overflow that nobody sees, and cuts off what its most shrinking leaves over.

        Its shrinking cannot be turned off, so it is driven to its most and `scale` makes up the difference.
        A right-to-left document it never shrinks.
        """
        tab, box, options = self._tab, self._box, self._document.options
        width, height = box.viewport
        await tab.prepare(self._css())
        await tab.resize(width, height)
        reach, culprit = await tab.call("reach", page_widths(box, options, self.page_rules))
        needed = max(reach / width, 1) if reach > width + 1 else 1
        if needed > _MOST_FIT:
            message = f"{culprit} is {needed:.1f} times as wide as the page; let it wrap, or use wider paper"
            raise PagekilnError("page_too_wide", message, self._document.template.name)
        # Where the pages' widths are only estimated, Chromium's own shrinking takes up what is left.
        if self._rtl or not box.certain:
            return await self._print(max(options.scale / needed, 0.1)) if needed > 1 else None
        scale = options.scale * MOST_SHRINK / needed
        if 1 < needed <= MOST_SHRINK or not 0.1 <= scale <= 2:
            return None
        await tab.prepare(self._css() + size_rule(box.size) + _OVERFLOW_FOR_SURE)
        return await self._print(scale, queries_at=options.scale)

    async def _report_missing_glyphs(self, printed: Inspected) -> None:
        html = self._document.html
        found = await self._tab.call("undrawable", (html.header or "") + (html.footer or ""))
        page = printed.pages_missing_glyphs[0]
        names = [_character_name(character) for character in sorted({*found, *printed.missing_characters})]
        for name in names or [f"a character on page {page}"]:
            self._document.report("missing_glyph", f"no font has {name}")


def _character_name(character: str) -> str:
    code = f"U+{ord(character):04X}"
    if unicodedata.category(character) in ("Cc", "Cs"):
        return f"{code}, a control character"
    return f"'{character}' ({f'{code} {unicodedata.name(character, chr(32))}'.strip()})"


def _parameters(document: Document, box: PageBox, scale: float, queries_at: float) -> dict[str, Any]:
    options, margin = document.options, box.default_margin
    # Media queries see this paper, less the margins and divided by the scale, and never an `@page` size.
    width, height = ((side - 2 * margin) * scale / queries_at + 2 * margin for side in box.size)
    return {
        "paperWidth": width / 72,
        "paperHeight": height / 72,
        **dict.fromkeys(("marginTop", "marginRight", "marginBottom", "marginLeft"), margin / 72),
        "preferCSSPageSize": True,
        "scale": scale,
        "printBackground": options.background,
        # One page past the limit tells that it was passed, without drawing the rest.
        "pageRanges": options.page_ranges or f"1-{document.max_pages + 1}",
        "generateTaggedPDF": options.is_tagged,
        "generateDocumentOutline": options.outline,
    }
