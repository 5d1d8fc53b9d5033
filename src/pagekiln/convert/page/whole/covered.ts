/** Finds text that lies under something opaque. */

import type { Box, Ink } from "./box.ts";
import type { Cover } from "./covers.ts";
import { isSame, isWithin, overlaps, type Rect } from "./geometry.ts";
import { firstLostGlyph, hasMeaning } from "./glyphs.ts";
import { isToBeRead } from "./intent.ts";
import { isPicture, type Layout } from "./layout.ts";
import { pageBreaks } from "./page-breaks.ts";
import { inkKey, isLater } from "./paint-order.ts";
import { Strips } from "./strips.ts";

export interface Covered {
  ink: Ink;
  offset: number;
  cover: Cover;
}

/** Slides in a stack, the faces of a card, or a portrait over the initials that stand in for it. */
function isReplacedBy(ink: Ink, { box, isPseudo }: Cover): boolean {
  const twin = !isPseudo && ink.box.closest((each) => isSame(each.rect, box.rect) || isSame(each.padded, box.rect));
  if (!twin) return false;
  const isLayer = (each: Box): boolean =>
    !each.holds(box) &&
    (each.isOutOfFlow || each.isItem) &&
    box.closest((top) => top.parent === each.parent && isSame(top.rect, each.rect)) !== null;
  return isPicture(box) || ink.box.closest((each) => isLayer(each) && isSame(each.rect, box.rect)) !== null;
}

export function findCovered(
  layout: Layout,
  shown: Map<Ink, Rect>,
  covers: Cover[],
  isExempt: (ink: Ink, cover: Cover) => boolean,
): Covered[] {
  const near = new Strips(covers, layout.root.inked.bottom);
  let breaksBefore: ((box: Box) => number) | undefined;

  function coverUp(ink: Ink, rect: Rect, cover: Cover): Covered | null {
    if (!overlaps(rect, cover.rect)) return null;
    // The usual case, and much quicker to tell than the order of painting.
    const isGround = !cover.isPseudo && cover.box.holds(ink);
    if (
      isGround &&
      !ink.box.closest((each) => each.position !== "static" && Number(each.style.zIndex) < 0, cover.box)
    ) {
      return null;
    }
    if (!isLater(cover.key(), inkKey(ink)) || !isToBeRead(ink) || isReplacedBy(ink, cover) || isExempt(ink, cover))
      return null;
    breaksBefore ??= pageBreaks(layout);
    if (breaksBefore(ink.box) !== breaksBefore(cover.box)) return null;
    const isUnder = (core: Rect): boolean =>
      isWithin(core, rect) &&
      isWithin(core, cover.rect) &&
      cover.hides(core.left, core.top) &&
      cover.hides(core.right, core.bottom);
    const lost = firstLostGlyph(ink, (piece) => overlaps(piece, cover.rect), isUnder);
    return lost && { ink, offset: lost.offset, cover };
  }

  const found: Covered[] = [];
  for (const [ink, rect] of shown) {
    if (!ink.text && !hasMeaning(ink)) continue;
    for (const cover of near.around(rect)) {
      const covered = coverUp(ink, rect, cover);
      if (!covered) continue;
      found.push(covered);
      break;
    }
  }
  return found;
}
