/** A page break makes content longer than it is in the window. In a box that clips and cannot grow, its end is lost. */

import type { Box } from "./box.ts";
import { clipsWithin } from "./clips.ts";
import { heightOf } from "./geometry.ts";
import { isShut } from "./intent.ts";
import { inksIn, type Layout } from "./layout.ts";
import { forcedBreaks } from "./page-breaks.ts";
import { force } from "./restyle.ts";

/** No page breaks inside less than two lines. */
const TWO_LINES = 24;

const hasSetHeight = (box: Box): boolean => box.specified("height") !== "auto" || box.style.maxHeight !== "none";

/** Whether a flex or grid box around it sets its height. */
function isHeldByParent({ isItem, parent }: Box): boolean {
  return isItem && parent !== null && (hasSetHeight(parent) || parent.specified("grid-template-rows") !== "none");
}

function letOverflow({ element, display, isItem }: Box): void {
  force(element, {
    overflow: "clip visible",
    ...(display === "block" ? { display: "flow-root" } : {}),
    ...(isItem ? { "min-width": 0, "min-height": 0 } : {}),
  });
}

/** Tells whether there is any such box that a page may break in. */
export function guardAgainstPageBreaks(layout: Layout): boolean {
  const pageHeight = layout.window.bottom;
  let breaks: number[] | undefined;
  const growing: Box[] = [];
  const stiff: Box[] = [];
  for (const box of layout.boxes) {
    const [clip] = heightOf(box.inked) > TWO_LINES ? clipsWithin(box) : [];
    if (clip?.box !== box || clip.isShape || clip.area.bottom === Infinity || isShut(clip)) continue;
    const last = inksIn(layout, box).findLast((ink) => ink.text);
    if (!last || box.closest((each) => each.isRepeated || each.display.startsWith("inline-"))) continue;
    const inner = last.box.lineage(box).filter((each) => !/^(inline|table)/.test(each.display));
    const isStiff = isHeldByParent(box) || inner.some((each) => each.isOutOfFlow || hasSetHeight(each));
    if (!isStiff && !hasSetHeight(box)) continue;
    // A header or a footer may yet take part of the page.
    if (box.rect.bottom < 0.6 * pageHeight) {
      breaks ??= forcedBreaks(layout);
      if (!breaks.length) continue;
    }
    (isStiff ? stiff : growing).push(box);
  }

  const crops = new Set(
    [...growing, ...stiff].filter(({ element }) => element.scrollHeight > element.clientHeight + 1),
  );
  const undo = growing.map(({ element }) => force(element, { "min-height": "max-content" }));
  const changed = growing.map(
    ({ element, rect }) => Math.abs(element.getBoundingClientRect().height - heightOf(rect)) > 0.1,
  );
  for (const [index, box] of growing.entries()) {
    if (!changed[index]) continue;
    undo[index]?.();
    stiff.push(box);
  }
  for (const box of stiff) {
    if (heightOf(box.rect) <= pageHeight / 2) force(box.element, { "break-inside": "avoid" });
    else if (!crops.has(box)) letOverflow(box);
  }
  return growing.length + stiff.length > 0;
}
