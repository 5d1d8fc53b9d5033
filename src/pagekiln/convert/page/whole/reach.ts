/** Follows each text and picture outwards through its clips, to find what keeps it from the paper. */

import { cached } from "../cache.ts";
import type { Box, Clip, Ink } from "./box.ts";
import { clipsAround, clipsWithin, lendsOverflowToWindow } from "./clips.ts";
import {
  EVERYWHERE,
  intersection,
  isEmpty,
  isSideways,
  isWithin,
  type Rect,
  type Side,
  sidesPast,
} from "./geometry.ts";
import { firstLostGlyph } from "./glyphs.ts";
import { isDrawn, isParked, isPutAway, isShortened, isShut, isToBeRead } from "./intent.ts";
import type { Layout } from "./layout.ts";

/** Text that an edge cuts off, from `offset` on. Without a `cutter`, that edge is the paper's. */
export interface Cut {
  ink: Ink;
  offset: number;
  side: Side;
  cutter: Box | null;
}

export interface Reach {
  /** The boxes that a reader could scroll down in, and sideways, with what lies out of sight in each. */
  tall: Map<Box, Ink[]>;
  wide: Map<Box, Ink[]>;
  /** What passes the far side of the paper, and is to be shrunk onto it. */
  beyond: Map<Ink, Rect>;
  cuts: Cut[];
  /** Each ink that is not hidden, with the part of it that shows. */
  shown: Map<Ink, Rect>;
}

/** The paper goes on downwards, except for a fixed box. What passes its far side is shrunk to fit. */
export function paperFor(layout: Layout, box: Box): Rect {
  if (box.repeated) return { ...layout.window, right: innerWidth };
  return layout.isVertical ? EVERYWHERE : { ...layout.window, bottom: Infinity };
}

/** Whether the author has hidden a box, in any way other than by `display`. */
export function isHidden(layout: Layout, box: Box): boolean {
  if (box.alpha <= 0.01) return true;
  const edges = clipsAround(box);
  if (edges.some(isShut)) return true;
  const paper = { area: paperFor(layout, box), box: null, scrolls: [] as Side[] };
  for (const { area, box: owner, scrolls } of [...edges, paper]) {
    const [side] = sidesPast(box.rect, area);
    if (side && scrolls.includes(side)) return false;
    if (side && isPutAway(box.rect, box, area, side, owner)) return true;
  }
  return false;
}

