/** Tells what an author hid on purpose from what was lost. */

import type { Box, Ink } from "./box.ts";
import type { Clip } from "./clips.ts";
import { alphaOf, heightOf, isSideways, overlaps, pixels, type Rect, type Side, widthOf } from "./geometry.ts";
import { hasMeaning } from "./glyphs.ts";

/** Placed text of this many pixels, or that is this faint, is a watermark or an ornament. */
const ORNAMENT_SIZE = 48;
const ORNAMENT_ALPHA = 0.5;

/** The boxes that were opened out. Where those stand is no longer the author's doing. */
export const placedAnew = new WeakSet<Element>();

function alphaOfText({ style, alpha }: Box): number {
  // Such text shows a background or an outline in place of its colour.
  if (style.backgroundClip.includes("text") || pixels(style.webkitTextStrokeWidth)) return alpha;
  return alpha * alphaOf(style.webkitTextFillColor);
}

/** Whether an ink leaves any mark on the paper. */
export function isDrawn({ box, text }: Ink): boolean {
  if (!box.isVisible) return false;
  return text ? alphaOfText(box) > 0.01 && pixels(box.style.fontSize) > 2 : box.hasSize;
}

/** Whether an ink is there to be read, so that the document is wrong without it. */
export function isToBeRead(ink: Ink): boolean {
  const { box } = ink;
  if (!hasMeaning(ink) || !isDrawn(ink)) return false;
  const placed = box.closest((each) => each.isOutOfFlow);
  if (!placed) return true;
  const isOrnament = pixels(box.style.fontSize) >= ORNAMENT_SIZE || alphaOfText(box) < ORNAMENT_ALPHA;
  return !isOrnament && placed.element.ariaHidden !== "true";
}

/** A clip of no size, or of one pixel. A box that is all padding, to show a picture, counts too. */
export function isShut({ area, box, isShape }: Clip): boolean {
  if (widthOf(area) <= 2 || heightOf(area) <= 2) return true;
  return !isShape && box.specified("height") === "0px" && !box.children.some((child) => child.isOutOfFlow);
}

/** Whether something other than the flow put a box where it is. */
function isMoved(box: Box): boolean {
  const { style } = box;
  if (placedAnew.has(box.element)) return false;
  if (box.isOutOfFlow || box.isTransformed) return true;
  if (box.position === "relative" && (pixels(style.left) || pixels(style.top))) return true;
  return [style.marginLeft, style.marginRight, style.marginTop].some((margin) => pixels(margin) <= -ORNAMENT_SIZE);
}

/**
 * Whether `rect`, which is in `box`, was put wholly outside `area`: a skip link, a closed drawer, or a slide that
 * waits its turn. `owner` is the box that cuts at `area`, or null for the paper.
 */
export function isPutAway(rect: Rect, box: Box, area: Rect, side: Side, owner: Box | null): boolean {
  if (overlaps(rect, area)) return false;
  const indent = box.style.textIndent;
  if (isSideways(side) && Math.abs(pixels(indent, 100)) >= 100) return true;
  return box.lineage(owner).some((each) => {
    if (each.display.startsWith("table-")) return false;
    if (isMoved(each) && !overlaps(each.inked, area)) return true;
    if (overlaps(each.inked, area) || each.display === "inline") return false;
    const isOnTrack = owner && each.parent && each.parent !== owner && isMoved(each.parent) && !each.parent.isOutOfFlow;
    return Boolean(isOnTrack) || (isSideways(side) && widthOf(each.rect) >= widthOf(owner ? owner.padded : area) - 2);
  });
}

/** Whether `rect`, which is in `box`, is in a drawer that is parked beside `area`. Scrolling there is an accident. */
export function isParked(rect: Rect, box: Box, area: Rect, owner: Box | null): boolean {
  const isDrawer = (each: Box): boolean => {
    if (!each.isOutOfFlow || overlaps(each.rect, area)) return false;
    const isFar = Math.max(each.rect.left - area.right, area.left - each.rect.right) >= 2 * widthOf(area);
    const [near, far] = each.style.direction === "rtl" ? ["right", "left"] : ["left", "right"];
    const isPushedOut = each.specified(near) === "auto" && pixels(each.specified(far)) < 0;
    return isFar || isPushedOut || (each.isTransformed && !each.isTurned && (!owner || each.container === owner));
  };
  return !overlaps(rect, area) && box.closest(isDrawer, owner) !== null;
}

/** Whether the clip ends this text with an ellipsis, or after a set number of lines. */
export function isShortened(box: Box, clip: Clip, side: Side): boolean {
  if (clip.isShape) return false;
  const boxes = box.lineage(clip.box.parent);
  if (boxes.some(({ style }) => style.webkitLineClamp !== "none")) return true;
  const hasTable = boxes.some((each) => each !== clip.box && each.display.includes("table"));
  return isSideways(side) && boxes.some(({ style }) => style.textOverflow !== "clip") && !hasTable;
}
