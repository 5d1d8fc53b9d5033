"""What PDF/A asks of colours and of text."""

import hashlib
import re
import zlib
from functools import cache
from importlib.resources import files

import pikepdf
from pikepdf import Dictionary, Name

from pagekiln.errors import PagekilnError
from pagekiln.model.options import Options

# Chromium maps a ligature's glyph to U+0000, and gives its letters as ActualText instead.
_NO_CHARACTER = re.compile(rb"(?m)^(<[0-9A-F]+> )<(?:0000|FEFF|FFFE)>$")
_PRIVATE_USE = re.compile(rb"(?m)^(?:<[0-9A-F]+> )+<(E[0-9A-F]{3}|F[0-8][0-9A-F]{2}|DB[89A-F][0-9A-F]{5})>$")
# These fonts also keep the ligatures fi and fl at private-use codes, which Chromium may pick.
_OLD_LIGATURES = re.compile("Liberation|DejaVu|Arial|Times")
_LONGEST_NAME, _LONGEST_STRING = 127, 32767


def add_colour_profile(pdf: pikepdf.Pdf) -> None:
    profile = pdf.make_stream(_srgb(), N=3, Filter=Name.FlateDecode)
    intent = Dictionary(
        Type=Name.OutputIntent, S=Name.GTS_PDFA1, OutputConditionIdentifier="sRGB", DestOutputProfile=profile
    )
    pdf.Root.OutputIntents = [intent]


def keep_links_within_limits(pdf: pikepdf.Pdf) -> None:
    def short(name: str) -> Name:
        return Name(
            name if len(name.encode()) <= _LONGEST_NAME else "/" + hashlib.sha256(name.encode()).hexdigest()
        )

    if "/Dests" in pdf.Root:
        pdf.Root.Dests = pdf.make_indirect(
            Dictionary({str(short(name)): place for name, place in pdf.Root.Dests.items()})
        )
    for link in (link for page in pdf.pages for link in page.obj.get("/Annots", ())):
        if isinstance(link.get("/Dest"), Name):
            link.Dest = short(str(link.Dest))
        elif "/A" in link and len(address := str(link.A.get("/URI"))) > _LONGEST_STRING:
            raise PagekilnError("not_conformant", f"the link to {address[:60]}… is too long for PDF/A")


def complete_unicode(pdf: pikepdf.Pdf, options: Options) -> None:
    for font in _fonts(pdf):
        mapping = font.ToUnicode.read_bytes()
        head, mark, entries = mapping.partition(b"endcodespacerange")
        entries = _NO_CHARACTER.sub(rb"\1<FFFD>", entries)
        if _OLD_LIGATURES.search(str(font.get("/BaseFont"))):
            entries = re.sub(rb"(?m) <F00([12])>$", rb" <FB0\1>", entries)
        if options.is_pdfa and options.pdfa[1] == "a" and (found := _PRIVATE_USE.search(entries)):
            character = bytes.fromhex(found[1].decode()).decode("utf-16-be", "replace")
            message = f"PDF/A-{options.pdfa} forbids U+{ord(character[0]):04X}, a private-use character"
            raise PagekilnError(
                "not_conformant", f"{message} in the page or stationery; draw icons as SVG, or use level u"
            )
        if not mapping.endswith(entries):
            font.ToUnicode.write(head + mark + entries)


def _fonts(pdf: pikepdf.Pdf) -> list[pikepdf.Object]:
    return [each for each in pdf.objects if isinstance(each, Dictionary) and "/ToUnicode" in each]


@cache
def _srgb() -> bytes:
    return zlib.compress((files("pikepdf") / "pdfa/data/sRGB.icc").read_bytes())
