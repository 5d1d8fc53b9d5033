"""Takes one document from HTML to a finished PDF: picks its tab, and the way in which it is printed."""

import re
from collections.abc import Callable

from pagekiln.convert.accessibility import audit
from pagekiln.convert.document import Assistance, Document
from pagekiln.convert.finish import finish
from pagekiln.convert.markup import can_share_tab
from pagekiln.convert.paged.layout import is_paged, print_paged
from pagekiln.convert.parts.cutting import wants_cutting
from pagekiln.convert.press import Press
from pagekiln.convert.readiness import Survey
from pagekiln.convert.tab import FrameGoneError
from pagekiln.convert.tabs import Tabs
from pagekiln.convert.whole.look import make_whole
from pagekiln.errors import PagekilnError
from pagekiln.model.documents import Pdf

_PAPER_CLUES = re.compile(r"@page[^}]{0,300}|<link[^<>]{0,300}")


async def print_document(tabs: Tabs, document: Document) -> Pdf:
    html = document.html
    if not document.options.wait_for and all(map(can_share_tab, (html.body, html.header, html.footer))):
        pdf = await _run(Press(await tabs.take(document, shared=True), document))
        if pdf:
            return pdf
    # Scripts must see the width that their work will have on paper, but `@page` is known only once they
    # have started. So the rules of the last document like this one are tried, and if wrong, the true ones.
    likeness = hash(tuple(_PAPER_CLUES.findall(html.body)))
    press = Press(await tabs.take(document, shared=False), document, tabs.page_rules_seen.get(likeness, []))
    pdf = await _run(press, unless_resized=True)
    tabs.page_rules_seen[likeness] = press.page_rules
    # The paper may have been wrong, and after it the width of a chart on a named page.
    for is_last in (False, True):
        if pdf:
            break
        document.forget_faults()
        press = Press(await tabs.take(document, shared=False), document, press.page_rules, press.named_widths)
        pdf = await _run(press, unless_resized=not is_last)
    assert pdf
    return pdf


async def assist(tabs: Tabs, document: Document, work: Assistance, is_free: Callable[[], bool]) -> None:
    """Loads a document that another browser has found fit to share a tab, and is printing in parts."""
    press, clean = Press(await tabs.take(document, shared=True), document), False
    try:
        await make_whole(press, await press.load())
        await _ready_for_finishing(press)
        await work(press, is_free)
        clean = True
    finally:
        press.tab.release(clean)


async def _run(press: Press, unless_resized: bool = False) -> Pdf | None:
    """Gives nothing for a document that turns out to need another tab or viewport."""
    clean, viewport = False, press.box.viewport
    try:
        found = await press.load()
        misplaced = found["animated"] or (
            unless_resized and (viewport != press.box.viewport or await press.lay_out_named_pages())
        )
        pdf = None if misplaced else await _print(press, found)
        clean = True
        return pdf
    except FrameGoneError:
        name = press.document.template.name
        raise PagekilnError("page_navigated", "the page left for another", name) from None
    finally:
        press.tab.release(clean)


async def _print(press: Press, found: Survey) -> Pdf:
    document, options = press.document, press.document.options
    document.doing = "Chromium was still laying out its pages"
    language = await audit(press.tab, document) if options.is_accessible else ""
    cut = wants_cutting(press, found)
    whole = await make_whole(press, found)
    await _ready_for_finishing(press)
    if cut or whole.numbers_pages or whole.proof.needs_draft or is_paged(press, found):
        printed = await print_paged(press, found, whole, cut)
    else:
        while await whole.proof.corrects(printed := await press.print_body()):
            pass
    press.tab.script_errors.report()
    document.check()
    if printed.pages_missing_glyphs and (options.is_pdfa or options.pdfua):
        message = "PDF/A and PDF/UA allow no missing character, even if tolerated"
        raise PagekilnError("not_conformant", message)
    size = printed.size + sum(len(file.content) for file in options.attachments)
    content = await press.on_file(size, lambda: finish(printed.pdf, options, document.extras, language))
    return Pdf(content, printed.pages, document.warnings)


async def _ready_for_finishing(press: Press) -> None:
    options, stamp = press.document.options, press.document.extras.stamp
    steps = {"clearGround": options.stationery, "keepEmptyCells": options.is_tagged}
    for step in filter(steps.get, steps):
        await press.tab.call(step)
    if stamp:
        async with press.in_window():
            await press.tab.call("makeRoomForSignature")
