/** Frames. Each has its own document, which is made whole first, and is then given a box that shows all of it. */

import { cached } from "../cache.ts";
import type { Ink, Styled } from "./box.ts";
import { pixels, type Rect } from "./geometry.ts";
import { isDrawn } from "./intent.ts";
import { type Layout, readLayout } from "./layout.ts";
import { openOut } from "./opening.ts";
import { isHidden } from "./reach.ts";
import { type Declarations, force } from "./restyle.ts";

export type Size = [width: number, height: number];

/** How much wider and higher a frame's window must be to show its text and pictures. */
export function sizeLacking({ window }: Layout, shown: Map<Ink, Rect>): Size {
  const rects = [...shown].filter(([ink]) => isDrawn(ink) && !ink.box.repeated).map(([, rect]) => rect);
  const { scrollWidth, scrollHeight } = document.scrollingElement ?? document.documentElement;
  const lacking = (side: "right" | "bottom", scrolled: number): number => {
    const furthest = rects.reduce((most, rect) => Math.max(most, rect[side]), 0);
    return furthest > window[side] + 1 ? Math.ceil(Math.max(scrolled, furthest) - window[side]) : 0;
  };
  return [lacking("right", scrollWidth), lacking("bottom", scrollHeight)];
}

export function showsFrame(owner: Element): boolean {
  const layout = readLayout();
  const box = layout.boxes.find(({ element }) => element === owner);
  return Boolean(box?.isVisible && box.hasSize && !isHidden(layout, box));
}

let endStretch: (() => void) | undefined;

/** Makes a frame higher, until this is called with 0. */
export function stretchFrame(owner: HTMLElement, more: number): void {
  endStretch?.();
  endStretch = more ? force(owner, { "min-height": pixels(getComputedStyle(owner).height) + more }) : undefined;
  owner.getBoundingClientRect();
}

/** Makes a frame's window larger by this much. A wider one is shrunk to the width that it had. */
export function growFrame(owner: Element, [across, down]: Size): void {
  const now = readLayout();
  const box = now.boxes.find(({ element }) => element === owner);
  if (!box?.parent) return;
  const { style } = box;
  const [width, height] = [pixels(style.width), pixels(style.height)];
  // In print, `zoom` does not reach the document inside a frame.
  const before = Number(style.scale) || 1;
  const scale = (before * width) / (width + across);
  const unused = (side: number, share: number): number => side * (1 - share);
  const end = pixels(style.marginInlineEnd) + unused(width, before) - unused(width + across, scale);
  const below = pixels(style.marginBottom) + unused(height, before) - unused(height + down, scale);
  const shrunk: Declarations = {
    scale: String(scale),
    "transform-origin": style.direction === "rtl" ? "100% 0" : "0 0",
    "margin-inline-end": end,
    "margin-bottom": below,
  };
  // A frame that fills a box of a set shape is out of the flow, and that box has to give way.
  openOut([box.isOutOfFlow && !spacers.has(owner) ? box : box.parent], now);
  const size = { width: width + across, height: height + down, "max-width": "none", "max-height": "none" };
  force(box.element, { ...size, flex: "none", ...(scale < 1 ? shrunk : {}) });
  if ((height + down) * scale > now.window.bottom || spacers.has(owner)) startWhereItStands(box.element, scale);
}

const spacers = new WeakMap<Element, HTMLElement>();

/** Chromium moves a frame that is higher than a page to the next one, but not if it is placed over a spacer. */
function startWhereItStands(frame: Styled, scale: number): void {
  const spacer = cached(spacers, frame, () => {
    const made = document.createElement("pagekiln-spacer");
    made.slot = frame.slot;
    frame.after(made);
    return made;
  });
  const { offsetWidth, offsetHeight } = frame as HTMLElement;
  force(spacer, { display: "block", flex: "none", width: offsetWidth * scale, height: offsetHeight * scale });
  force(frame, { position: "absolute", inset: "auto" });
}
