/**
 * Fixed boxes, which Chromium prints on every page, over whatever stands there. Only the PDF shows whether any text
 * does. So a link is laid over each, and `whole/reading.py` reads the text under those links.
 */

import type { Box, Ink } from "./box.ts";
import { clipped, clipsAround } from "./clips.ts";
import type { Cover } from "./covers.ts";
import {
  alphaOf,
  heightOf,
  intersection,
  isEmpty,
  isWithin,
  NOWHERE,
  overlaps,
  pixels,
  type Rect,
  union,
  widthOf,
} from "./geometry.ts";
import { isDrawn, isToBeRead } from "./intent.ts";
import { inksIn, type Layout, readLayout } from "./layout.ts";
import { nameOf } from "./naming.ts";
import { openOut } from "./opening.ts";
import { backgroundKey, inkKey, isLater } from "./paint-order.ts";
import { paperFor } from "./reach.ts";
import { force } from "./restyle.ts";

/** A part of a fixed box under which text cannot be read. `whole/proof.py` has the same type. */
export interface Bar {
  name: string;
  /** The edge at which it can be given room, and how much it needs there. */
  edge: "top" | "bottom" | null;
  room: number;
  /** If not, it is text or a drawing, through which some may show. */
  isOpaque: boolean;
  /** All the text that fixed boxes themselves may draw there. */
  letters: string;
}

export interface PlacedBar extends Bar {
  rect: Rect;
}

/** How far into the page a bar may reach, as a share of its height. */
const MOST_ROOM = 0.4;
const MOST_BARS = 40;

export function edgeOf(rect: Rect, { window }: Layout): Bar["edge"] {
  if (rect.bottom <= MOST_ROOM * window.bottom) return "top";
  return rect.top >= (1 - MOST_ROOM) * window.bottom ? "bottom" : null;
}

function isArtwork(box: Box): boolean {
  const { style, element } = box;
  const isShaped =
    style.clipPath !== "none" && (alphaOf(style.backgroundColor) > 0.9 || style.backgroundImage !== "none");
  const isDrawing = element.matches("svg, img") || style.backgroundImage.includes("url(");
  return (isShaped || isDrawing) && box.isVisible && box.alpha > 0.9 && !box.isTurned && box.hasSize;
}

function lettersIn(fixed: Box, layout: Layout): string {
  const generated = layout.boxes
    .filter((box) => fixed.holds(box))
    .flatMap(({ element }) =>
      ["::before", "::after"].map((pseudo) => getComputedStyle(element, pseudo).content.replace(/^(none|normal)$/, "")),
    );
  const shown = inksIn(layout, fixed).map(({ text, box: { element } }) => {
    const field = element as Partial<HTMLInputElement>;
    return text ? text.data : `${element.textContent}${field.value ?? ""}${field.placeholder ?? ""}`;
  });
  return [...shown, ...generated].join("");
}

export function findBars(
  layout: Layout,
  shown: Map<Ink, Rect>,
  covers: Cover[],
  drawnApart: Set<Element>,
): PlacedBar[] {
  const repeated = layout.boxes.filter((box) => box.isRepeated);
  if (!repeated.length) return [];
  const flow = [...shown.keys()].filter((ink) => ink.text && !ink.box.repeated);
  const sample = flow.filter((_, index) => index % Math.ceil(flow.length / 50) === 0).map(inkKey);
  const isOverFlow = (cover: Pick<Cover, "key">): boolean =>
    sample.filter((key) => isLater(cover.key(), key)).length > sample.length / 2;

  const parts: { box: Box; rect: Rect; isOpaque: boolean }[] = [];
  const isNew = (rect: Rect): boolean =>
    !isEmpty(rect) && !parts.some((part) => part.isOpaque && isWithin(rect, part.rect));
  for (const cover of covers.filter(({ box }) => box.repeated && !box.isTurned)) {
    const rect = intersection(cover.rect, paperFor(layout, cover.box));
    const isSolid = (): boolean => cover.hides((rect.left + rect.right) / 2, (rect.top + rect.bottom) / 2);
    if (Math.min(widthOf(rect), heightOf(rect)) > 8 && isNew(rect) && isSolid() && isOverFlow(cover)) {
      parts.push({ box: cover.box, rect, isOpaque: true });
    }
  }
  // How much a drawing or a shaped ground hides cannot be told, so it gets room, and is never at fault.
  for (const box of layout.boxes.filter((each) => each.repeated && isArtwork(each))) {
    const rect = intersection(clipped(box.rect, clipsAround(box)), paperFor(layout, box));
    if (edgeOf(rect, layout) && isNew(rect) && isOverFlow({ key: () => backgroundKey(box) }))
      parts.push({ box, rect, isOpaque: false });
  }
  for (const box of repeated) {
    const texts = inksIn(layout, box)
      .filter((ink) => isToBeRead(ink) && !ink.box.isTurned)
      .flatMap((ink) => shown.get(ink) ?? []);
    // The first and last lines of a menu down the side of the page are no header and footer.
    if (texts.some((rect) => !edgeOf(rect, layout))) continue;
    for (const edge of ["top", "bottom"]) {
      const rect = texts.filter((each) => edgeOf(each, layout) === edge && isNew(each)).reduce(union, NOWHERE);
      if (!isEmpty(rect)) parts.push({ box, rect, isOpaque: false });
    }
  }

  const printed = repeated.filter(({ element }) => !drawnApart.has(element));
  const letters = new Map(printed.map((box) => [box, lettersIn(box, layout)]));
  return (flow.length ? parts.slice(0, MOST_BARS) : []).map(({ box, rect, isOpaque }) => {
    const edge = edgeOf(rect, layout);
    const near = printed.filter((each) => overlaps(union(each.rect, each.inked), rect));
    const room = edge === "top" ? rect.bottom : layout.window.bottom - rect.top;
    return { name: nameOf(box), edge, room, isOpaque, letters: near.map((each) => letters.get(each)).join(""), rect };
  });
}

