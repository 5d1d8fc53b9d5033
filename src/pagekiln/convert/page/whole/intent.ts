/** Tells what an author hid on purpose from what was lost. */

import type { Box, Clip, Ink } from "./box.ts";
import { alphaOf, heightOf, isSideways, overlaps, pixels, type Rect, type Side, widthOf } from "./geometry.ts";
import { hasMeaning } from "./glyphs.ts";

/** Placed text of this many pixels is a watermark or an ornament, if it is also faint, turned or under the rest. */
const ORNAMENT_SIZE = 48;
/** Smaller text is a pattern, such as a ticket's microprint. */
const SMALLEST_READ = 5.5;
/** No box is placed further than this but to hide it. */
const OUT_OF_THE_WAY = 3000;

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
  const size = pixels(box.style.fontSize);
  if (!hasMeaning(ink) || !isDrawn(ink) || size < SMALLEST_READ) return false;
  const placed = box.closest((each) => each.isOutOfFlow);
  if (!placed) return true;
  const isPale = /^rgb\((?:(?:1[89]\d|2[0-4]\d|250)(?:, |\))){3}$/.test(box.style.color);
  const recedes = isPale || alphaOfText(box) <= 0.5 || box.isTurned || Number(placed.style.zIndex) < 0;
  return !(size >= ORNAMENT_SIZE && recedes) && placed.element.ariaHidden !== "true";
}

/** A clip of no size, or of one pixel. A box that is all padding, to show a picture, counts too. */
export function isShut({ area, box, isShape }: Clip): boolean {
  if (widthOf(area) <= 2 || heightOf(area) <= 2) return true;
  return !isShape && box.specified("height") === "0px" && !box.children.some((child) => child.isOutOfFlow);
}

/** Whether something other than the flow put a box where it is. */
function isMoved(box: Box, side: Side): boolean {
  const { style } = box;
  if (placedAnew.has(box.element)) return false;
  if (box.isTransformed) return true;
  if (box.isOutOfFlow) {
    // A row or a field that is placed at a length from the start has only run out of room.
    const start = box.specified(isSideways(side) ? "left" : "top");
    return side === "top" || side === "left" || !start.endsWith("px") || pixels(start) >= OUT_OF_THE_WAY;
  }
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
    if (isMoved(each, side) && !overlaps(each.inked, area)) return true;
    if (overlaps(each.inked, area) || each.display === "inline") return false;
    const frame = owner ? owner.padded : area;
    const track = owner && each.parent !== owner ? each.parent : null;
    const isOnTrack = track !== null && isMoved(track, "left") && !track.isOutOfFlow;
    if (isSideways(side)) return isOnTrack || widthOf(each.rect) >= widthOf(frame) - 2;
    return isOnTrack && Math.abs(heightOf(each.rect) - heightOf(frame)) <= 2;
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

/** Whether the clip ends this text with an ellipsis, with a fade, or after a set number of lines. */
export function isShortened(box: Box, clip: Clip, side: Side): boolean {
  if (clip.isShape) return false;
  const boxes = box.lineage(clip.box.parent);
  if (boxes.some(({ style }) => style.webkitLineClamp !== "none" || style.maskImage.includes("gradient"))) return true;
  const hasTable = boxes.some((each) => each !== clip.box && each.display.includes("table"));
  return isSideways(side) && boxes.some(({ style }) => style.textOverflow !== "clip") && !hasTable;
}
