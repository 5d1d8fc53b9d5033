"""Reads Chromium's PDF for what went wrong in it, and corrects what Chromium rounds or makes up."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import pikepdf

from pagekiln.convert.characters import Spellings
from pagekiln.model.paper import Size

# Chromium draws at 300 dpi, and a CSS pixel is 1/96 in.
_DOTS_PER_PIXEL = 300 / 96
# It rounds a page to whole points and then to whole dots.
_ROUNDING_POINTS = 1.3
_TRANSFORM_END = re.compile(rb" cm\n")
_SCALING = re.compile(rb"([\d.]+) 0 0 \1 ")
_FONT_CHANGE = re.compile(rb"(/F\d+) \S+ Tf")
# Glyph 0 is the box that stands for a character which the font lacks. Type 3 fonts have one-byte codes.
_GLYPH_ZERO = re.compile(rb"<(?:[0-9A-F]{4})*?0000[0-9A-F]*> Tj")
# Quicker to look for, and found wherever that is.
_ZEROS_IN_TEXT = re.compile(rb"0000[0-9A-F]*+> Tj")
_TYPE3_GLYPH_ZERO = re.compile(rb"<(?:[0-9A-F]{2})*?00[0-9A-F]*> Tj")
_NAMED_GLYPH_ZERO = re.compile(
    rb"/ActualText <(FEFF)?([0-9A-F]+)> >> BDC\n(?:[^<\n]*\n){0,3}[^<\n]*<00(?:00)?> Tj\nEMC"
)

MOST_SHRINK = 1.5
"""How far Chromium shrinks a document whose content reaches past the page's edge."""


@dataclass
class Inspected:
    pdf: pikepdf.Pdf
    size: int
    content: bytes | None = None
    """The file as Chromium wrote it, for as long as it has the same pages."""
    pages: int = 0
    scale: float = 1
    shrunk: float = 0
    """To what it may be shrunk, if at all: a CSS transform can look the same."""
    is_blank: bool = True
    pages_missing_glyphs: list[int] = field(default_factory=list)
    missing_characters: set[str] = field(default_factory=set)
    """Some of them. The file does not name the first one of each font."""
    sources: list[Inspected] = field(default_factory=list)

    def absorb(self, other: Inspected) -> None:
        """Keeps a file open that was copied from, since a copy is read only when this one is saved."""
        self.sources.append(other)
        self.size += other.size
        self.pages_missing_glyphs += other.pages_missing_glyphs


def inspect_and_correct(printed: bytes, sizes: tuple[Size, ...], scale: float, origin: str) -> Inspected:
    pdf = pikepdf.open(io.BytesIO(printed), inherit_page_attributes=False)
    result = Inspected(pdf, len(printed), printed)
    seen: set[tuple[int, int]] = set()
    spellings = Spellings()
    for result.pages, page in enumerate(pdf.pages, 1):
        for drawing, resources in _drawings(page.obj.Contents, page.obj.Resources, seen):
            result.shrunk = result.shrunk or _shrinking(drawing, scale)
            result.is_blank &= drawing.count(b" cm\n") < 2
            spellings.read(drawing, resources)
            if _has_glyph_zero(drawing, resources):
                result.pages_missing_glyphs.append(result.pages)
                result.missing_characters.update(_named_characters(drawing))
        _drop_dead_links(page, origin)
        _set_exact_size(pdf, page, sizes, seen)
    spellings.correct()
    # Without a <title>, Chromium gives the page's address.
    if origin.removeprefix("https://") in str(pdf.docinfo.get("/Title", "")):
        del pdf.docinfo["/Title"]
    pdf.docinfo["/Creator"] = "pagekiln"
    return result


def _drawings(stream: Any, resources: Any, seen: set[tuple[int, int]]) -> Iterator[tuple[bytes, Any]]:
    """A page's content, and that of the groups in it: text with opacity or a mask is in one."""
    yield stream.read_bytes(), resources
    for kind in ("/XObject", "/Pattern"):
        for inner in _named(resources, kind).values():
            if isinstance(inner, pikepdf.Stream) and "/Resources" in inner and inner.objgen not in seen:
                if kind == "/XObject":
                    seen.add(inner.objgen)
                yield from _drawings(inner, inner.Resources, seen)


def _named(resources: Any, kind: str) -> dict[str, Any]:
    return dict(resources[kind].items()) if kind in resources else {}


def _shrinking(drawing: bytes, scale: float) -> float:
    # Margin boxes are drawn first and never shrunk, so the first scaling alone would not do.
    full = _DOTS_PER_PIXEL * scale
    # Looking for the operator first is ten times as fast as trying every line.
    lines = (drawing.rfind(b"\n", 0, end.start()) + 1 for end in _TRANSFORM_END.finditer(drawing))
    factors = (float(found[1]) for start in lines if (found := _SCALING.match(drawing, start)))
    return next((each / full for each in factors if full / MOST_SHRINK - 0.001 < each < full * 0.997), 0)


def _has_glyph_zero(drawing: bytes, resources: Any) -> bool:
    if _ZEROS_IN_TEXT.search(drawing) and _GLYPH_ZERO.search(drawing):
        return True
    type3 = {name.encode() for name, font in _named(resources, "/Font").items() if "/CharProcs" in font}
    if not type3:
        return False
    _, *runs = _FONT_CHANGE.split(drawing)
    return any(
        font in type3 and _TYPE3_GLYPH_ZERO.search(run)
        for font, run in zip(runs[::2], runs[1::2], strict=True)
    )


def _named_characters(drawing: bytes) -> Iterator[str]:
    for wide, digits in _NAMED_GLYPH_ZERO.findall(drawing):
        yield from bytes.fromhex(digits.decode()).decode("utf-16-be" if wide else "latin-1", "ignore")[:1]


def _drop_dead_links(page: pikepdf.Page, origin: str) -> None:
    """A relative link points at the tab's made-up origin, where no reader can follow it."""
    if "/Annots" in page.obj:
        links: list[Any] = list(page.obj.Annots.as_list())
        page.obj.Annots = [link for link in links if not ("/A" in link and origin in str(link.A.get("/URI")))]


def _set_exact_size(
    pdf: pikepdf.Pdf, page: pikepdf.Page, sizes: tuple[Size, ...], seen: set[tuple[int, int]]
) -> None:
    _, _, width, height = map(float, page.obj.MediaBox.as_list())

    def distance(size: Size) -> float:
        return max(abs(size.width - width), abs(size.height - height))

    exact = min((turned for size in sizes for turned in (size, Size(size.height, size.width))), key=distance)
    if distance(exact) > _ROUNDING_POINTS:
        return
    page.obj.MediaBox = [0, 0, round(exact.width, 3), round(exact.height, 3)]
    # PDF measures from the bottom and the page was laid out from the top, so everything moves with the top.
    rise = exact.height - height
    if abs(rise) < 0.05:
        return
    page.obj.Contents = pdf.make_stream(b"1 0 0 1 0 %.3f cm\n" % rise + page.obj.Contents.read_bytes())
    for pattern in _named(page.obj.Resources, "/Pattern").values():
        if pattern.objgen not in seen:
            seen.add(pattern.objgen)
            pattern.Matrix = (
                pikepdf.Matrix(pattern.get("/Matrix", pikepdf.Matrix()))
                @ pikepdf.Matrix().translated(0, rise)
            ).as_array()
    for link in page.obj.get("/Annots", ()):
        link.Rect = [float(value) + rise * (index % 2) for index, value in enumerate(link.Rect)]