/** Lays a link over each bar. Each side keeps its distance from the nearer edge, on a page of any size. */
export function layProbes(bars: PlacedBar[], { window }: Layout): Element[] {
  return bars.map(({ rect }, index) => {
    const from = (start: number, whole: number): string =>
      start < whole / 2 ? `${start}px` : `calc(100% - ${whole - start}px)`;
    const probe = Object.assign(document.createElement("a"), { href: `pagekiln:bar/${index}` });
    force(probe, {
      all: "initial",
      position: "fixed",
      left: from(rect.left, innerWidth),
      top: from(rect.top, window.bottom),
      right: from(innerWidth - rect.right, innerWidth),
      bottom: from(window.bottom - rect.bottom, window.bottom),
    });
    return document.documentElement.appendChild(probe);
  });
}

/** Padding that is repeated on every page, on top of what the box has. */
function pad({ element, style }: Box, top: number, bottom: number): void {
  force(element, {
    "box-decoration-break": "clone",
    "padding-top": pixels(style.paddingTop) + top,
    "padding-bottom": pixels(style.paddingBottom) + bottom,
  });
}

/** Keeps the flow out of this much of the top and bottom of every page. */
export function giveRoom(top: number, bottom: number): void {
  const before = readLayout();
  // Padding is repeated only for as long as its box lasts, and a placed box does not keep to that of another.
  const isLong = (box: Box): boolean => heightOf(box.inked) > before.window.bottom / 2 && !box.repeated;
  const spills = (box: Box): boolean => box.inked.bottom > box.rect.bottom + 2 && box.style.overflowY === "visible";
  const loose = before.boxes.filter(
    (box) => isLong(box) && (box.isOutOfFlow || (spills(box) && box.specified("height") !== "auto")),
  );
  openOut([before.root, ...loose], before);

  // A box that is only drawn lower hangs over the end of each page, and onto the top of the next.
  for (const { element, style } of before.boxes.filter((box) => isLong(box) && box.position === "relative")) {
    const [offset, margin, end] = [style.top, style.marginTop, style.marginBottom].map((each) => pixels(each)) as [
      number,
      number,
      number,
    ];
    if (offset) force(element, { top: 0, "margin-top": margin + offset, "margin-bottom": end - offset });
  }

  const { root, inks, boxes } = readLayout();
  const flow = inks.filter((ink) => isDrawn(ink) && ink.rect.bottom > 0 && !ink.box.repeated);
  const inked = flow.map(({ rect }) => rect).reduce(union, NOWHERE);
  // The room that the author has left before the first page's text and after the last one's counts.
  const above = Math.max(inked.top, 0);
  const below = Math.max(root.rect.bottom - inked.bottom, 0);
  const body = root.children.find((box) => box.element === document.body);
  const wanted = body && body.rect.top + Math.max(top - above, 0);
  for (const box of boxes.filter((each) => each.position === "absolute" && isLong(each))) {
    const gap = Math.min(Math.max(box.inked.top, 0), top);
    force(box.element, { "margin-top": pixels(box.style.marginTop) - gap, "background-clip": "content-box" });
    pad(box, top, bottom);
  }
  pad(root, top, bottom);
  force(root.element, { "min-height": 0 });
  if (!body || wanted === undefined) return;
  force(body.element, { "margin-bottom": pixels(body.style.marginBottom) - Math.min(below, bottom) });
  // The body's margin may be merged with that of its first child, so one step can fall short.
  for (let step = 0; step < 2; step++) {
    force(body.element, {
      "margin-top": pixels(body.style.marginTop) + wanted - body.element.getBoundingClientRect().top,
    });
  }
}