export function findReach(layout: Layout): Reach {
  const reach: Reach = { tall: new Map(), wide: new Map(), beyond: new Map(), cuts: [], shown: new Map() };
  const farSide = layout.isRightToLeft ? "left" : "right";
  const windowClips = [layout.root, ...layout.root.children].some(
    (box) => lendsOverflowToWindow(box) && /hidden|clip/.test(box.style.overflowX),
  );
  const scrollers = new Set<Box>();
  const hidden = new Map<Box, boolean>();
  const isInSight = (box: Box | null): boolean => !box || !cached(hidden, box, () => isHidden(layout, box));

  /** Gives what shows of `rect` inside `area`, or null if the text is cut there. */
  function pass(ink: Ink, rect: Rect, area: Rect, side: Side, clip: Clip | null): Rect | null {
    const cutter = clip?.box ?? null;
    const isMeant = (clip && isShortened(ink.box, clip, side)) || isPutAway(rect, ink.box, area, side, cutter);
    if (!isMeant && isToBeRead(ink) && isInSight(cutter)) {
      const mayBeLost = (piece: Rect): boolean => !isWithin(intersection(piece, rect), area);
      const lost = firstLostGlyph(ink, mayBeLost, (core) => isWithin(core, rect) && !isWithin(core, area));
      if (lost) {
        reach.cuts.push({ ink, offset: lost.offset, side: sidesPast(lost.core, area)[0] ?? side, cutter });
        return null;
      }
    }
    return intersection(rect, area);
  }

  function scrollTo(ink: Ink, box: Box, sides: Side[]): void {
    if (!isInSight(box)) return;
    if (sides.some(isSideways)) cached(reach.wide, box, () => []).push(ink);
    if (!sides.every(isSideways)) cached(reach.tall, box, () => []).push(ink);
  }

  function follow(ink: Ink): Rect | null {
    let rect: Rect | null = ink.rect;
    const clips = ink.text ? clipsWithin(ink.box) : clipsAround(ink.box);
    for (const clip of clips) {
      if (clip.scrolls.includes("bottom")) scrollers.add(clip.box);
      const sides = sidesPast(rect, clip.area);
      if (!sides[0]) continue;
      if (!isDrawn(ink) || clips.some(isShut)) return null;
      const scrolled = sides.filter((side) => clip.scrolls.includes(side) && isScrollable(clip.box, side));
      if (isSideways(sides[0]) && scrolled.length && isParked(rect, ink.box, clip.area, clip.box)) return null;
      if (scrolled.length) {
        scrollTo(ink, clip.box, scrolled);
        return null;
      }
      rect = pass(ink, rect, clip.area, sides[0], clip);
      if (!rect || isEmpty(rect)) return null;
    }
    return isWithin(rect, layout.window) ? rect : ontoPaper(ink, rect);
  }

  function ontoPaper(ink: Ink, rect: Rect): Rect | null {
    const paper = paperFor(layout, ink.box);
    const sides = sidesPast(rect, paper);
    if (!sides[0]) return rect;
    if (!isDrawn(ink)) return null;
    // A fixed box is laid out for the page as it is once shrunk.
    const isFitted =
      sides.includes(farSide) && (!ink.box.repeated || (!layout.isRightToLeft && rect.right <= layout.root.rect.right));
    if (isFitted && !ink.box.repeated) {
      const isOrnament =
        !isToBeRead(ink) &&
        ink.box.closest((box) => box.isOutOfFlow) &&
        (ink.text || ink.box.element.matches("img, svg"));
      const isHiddenThere = windowClips
        ? isPutAway(rect, ink.box, paper, farSide, null) || !isToBeRead(ink)
        : isParked(rect, ink.box, paper, null);
      if (isOrnament || isHiddenThere) return intersection(rect, paper);
      reach.beyond.set(ink, rect);
    }
    const area = isFitted ? { ...paper, [farSide]: EVERYWHERE[farSide] } : paper;
    const [side] = sidesPast(rect, area);
    return side ? pass(ink, rect, area, side, null) : rect;
  }

  for (const ink of layout.inks) {
    const rect = follow(ink);
    if (rect && !isEmpty(rect)) reach.shown.set(ink, rect);
  }
  // A list may draw only the rows in view, and leave the rest of its length empty.
  for (const box of scrollers) {
    const { scrollHeight, clientHeight } = box.element;
    if (scrollHeight > 2 * clientHeight && clientHeight > 2 && box.isVisible && isInSight(box))
      cached(reach.tall, box, () => []);
  }
  return reach;
}

/** The rectangle of a line of text may stand out of its box without giving a reader anything to scroll to. */
function isScrollable({ element }: Box, side: Side): boolean {
  return isSideways(side) ? element.scrollWidth > element.clientWidth : element.scrollHeight > element.clientHeight;
}

/** What is still out of sight in scroll boxes, as text that they cut off. */
export function unscrolled({ tall, wide }: Reach): Cut[] {
  const cutsIn = (boxes: Map<Box, Ink[]>, side: Side): Cut[] =>
    [...boxes].flatMap(([cutter, inks]) => {
      const area = cutter.padded;
      const isOutside = (rect: Rect): boolean => !isWithin(rect, area);
      for (const ink of inks.filter(isToBeRead)) {
        const lost = firstLostGlyph(ink, isOutside, isOutside);
        if (lost) return [{ ink, offset: lost.offset, side, cutter }];
      }
      return [];
    });
  return [...cutsIn(tall, "bottom"), ...cutsIn(wide, "right")];
}
