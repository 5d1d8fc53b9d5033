"""Makes text copy out as it was written, in every reader.

Where several characters share a glyph, as 日 and the radical ⽇ do, Chromium maps the glyph to the first of
them. It gives the true one as ActualText, which pypdf and pdf.js ignore.
"""

import re
from collections import defaultdict
from typing import Any

_FONT = rb"(/F\d+) \S+ Tf"
# A span with one glyph, or else a change of font, or the glyphs that stand for what the font's map says.
_STEP = re.compile(
    rb"/ActualText (?:<FEFF((?:[0-9A-F]{4})+)>|\((\w+)\)) >> BDC\n(?:"
    + _FONT
    + rb"\n)?(?:[^<\n]*\n){0,2}[^<\n]*<([0-9A-F]{2,4})> Tj\nEMC"
    rb"|" + _FONT
)
_SINGLE = re.compile(rb"(?m)^<([0-9A-F]+)> <([0-9A-F]+)>$")
_RANGES = re.compile(rb"\d+ beginbfrange\n(.*?)endbfrange\n", re.DOTALL)
_RANGE = re.compile(rb"<([0-9A-F]+)> <([0-9A-F]+)> <([0-9A-F]+)>")
_CHARACTERS = re.compile(rb"\d+ beginbfchar\n(.*?)endbfchar\n", re.DOTALL)
_MOST_IN_A_BLOCK = 100
_STAND_INS = [(b"0000", b"0000"), (b"2E80", b"2FDF"), (b"31C0", b"31EF"), (b"FB00", b"FB06")]


class Spellings:
    """What each glyph stands for in a file, as its pages are read."""

    def __init__(self) -> None:
        self._fonts: dict[tuple[int, int], Any] = {}
        self._meant: dict[tuple[int, int], dict[bytes, bytes]] = defaultdict(dict)

    def read(self, drawing: bytes, resources: Any) -> None:
        if b"/ActualText" not in drawing:
            return
        name, meant = b"", defaultdict[bytes, dict[bytes, bytes]](dict)
        for text, letters, inner_font, glyph, font in _STEP.findall(drawing):
            name = inner_font or font or name
            if glyph.strip(b"0"):
                meant[name][glyph] = text or b"".join(b"%04X" % letter for letter in letters)
        for name, glyphs in meant.items():
            font = resources.Font[name.decode()]
            self._fonts[font.objgen] = font
            self._meant[font.objgen] |= glyphs

    def correct(self) -> None:
        for key, font in self._fonts.items():
            if "/ToUnicode" in font and (
                corrected := _corrected(font.ToUnicode.read_bytes(), self._meant[key])
            ):
                font.ToUnicode.write(corrected)


def _is_stand_in(code: bytes) -> bool:
    """Whether this is a radical, a stroke, a ligature or nothing, where the text has real characters."""
    return len(code) == 4 and any(first <= code <= last for first, last in _STAND_INS)


def _corrected(cmap: bytes, meant: dict[bytes, bytes]) -> bytes | None:
    mapped = dict(_SINGLE.findall(b"".join(_CHARACTERS.findall(cmap))))
    for first, last, start in _RANGE.findall(b"".join(_RANGES.findall(cmap))):
        for step in range(int(last, 16) - int(first, 16) + 1):
            mapped[b"%0*X" % (len(first), int(first, 16) + step)] = b"%0*X" % (
                len(start),
                int(start, 16) + step,
            )
    changes = {glyph: text for glyph, text in meant.items() if _is_stand_in(mapped.get(glyph, b""))}
    if not changes:
        return None
    lines = [b"<%s> <%s>\n" % pair for pair in sorted((mapped | changes).items())]
    blocks = (lines[start : start + _MOST_IN_A_BLOCK] for start in range(0, len(lines), _MOST_IN_A_BLOCK))
    entries = b"".join(b"%d beginbfchar\n%sendbfchar\n" % (len(block), b"".join(block)) for block in blocks)
    return _CHARACTERS.sub(b"", _RANGES.sub(b"", cmap)).replace(b"endcmap", entries + b"endcmap")
