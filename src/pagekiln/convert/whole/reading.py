"""Reads a print back: all of its text, and the text that stands under its fixed boxes."""

import io
import unicodedata
from collections import Counter
from typing import Any, NamedTuple

import pikepdf
lazy import pypdfium2

from pagekiln.convert.pdf_file import Inspected

# `page/whole/bars.ts` lays a link to this, and a number, over each bar.
_PROBE = "pagekiln:bar/"
# Text that a bar only touches, by this many points, can still be read.
_TOUCH = 2

type _Area = tuple[float, float, float, float]


class Reading(NamedTuple):
    text: str
    under: list[list[str]]
    """For each bar and each page, the text there that is not the bar's own."""


def read(printed: Inspected, bars: list[str], wants_text: bool) -> Reading:
    """`bars` has the text that each draws itself. Call this on PDFium's thread. It takes the probes out."""
    areas = [_take_probes(page) if bars else {} for page in printed.pdf.pages]
    own = [_letters(text) for text in bars]
    texts: list[str] = []
    under: list[list[str]] = [[] for _ in bars]
    with pypdfium2.PdfDocument(printed.content or _saved(printed.pdf)) as document:
        for page, probes in zip(document, areas, strict=True):
            text = page.get_textpage()
            texts.append(text.get_text_range() if wants_text else "")
            for index, found in enumerate(under):
                words = text.get_text_bounded(*probes[index]).split() if index in probes else []
                found.append(_foreign(words, own[index]))
            # Left to the garbage collector, it could be closed from another thread.
            page.close()
    return Reading("\n".join(texts), under)


def _saved(pdf: pikepdf.Pdf) -> bytes:
    content = io.BytesIO()
    pdf.save(content, compress_streams=False, stream_decode_level=pikepdf.StreamDecodeLevel.none)
    return content.getvalue()


def _take_probes(page: pikepdf.Page) -> dict[int, _Area]:
    probes, links = {}, []
    link: Any
    for link in page.obj.get("/Annots", ()):
        address = str(link.A.get("/URI")) if "/A" in link else ""
        if (number := address.removeprefix(_PROBE)) != address and number.isdecimal():
            area = pikepdf.Rectangle(link.Rect)
            probes[int(number)] = area.llx + _TOUCH, area.lly + _TOUCH, area.urx - _TOUCH, area.ury - _TOUCH
        else:
            links.append(link)
    if probes:
        page.obj.Annots = links
    return probes


def _letters(text: str) -> Counter[str]:
    return Counter(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def _foreign(words: list[str], own: Counter[str]) -> str:
    """The words that are left once the bar's own letters are used up. Those are drawn last."""
    left, foreign = own.copy(), []
    for word in reversed(words):
        if (letters := _letters(word)) <= left:
            left -= letters
        else:
            foreign.append(word)
    return " ".join(reversed(foreign))
