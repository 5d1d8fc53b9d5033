/** The opaque things on the page: backgrounds and pictures that would hide any text under them. */

import { cached } from "../cache.ts";
import type { Box, Ink } from "./box.ts";
import { clipped, clipsAround, clipsWithin } from "./clips.ts";
import { alphaOf, heightOf, isEmpty, overlaps, pixels, type Rect, widthOf } from "./geometry.ts";
import type { Layout } from "./layout.ts";
import { backgroundKey, type PaintKey, pseudoKey } from "./paint-order.ts";
import { Strips } from "./strips.ts";

export interface Cover {
  box: Box;
  rect: Rect;
  /** Whether it is the box's `::before` or `::after`. */
  isPseudo: boolean;
  key: () => PaintKey;
  /** Whether nothing shows through it at this point of `rect`. */
  hides: (x: number, y: number) => boolean;
}

/** Black text under anything more opaque than this is too faint to read. */
const OPAQUE = 0.9;
const COLOUR = /(?:rgba?|color|(?:ok)?l(?:ab|ch))\([^()]*\)/g;

/** With backgrounds turned off, Chromium paints them white, which covers just as well. */
function backgroundAlpha(style: CSSStyleDeclaration): number {
  const image = style.backgroundImage;
  let alpha = alphaOf(style.backgroundColor);
  if (image.includes("gradient(") && !image.includes("url(") && style.backgroundSize === "auto") {
    alpha = Math.max(alpha, Math.min(...(image.match(COLOUR) ?? []).map(alphaOf)));
  }
  const fills = (): boolean => /^(cover|100% 100%)$/.test(style.backgroundSize) || style.backgroundRepeat === "repeat";
  if (image !== "none" && /\.jpe?g["?]|data:image\/jpeg/i.test(image) && fills()) alpha = 1;
  return alpha && /^(border|padding)-box/.test(style.backgroundClip) ? alpha : 0;
}

/** Whether an effect may let what lies under a box show through. */
function isSeeThrough({ clipPath, maskImage, mixBlendMode, filter }: CSSStyleDeclaration): boolean {
  return clipPath !== "none" || maskImage !== "none" || mixBlendMode !== "normal" || /opacity|blur/.test(filter);
}

/** Where a point lies in a box, from 0 to 1 each way, or null if it misses the turned or rounded box. */
function placeIn(box: Box, x: number, y: number): [number, number] | null {
  const { rect, turn, element, style } = box;
  if (!(element instanceof HTMLElement)) return null;
  const zoom = element.currentCSSZoom;
  const offset = { x: x - (rect.left + rect.right) / 2, y: y - (rect.top + rect.bottom) / 2, w: 0 };
  const local = turn.inverse().transformPoint(offset);
  const [width, height] = [element.offsetWidth, element.offsetHeight];
  const [toSide, toEnd] = [width / 2 - Math.abs(local.x) / zoom, height / 2 - Math.abs(local.y) / zoom];
  const radius = Math.min(pixels(style.borderTopLeftRadius, width), width / 2, height / 2);
  const missesCorner = toSide < radius && toEnd < radius && Math.hypot(radius - toSide, radius - toEnd) > radius;
  if (!(toSide >= 0 && toEnd >= 0) || missesCorner) return null;
  return [0.5 + local.x / zoom / width, 0.5 + local.y / zoom / height];
}

const SAMPLES = 48;
const sampled = new WeakMap<Element, (across: number, down: number) => number>();

/** The alpha of a picture at each place. Stamps and signatures are mostly clear. */
function alphaSampler(picture: HTMLImageElement | HTMLCanvasElement): (across: number, down: number) => number {
  try {
    const pen = new OffscreenCanvas(SAMPLES, SAMPLES).getContext("2d") as OffscreenCanvasRenderingContext2D;
    pen.drawImage(picture, 0, 0, SAMPLES, SAMPLES);
    const { data } = pen.getImageData(0, 0, SAMPLES, SAMPLES);
    const cell = (share: number): number => Math.min(Math.floor(share * SAMPLES), SAMPLES - 1);
    return (across, down) => (data[4 * (cell(down) * SAMPLES + cell(across)) + 3] ?? 0) / 255;
  } catch {
    // Another origin's pixels cannot be read, but a JPEG has no clear ones.
    const alpha = Number(picture instanceof HTMLImageElement && /\.jpe?g($|\?)/i.test(picture.currentSrc));
    return () => alpha;
  }
}

function coverOf(box: Box): Cover | null {
  const { element, style } = box;
  const isBitmap = element instanceof HTMLImageElement || element instanceof HTMLCanvasElement;
  const ground = backgroundAlpha(style);
  // The background of a line's words may touch the next line, as a tight line height does.
  if (!isBitmap && (ground < OPAQUE || box.display === "inline")) return null;
  const hides = (x: number, y: number): boolean => {
    const place = box.isVisible && !box.closest((each) => isSeeThrough(each.style)) && placeIn(box, x, y);
    if (!place) return false;
    const fills = isBitmap && /fill|cover/.test(style.objectFit);
    const drawn = fills ? cached(sampled, element, () => alphaSampler(element))(...place) : 0;
    return Math.max(ground, drawn) * box.alpha >= OPAQUE;
  };
  return { box, rect: clipped(box.rect, clipsAround(box)), isPseudo: false, key: () => backgroundKey(box), hides };
}

/** Chromium gives no rectangle for a pseudo-element, but that of a plainly placed one follows from its style. */
function pseudoCoverOf(box: Box, pseudo: "::before" | "::after"): Cover | null {
  const style = getComputedStyle(box.element, pseudo);
  if (style.content === "none" || style.position !== "absolute" || style.display === "none") return null;
  const alpha = backgroundAlpha(style) * Number(style.opacity) * box.alpha;
  const isPlain = [style.transform, style.translate, style.rotate, style.scale].every((each) => each === "none");
  if (alpha < OPAQUE || !isPlain || box.isTurned || style.visibility !== "visible" || isSeeThrough(style)) return null;
  const { padded, scale } = box;
  const left = padded.left + (pixels(style.left) + pixels(style.marginLeft)) * scale;
  const top = padded.top + (pixels(style.top) + pixels(style.marginTop)) * scale;
  const rect = { left, top, right: left + pixels(style.width) * scale, bottom: top + pixels(style.height) * scale };
  if (pixels(style.borderTopLeftRadius, widthOf(rect)) > heightOf(rect) / 4) return null;
  const key = (): PaintKey => pseudoKey(box, style.zIndex, pseudo === "::after");
  return { box, rect: clipped(rect, clipsWithin(box)), isPseudo: true, key, hides: () => true };
}

/** Whether all in a box is laid out in the plain flow, and so none of it is painted over the rest. */
const isFlat = (box: Box): boolean =>
  box.children.every(
    (each) => each.position === "static" && /^(table|inline$|block)/.test(each.display) && isFlat(each),
  );

/** Whether a table's cells can cover nothing. Most can not, and they are most of a document. */
function standsAlone(table: Box, near: Strips<Ink>): boolean {
  const isIntruder = (ink: Ink): boolean => !table.holds(ink) && overlaps(ink.rect, table.rect);
  return !table.repeated && isFlat(table) && !near.around(table.rect).values().some(isIntruder);
}

export function findCovers(layout: Layout): Cover[] {
  const covers: (Cover | null)[] = [];
  const near = new Strips(layout.inks, layout.root.inked.bottom);
  const visit = (box: Box): void => {
    // These two give their backgrounds to the paper.
    if (box.parent && box.element !== document.body) covers.push(coverOf(box));
    if (box.position !== "static" && box.display !== "inline") {
      covers.push(pseudoCoverOf(box, "::before"), pseudoCoverOf(box, "::after"));
    }
    if (box.display !== "table" || !standsAlone(box, near)) box.children.forEach(visit);
  };
  visit(layout.root);
  return covers.filter((cover): cover is Cover => cover !== null && !isEmpty(cover.rect));
}
