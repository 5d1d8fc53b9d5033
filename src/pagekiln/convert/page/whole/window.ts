/** What depends on the height of a window, which paper does not have. */

import type { Box } from "./box.ts";
import { heightOf, isSideways, isWithin, pixels } from "./geometry.ts";
import type { Layout } from "./layout.ts";
import { forcedBreaks } from "./page-breaks.ts";
import { type Cut, isHidden } from "./reach.ts";
import { force } from "./restyle.ts";

/** Undoes what holds only for the part of a page that is in view, and tells whether there was any. */
export function showAllAtOnce({ boxes }: Layout): boolean {
  const stuck = boxes.filter((box) => box.position === "sticky" && box.style.bottom !== "auto");
  const skipped = boxes.filter((box) => box.contentVisibility === "auto");
  for (const { element } of stuck) force(element, { bottom: "auto" });
  for (const { element } of skipped) force(element, { "content-visibility": "visible", contain: "content" });
  return stuck.length + skipped.length > 0;
}

/** The boxes that are too low for their text, and that should be opened out if their height is the window's. */
export function tooLow(layout: Layout, cuts: Cut[]): Box[] {
  const found = new Set<Box>();
  for (const { ink, side, cutter } of cuts) {
    if (isSideways(side)) continue;
    const outgrown = ink.box.lineage(cutter).filter((box) => !isWithin(ink.rect, box.rect) && box.display !== "inline");
    for (const box of cutter ? [cutter, ...outgrown] : outgrown) if (!box.isRepeated || cutter) found.add(box);
  }
  const least = 0.4 * layout.window.bottom;
  for (const box of layout.boxes) {
    // What spills out of these two has nothing to run into.
    if (heightOf(box.inked) < least || !box.parent || box.element === document.body || box.isRepeated) continue;
    const { element, rect, style } = box;
    const spills = box.inked.bottom > rect.bottom + 2 && element.scrollHeight > element.clientHeight + 2;
    if (spills && style.overflowY === "visible" && heightOf(rect) >= least && !isHidden(layout, box)) found.add(box);
  }
  return [...found];
}

/** The fixed boxes whose text goes on below the page, such as a long menu. Repeating them would never show it. */
export function longerThanPage(layout: Layout, cuts: Cut[]): Box[] {
  const below = cuts.filter(({ side, cutter }) => side === "bottom" && !cutter);
  const fixed = below.flatMap(({ ink }) => ink.box.repeated ?? []);
  return fixed.filter((box) => box.rect.top < layout.window.bottom / 2);
}

/**
 * A wrapper as high as the window, with a margin or padding around it, spills onto a second page. This shortens such
 * wrappers if all then fits on one, and tells whether it did.
 */
export function fitOnOnePage(layout: Layout): boolean {
  const height = layout.window.bottom;
  const excess = (): number => (document.scrollingElement ?? layout.root.element).scrollHeight - height;
  if (excess() <= 0 || excess() > height / 4 || forcedBreaks(layout).length) return false;
  const inks = layout.inks.filter((ink) => !ink.box.repeated);
  const [first, last] = [inks[0], inks.at(-1)];
  const wrappers = layout.boxes.filter((box) => !first || !last || (box.holds(first) && box.holds(last)));
  const undo: (() => void)[] = [];
  for (const box of wrappers) {
    const held = ["height", "min-height"].filter((name) => {
      const value = box.specified(name);
      return value === "100%" || Math.abs(pixels(value) - height) <= 1;
    });
    const lack = Math.ceil(box.element.getBoundingClientRect().bottom + pixels(box.style.marginBottom) - height);
    if (!held.length || excess() <= 0 || (!box.parent && lack <= 0)) continue;
    const less = `calc(100vh - ${Math.ceil(height - pixels(box.style.height)) + Math.max(excess(), lack) + 1}px)`;
    undo.push(force(box.element, Object.fromEntries(held.map((name) => [name, less]))));
  }
  if (excess() <= 0) return true;
  for (const each of undo.toReversed()) each();
  return false;
}
