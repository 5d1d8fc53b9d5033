"""Lays a document out for the screen, has the page open out what scrolls, and reports what is still lost."""

import itertools
import time
from typing import NamedTuple, TypedDict

from pagekiln.convert.page_box import own_margins, page_widths
from pagekiln.convert.press import MOST_FIT, Press
from pagekiln.convert.readiness import Survey, settle, survey
from pagekiln.convert.whole.frames import Frame, frames_in, hand_over_closed_roots
from pagekiln.convert.whole.proof import Bar, Proof
from pagekiln.errors import Code

# Scripts answer a change of size with changes of their own, and frames with a new height.
_MOST_LOOKS = 5
# Each time, a box inside one that has just been opened may turn out to be too low.
_MOST_WINDOW_CHANGES = 4
_HIGHER_BY = 64
# Few documents have fewer, so one with more than this for each page allowed may be too long.
_LINES_A_PAGE = 25

type _Fault = tuple[Code, str]


class _Findings(TypedDict):
    """What one look finds. `page/whole.ts` explains the fields."""

    faults: list[_Fault]
    bars: list[Bar]
    drawsApart: bool
    isExposed: bool
    isLong: bool
    fewestPages: float
    lacks: tuple[int, int]
    width: int


class Whole(NamedTuple):
    """What is left to do for a document while its pages are printed."""

    proof: Proof
    numbers_pages: bool = False
    """Whether it shows page numbers, or has fixed boxes, that Chromium would print wrongly."""


def needs_look(press: Press, found: Survey) -> bool:
    """A document that cannot lose anything is left alone, and pays nothing."""
    return found["mayLose"] or press.tab.has_closed_roots


async def make_whole(press: Press, found: Survey) -> Whole:
    tab, document = press.tab, press.document
    await _refuse_if_too_long(press, found)
    if not needs_look(press, found):
        return Whole(Proof(press, []))
    started = time.monotonic()
    await press.show_for_look(found["breakpoints"])
    await press.lay_out_named_pages()
    await hand_over_closed_roots(tab)
    main = Frame(tab)
    for turn in range(1, _MOST_LOOKS + 1):
        frames_changed, faults = await _open_frames(press, found, main)
        changed, findings = await _look(press, found, main)
        if tab.shared or not (frames_changed or changed) or turn == _MOST_LOOKS:
            break
        await settle(tab, document)
    if tab.shared:
        document.uncounted_seconds += time.monotonic() - started
    for code, message in [*findings["faults"], *faults]:
        document.report(code, message)
    if _counts_all_pages(press):
        document.check_pages(int(findings["fewestPages"]))
    # The layout may have asked for fonts and pictures.
    await survey(tab, document, found)
    proof = Proof(press, findings["bars"], findings["isExposed"], findings["isLong"])
    return Whole(proof, findings["drawsApart"] or found["countsPages"])


async def _refuse_if_too_long(press: Press, found: Survey) -> None:
    """Chromium would lay out every page first, which takes many times as long."""
    most = press.document.settings.max_pages
    has_many_breaks = found["breaks"] > most
    if (has_many_breaks or found["lines"] > _LINES_A_PAGE * most) and _counts_all_pages(press):
        async with press.in_window():
            press.document.check_pages(int(await Frame(press.tab).call("fewestPages", has_many_breaks)))


def _counts_all_pages(press: Press) -> bool:
    """Whether the limit is on all of its pages, and they are known to be as large as the window."""
    return press.box.certain and not press.document.options.page_ranges


async def _look(press: Press, found: Survey, frame: Frame) -> tuple[bool, _Findings]:
    """Tells whether the frame's document has been changed, and what was found in it then."""
    options, changed = press.document.options, False
    given = {
        "document": press.serial,
        "countsPages": found["countsPages"],
        "shares": page_widths(press.box, options, press.page_rules),
        "margins": own_margins(press.box, press.page_rules),
    }
    for turn in itertools.count():
        report = await frame.call("makeWhole", given | {"mayAsk": turn < _MOST_WINDOW_CHANGES})
        changed |= report["changed"]
        if report["findings"]:
            break
        # Only this tells `100vh` from a height that happens to be the page's, however the CSS arrives at it.
        async with frame.higher_by(_HIGHER_BY):
            await frame.call("noteHeldBoxes")
    return changed, report["findings"]


async def _open_frames(press: Press, found: Survey, parent: Frame) -> tuple[bool, list[_Fault]]:
    """Tells whether any frame inside `parent` has changed, and gives their faults."""
    changed, faults = False, list[_Fault]()
    for frame in await frames_in(parent):
        inner_changed, inner_faults = await _open_frames(press, found, frame)
        own_changed, findings = await _look(press, found, frame)
        faults += [*inner_faults, *((code, f"in a frame, {text}") for code, text in findings["faults"])]
        across, down = findings["lacks"]
        if (times := 1 + across / findings["width"]) > MOST_FIT:
            faults.append(("page_too_wide", f"what a frame holds is {times:.1f} times as wide as it"))
        elif across or down:
            await frame.grow(across, down)
            changed = True
        changed |= inner_changed or own_changed
    return changed, faults
