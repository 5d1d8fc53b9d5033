"""The paper and margins that a document will get: the option, then its `@page`, then A4 with 15 mm.

Chromium applies the document's rules itself. They are read here to size the viewport and the media
queries, and to know the exact sizes that Chromium rounds.
"""

import contextlib
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypedDict

from pagekiln.errors import PagekilnError
from pagekiln.model.options import Options
from pagekiln.model.paper import A4, MM, Margins, Size, parse_length, parse_margins, parse_size

# Two margins of 15 mm would leave little or nothing of a label.
_LABEL_SIDE = 60 * MM


class PageRule(TypedDict):
    """One `@page` rule, as `styles.js` reads it."""

    everyPage: bool
    name: str
    declared: dict[str, str]


@dataclass(frozen=True)
class PageBox:
    size: Size
    margins: Margins
    default_margin: float
    papers: dict[str, Size]
    """The size for each value of `size` that has a say, and under "" the usual one."""
    certain: bool
    """Whether all pages are known to have this size, and this width between their margins."""
    scale: float
    css: str
    """The rule that makes the options win."""

    @property
    def sizes(self) -> tuple[Size, ...]:
        """Every size that some page may have."""
        return (*self.papers.values(), A4)

    @property
    def area(self) -> Size:
        """The space between the margins."""
        top, right, bottom, left = self.margins
        return Size(self.size.width - left - right, self.size.height - top - bottom)

    @property
    def viewport(self) -> tuple[int, int]:
        width, height = (max(round(side / 0.75 / self.scale), 16) for side in self.area)
        return width, height

    @property
    def queried(self) -> Size:
        """The page as media queries see it, in pixels. They go by the default margin, whatever is set."""
        paper = (math.ceil(side) - 2 * int(self.default_margin) for side in self.size)
        return Size(*(side / 0.75 / self.scale for side in paper))


def page_box(options: Options, page_rules: Sequence[PageRule]) -> PageBox:
    size, sides, sizes, certain = A4, {}, {}, True
    for rule in page_rules:
        for name, value in rule["declared"].items():
            side = name.removeprefix("margin-")
            try:
                if name == "size":
                    sizes[value] = A4 if value == "auto" else parse_size(value)
                    size = sizes[value] if rule["everyPage"] else size
                elif side in Margins._fields and rule["everyPage"]:
                    sides[side] = parse_length(value)
                elif re.match("(margin|padding|border)-(left|right)|width", name):
                    certain = False
            except ValueError:
                certain = False

    rules = []
    if options.paper or options.landscape is not None:
        size = parse_size(options.paper) if options.paper else size
        size = size if options.landscape is None else size.turned(options.landscape)
        sizes = {}
        rules.append(size_rule(size))
    default = 15 * MM if min(size) >= _LABEL_SIDE else 2 * MM
    margins = Margins(*(sides.get(side, default) for side in Margins._fields))
    if options.margin is not None:
        margins = parse_margins(options.margin)
        rules.append(f"@page{{margin:{' '.join(f'{side}pt' for side in margins)}!important}}")
    box = PageBox(
        size,
        margins,
        default,
        sizes | {"": size},
        certain and set(sizes.values()) <= {size},
        options.scale,
        "".join(rules),
    )
    if min(box.area) < 1 and (box.certain or options.margin is not None):
        paper = f"{size.width / MM:.0f} x {size.height / MM:.0f} mm"
        raise PagekilnError("invalid_request", f"the margins leave no room on paper of {paper}; set `margin`")
    return box


def page_widths(box: PageBox, options: Options, page_rules: Sequence[PageRule]) -> dict[str, float]:
    """Roughly the least width between the margins for each page name, as a share of the usual one."""
    shares = {"": 1.0}
    for rule in page_rules:
        declared, width, sides = rule["declared"], box.size.width, [box.margins.left, box.margins.right]
        with contextlib.suppress(KeyError, ValueError):
            width = (
                width
                if options.paper or options.landscape is not None
                else parse_size(declared["size"]).width
            )
        with contextlib.suppress(KeyError, ValueError):
            sides = (
                sides
                if options.margin
                else [parse_length(declared[f"margin-{side}"]) for side in ("left", "right")]
            )
        share = max(width - sum(sides), 1) / max(box.area.width, 1)
        shares[rule["name"]] = min(share, shares.get(rule["name"], share))
    return shares


def own_margins(box: PageBox, page_rules: Sequence[PageRule]) -> tuple[float, float]:
    """The top and bottom margins in the page's pixels, or 0 for one that its own `@page` does not set."""
    declared = {name for rule in page_rules for name in rule["declared"]}
    top, bottom = (
        getattr(box.margins, side) / 0.75 / box.scale * (f"margin-{side}" in declared)
        for side in ("top", "bottom")
    )
    return top, bottom


def size_rule(size: Size) -> str:
    return f"@page{{size:{size.width}pt {size.height}pt!important}}"
