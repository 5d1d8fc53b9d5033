"""Makes one file of the parts' pages, with the targets of their links."""

from collections.abc import Sequence
from typing import Any

import pikepdf

from pagekiln.convert.parts.stretch import Part
from pagekiln.convert.pdf_file import Inspected


def join(parts: Sequence[Part]) -> Inspected:
    whole = parts[0].printed
    whole.content = None
    targets: dict[str, Any] = {}
    for part in parts:
        source = part.printed.pdf
        pages = source.pages[part.pages.start : part.pages.stop]
        if part is parts[0]:
            del whole.pdf.pages[part.pages.stop :]
        else:
            for each in pages:
                whole.pdf.pages.append(each)
            whole.absorb(part.printed)
        moved = {
            old.obj.objgen: new.obj for old, new in zip(pages, whole.pdf.pages[-len(pages) :], strict=True)
        }
        place: Any
        for name, place in source.Root.get("/Dests", {}).items():
            page, *position = place
            if page is not None and page.objgen in moved:
                targets.setdefault(name, [moved[page.objgen], *position])
    whole.pdf.Root.Dests = whole.pdf.make_indirect(pikepdf.Dictionary(targets))
    whole.pages = len(whole.pdf.pages)
    return whole


def keep_pages(whole: Inspected, wanted: Sequence[int]) -> None:
    pdf = whole.pdf
    kept = {pdf.pages[index].obj.objgen for index in wanted}
    targets: Any = pdf.Root.Dests
    remaining = {name: place for name, place in targets.items() if place[0].objgen in kept}
    pdf.Root.Dests = pdf.make_indirect(pikepdf.Dictionary(remaining))
    for index in sorted(set(range(whole.pages)) - set(wanted), reverse=True):
        del pdf.pages[index]
    whole.pages = len(wanted)
