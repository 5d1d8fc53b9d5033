"""What PDF/A asks of colours and of text."""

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


def add_colour_profile(pdf: pikepdf.Pdf) -> None:
    profile = pdf.make_stream(_srgb(), N=3, Filter=Name.FlateDecode)
    intent = Dictionary(
        Type=Name.OutputIntent, S=Name.GTS_PDFA1, OutputConditionIdentifier="sRGB", DestOutputProfile=profile
    )
    pdf.Root.OutputIntents = [intent]


def complete_unicode(pdf: pikepdf.Pdf, options: Options) -> None:
    for font in _fonts(pdf):
        mapping = font.ToUnicode.read_bytes()
        _, _, entries = mapping.partition(b"endcodespacerange")
        if options.is_pdfa and options.pdfa[1] == "a" and (found := _PRIVATE_USE.search(entries)):
            character = bytes.fromhex(found[1].decode()).decode("utf-16-be", "replace")
            message = f"PDF/A-{options.pdfa} forbids U+{ord(character[0]):04X}, a private-use character"
            raise PagekilnError("not_conformant", f"{message}; draw icons as SVG, or use level u")
        if _NO_CHARACTER.search(entries):
            font.ToUnicode.write(mapping.removesuffix(entries) + _NO_CHARACTER.sub(rb"\1<FFFD>", entries))


def _fonts(pdf: pikepdf.Pdf) -> list[pikepdf.Object]:
    return [each for each in pdf.objects if isinstance(each, Dictionary) and "/ToUnicode" in each]


@cache
def _srgb() -> bytes:
    return zlib.compress((files("pikepdf") / "pdfa/data/sRGB.icc").read_bytes())
