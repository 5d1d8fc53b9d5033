/** Which of two things Chromium paints later, after appendix E of CSS 2. */

import { cached } from "../cache.ts";
import type { Box, Ink } from "./box.ts";
import { isPicture } from "./layout.ts";

/** Pairs of a level and a place in the document, from the root inwards. What sorts later is painted later. */
export type PaintKey = number[];

// These come after every negative `z-index`, and before 0.
const [BLOCKS, FLOATS, INLINES] = [-0.75, -0.5, -0.25];

const contexts = new WeakMap<Box, boolean>();
const groups = new WeakMap<Box, PaintKey>();

function zIndexOf(box: Box): number | null {
  if (box.element.matches(":modal, :popover-open")) return Infinity;
  const { zIndex } = box.style;
  return zIndex !== "auto" && (box.position !== "static" || box.isItem) ? Number(zIndex) : null;
}

function isStackingContext(box: Box): boolean {
  return cached(contexts, box, ({ style, position }) => {
    if (!box.parent || zIndexOf(box) !== null || position === "fixed" || position === "sticky") return true;
    const effects = [style.clipPath, style.maskImage];
    return (
      box.holdsFixed ||
      style.opacity !== "1" ||
      style.isolation === "isolate" ||
      style.mixBlendMode !== "normal" ||
      effects.some((effect) => effect !== "none")
    );
  });
}

/** The key of the nearest box, this one included, that is painted in one piece. */
function groupOf(box: Box): PaintKey {
  return cached(groups, box, ({ parent, order }) => {
    if (!parent) return [];
    if (box.position !== "static" || isStackingContext(box)) {
      return [...groupOf(parent.closest(isStackingContext) ?? parent), zIndexOf(box) ?? 0, order];
    }
    if (box.isItem || box.display.startsWith("inline-")) return [...groupOf(parent), INLINES, order];
    return box.style.float === "none" ? groupOf(parent) : [...groupOf(parent), FLOATS, order];
  });
}

export const inkKey = (ink: Ink): PaintKey => [...groupOf(ink.box), INLINES, ink.order];

export function backgroundKey(box: Box): PaintKey {
  const group = groupOf(box);
  if (isPicture(box)) return [...group, INLINES, box.order];
  return !box.parent || group !== groupOf(box.parent) ? [...group, -Infinity] : [...group, BLOCKS, box.order];
}

/** The key of a `::before` or `::after` that is placed absolutely. */
export function pseudoKey(host: Box, zIndex: string, isAfter: boolean): PaintKey {
  const context = groupOf(host.closest(isStackingContext) ?? host);
  return [...context, Number(zIndex) || 0, (isAfter ? host.end : host.order) + 0.5];
}

export function isLater(a: PaintKey, b: PaintKey): boolean {
  const index = a.findIndex((value, at) => value !== b[at]);
  return index >= 0 && (a[index] as number) > (b[index] ?? -Infinity);
}
