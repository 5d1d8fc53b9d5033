"""Prints a document until what it says about its own pages is true, and then draws its margins."""

import functools
from typing import Any

from pagekiln.convert.paged.bookmarks import add_bookmarks
from pagekiln.convert.paged.carried import running_sums
from pagekiln.convert.paged.css import rewrite_declarations
from pagekiln.convert.paged.overlay import lay_over
from pagekiln.convert.paged.places import drop_marks, page_sizes, read_places
from pagekiln.convert.parts.cutting import print_in_parts
from pagekiln.convert.parts.joining import keep_pages
from pagekiln.convert.pdf_file import Inspected
from pagekiln.convert.press import Press
from pagekiln.convert.readiness import Survey, settle, survey
from pagekiln.convert.whole.look import Whole
from pagekiln.errors import PagekilnError
from pagekiln.model.paper import pages_in

_SCRIPTS = "rules marks counters content references strings pages running room sheets carried layout"
# Contents take two prints, and carried totals three. Tables that move each other take about seven.
_MOST_PRINTS = 16


def is_paged(press: Press, found: Survey) -> bool:
    html = press.document.html
    return bool(found["paged"] or html.header or html.footer or press.document.options.outline)


async def print_paged(press: Press, found: Survey, whole: Whole, cut: bool) -> Inspected:
    tab, options = press.tab, press.document.options
    book = await _open(press, found)
    if whole.numbers_pages:
        book["moving"] |= await tab.call("takeOverPageNumbers")
    proof = whole.proof
    # Another browser's copy would not follow the changes between prints.
    changes = book["moving"] or book["tables"] or whole.numbers_pages or proof.bars
    opener = None if changes else functools.partial(_open, found=found)
    always_draft = bool(options.page_ranges) or proof.needs_draft
    draft = book["moving"] or always_draft
    for _ in range(_MOST_PRINTS):
        joined = await print_in_parts(press, found, opener) if cut else None
        cut, printed = bool(joined), joined or await press.print_body(draft=draft)
        is_final = not (options.page_ranges or (draft and options.is_tagged))
        places, sizes = read_places(printed.pdf), page_sizes(printed.pdf)
        revised = await tab.call("revise", places, sizes, is_final and not proof.is_needed)
        _check(press, revised["faults"])
        if not (revised["changed"] or await proof.corrects(printed)):
            break
        draft = always_draft
    else:
        message = (
            "the pages never settle; give page references a fixed width, or start each table on a new page"
        )
        raise PagekilnError("invalid_request", message, press.document.template.name)
    wanted = pages_in(options.page_ranges, printed.pages) if options.page_ranges else None
    if wanted == []:
        raise press.document.lacks_pages()
    if cut and wanted:
        keep_pages(printed, wanted)
    elif not is_final:
        printed = await press.print_body()
    if book["bookmarks"]:
        add_bookmarks(printed.pdf, book["bookmarks"])
    drop_marks(printed.pdf)
    if revised["sheets"]:
        if not is_final or proof.is_needed:
            await tab.call("drawSheets", wanted)
        sheets = await press.print_sheets()
        await press.on_file(printed.size, lambda: lay_over(printed.pdf, sheets.pdf))
        printed.absorb(sheets)
    return printed


async def _open(press: Press, found: Survey) -> Any:
    tab, document, box = press.tab, press.document, press.box
    await tab.install(*(f"paged/{name}.js" for name in _SCRIPTS.split()))
    await press.show_width()
    given = {
        "rewritten": {css: new for css in found["pagedCss"] if (new := rewrite_declarations(css)) != css},
        "header": document.html.header,
        "footer": document.html.footer,
        "title": document.options.metadata and document.options.metadata.title,
        "outline": document.options.outline,
        "scale": box.scale,
        # Chromium takes it in whole points.
        "defaultMargin": int(box.default_margin) / 0.75,
        "papers": {text: [side / 0.75 for side in size] for text, size in box.papers.items()},
        "paged": found["paged"],
        "shared": tab.shared,
    }
    book = await tab.call("openBook", given)
    _check(press, book["faults"])
    if book["found"]:
        await survey(tab, document, book["found"])
    if book["tables"]:
        sums = [running_sums(table, document.options.locale) for table in book["tables"]]
        await tab.call("startCarrying", sums)
    if not tab.shared:
        await settle(tab, document)
    return book


def _check(press: Press, faults: list[Any]) -> None:
    for code, message in faults:
        press.document.report(code, message)
    press.document.check()
