"""Paper sizes and margins, in points, and ranges of pages."""

import re
from typing import NamedTuple

MM = 72 / 25.4
_POINTS_PER = {"mm": MM, "cm": 10 * MM, "in": 72.0, "pt": 1.0, "pc": 12.0, "px": 0.75}
_LENGTH = re.compile(r"(\d{1,6}(?:\.\d{1,20})?|\.\d{1,20})(mm|cm|in|pt|pc|px)")

# The names that CSS knows, and a few more that users of Puppeteer expect.
_NAMED_MM = {
    "a0": (841, 1189),
    "a1": (594, 841),
    "a2": (420, 594),
    "a3": (297, 420),
    "a4": (210, 297),
    "a5": (148, 210),
    "a6": (105, 148),
    "b4": (250, 353),
    "b5": (176, 250),
    "jis-b4": (257, 364),
    "jis-b5": (182, 257),
    "letter": (215.9, 279.4),
    "legal": (215.9, 355.6),
    "ledger": (279.4, 431.8),
    "tabloid": (279.4, 431.8),
}
_SMALLEST_SIDE = 5 * MM
_LARGEST_SIDE = 14_400  # PDF's own limit


class Size(NamedTuple):
    width: float
    height: float

    def turned(self, landscape: bool) -> Size:
        return Size(*sorted(self, reverse=landscape))


class Margins(NamedTuple):
    top: float
    right: float
    bottom: float
    left: float


A4 = Size(210 * MM, 297 * MM)


def parse_length(text: str) -> float:
    if text == "0":
        return 0.0
    if found := _LENGTH.fullmatch(text):
        return float(found[1]) * _POINTS_PER[found[2]]
    raise ValueError(f"{text[:40]!r} is not a length such as 15mm; the units are {', '.join(_POINTS_PER)}")


def parse_size(text: str) -> Size:
    """Reads `A4`, `A4 landscape`, `62mm 29mm` or `62mm x 29mm`."""
    words = _words(re.sub(r"(?<!p)x|×", " ", text.lower()))
    turn = next((word for word in words if word in ("landscape", "portrait")), None)
    words = [word for word in words if word != turn] or ["a4" if turn else ""]
    if len(words) == 1 and words[0] in _NAMED_MM:
        size = Size(*(side * MM for side in _NAMED_MM[words[0]]))
    elif len(words) <= 2 and all(map(_LENGTH.fullmatch, words)):
        size = Size(parse_length(words[0]), parse_length(words[-1]))
    else:
        names = ", ".join(name.title() for name in _NAMED_MM)
        raise ValueError(
            f"{text[:40]!r} is neither a width and height such as '62mm 29mm' nor one of {names}"
        )
    if min(size) < _SMALLEST_SIDE or max(size) > _LARGEST_SIDE:
        raise ValueError("each side of the paper must be from 5mm to 200in")
    return size.turned(turn == "landscape") if turn else size


def parse_margins(text: str) -> Margins:
    """Reads CSS's shorthand of one to four lengths."""
    match [parse_length(word) for word in _words(text.lower())]:
        case [every]:
            return Margins(every, every, every, every)
        case [vertical, sides]:
            return Margins(vertical, sides, vertical, sides)
        case [top, sides, bottom]:
            return Margins(top, sides, bottom, sides)
        case [top, right, bottom, left]:
            return Margins(top, right, bottom, left)
    raise ValueError("give one to four lengths, such as '20mm 15mm'")


def pages_in(ranges: str, count: int) -> list[int]:
    """The indexes that ranges such as `1-3,7-` pick out of `count` pages."""
    picked: set[int] = set()
    for part in ranges.split(","):
        first, dash, last = part.partition("-")
        picked.update(range(int(first) - 1, min(int(last or (count if dash else first)), count)))
    return sorted(picked)


def _words(text: str) -> list[str]:
    return re.sub(r"(?<=\d) (?=mm|cm|in|p[tcx])", "", text).split()
