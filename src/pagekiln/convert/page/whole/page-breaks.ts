/** Forced page breaks, which move boxes apart on paper that overlap in the window. */

import type { Box } from "./box.ts";
import type { Layout } from "./layout.ts";

const FORCED = /^(page|left|right|recto|verso)$/;

/** The places in the document at which a new page starts. One may at each end of an element on a named page. */
export function forcedBreaks({ boxes, inks }: Layout, withNamedPages = true): number[] {
  const places: number[] = [];
  for (const box of boxes) {
    if (box.display === "inline" || box.isOutOfFlow) continue;
    const { breakBefore, breakAfter, page } = box.style;
    const isNamed = withNamedPages && page !== "auto" && page !== box.parent?.style.page;
    if (FORCED.test(breakBefore) || isNamed) places.push(box.order);
    if (FORCED.test(breakAfter) || isNamed) places.push(box.end + 1);
  }
  const [first, last] = [inks[0]?.order ?? 0, inks.at(-1)?.order ?? 0];
  return places.filter((place) => first < place && place <= last);
}

/** Gives, for any box, how many forced breaks come before the page that it is on. */
export function pageBreaks(layout: Layout): (box: Box) => number {
  const places = forcedBreaks(layout);
  const before = (order: number): number => places.filter((place) => place <= order).length;
  const count = (box: Box): number => {
    const placed = box.closest((each) => each.isOutOfFlow);
    if (!placed) return before(box.order);
    const [top, bottom] = [placed.specified("top") !== "auto", placed.specified("bottom") !== "auto"];
    if (!top && !bottom) return before(box.order);
    if (!placed.container) return 0;
    return top ? count(placed.container) : before(placed.container.end);
  };
  return count;
}
