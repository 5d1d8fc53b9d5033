/** Content that is wider than the paper. Chromium shrinks the page for it, and lays it out again at the new width. */

import { cached } from "../cache.ts";
import type { Box } from "./box.ts";
import { clipped, clipsAround } from "./clips.ts";
import { isSideways, pixels, type Rect } from "./geometry.ts";
import { type Layout, pageWidth, readLayout } from "./layout.ts";
import { type Cut, findReach, type Reach } from "./reach.ts";
import { force } from "./restyle.ts";

/** The width between the margins of each named page, as a share of the usual one. */
export type Shares = Record<string, number>;

const isUneven = (shares: Shares): boolean => Object.values(shares).some((share) => share !== 1);

/** How far from the page's starting edge its content reaches, and what reaches furthest. */
function furthestIn(layout: Layout, { shown, beyond }: Reach, shares: Shares): [number, Box | null] {
  const width = layout.window.right;
  const shareOf = (box: Box): number =>
    shares[box.closest(({ style }) => Object.hasOwn(shares, style.page))?.style.page ?? ""] ?? 1;
  const endOf = (rect: Rect): number => (layout.isRightToLeft ? width - rect.left : rect.right);
  let furthest: [number, Box | null] = [0, null];
  // On a narrower page, what fits the window may be too wide.
  for (const [{ box }, rect] of isUneven(shares) ? shown : beyond) {
    if (box.repeated) continue;
    const table = box.closest((each) => each.display === "table");
    const frame = table && clipped(table.rect, clipsAround(table));
    const end = Math.max(endOf(rect), frame ? endOf(frame) : 0) / (isUneven(shares) ? shareOf(box) : 1);
    if (end > furthest[0]) furthest = [end, table ?? box];
  }
  return furthest;
}

function holdRoot(wider = 0): void {
  const root = document.documentElement;
  force(root, { width: pixels(getComputedStyle(root).width) + wider, "min-width": 0, "max-width": "none" });
}

/**
 * How wide the page will be once it is shrunk. Gives null if the content's width follows the page's, so that it would
 * run off that page too.
 */
function widthOnPaper(furthest: number, shares: Shares): number | null {
  // Chromium measures boxes, which reach a little further than their text.
  const { scrollWidth } = document.scrollingElement ?? document.documentElement;
  const width = Math.min(Math.max(scrollWidth, furthest), furthest + 50);
  const undo = force(document.documentElement, { "min-width": width * Math.min(...Object.values(shares)) });
  const wider = readLayout();
  const [furthestThen] = furthestIn(wider, findReach(wider), shares);
  undo();
  return furthestThen <= width + 1 ? width : null;
}

/** Holds the document to the width that it will have on paper, so that the window shows the same layout. */
export function widenAsOnPaper(layout: Layout, reach: Reach, shares: Shares): void {
  const [furthest] = furthestIn(layout, reach, shares);
  if (furthest <= pageWidth() + 1 || isUneven(shares)) return;
  holdRoot((widthOnPaper(furthest, shares) ?? pageWidth()) - pageWidth());
}

/** How wide the content is, what is widest, and whether the root had to be held to its width to make that true. */
export function measureWidth(shares: Shares): [width: number, culprit: string, isHeld: boolean] {
  const layout = readLayout();
  if (layout.isVertical) return [layout.window.right + 2, "", false];
  const reach = findReach(layout);
  const [width, box] = furthestIn(layout, reach, shares);
  const follows = width > pageWidth() + 1 && widthOnPaper(width, shares) === null;
  if (follows) holdRoot();
  const { localName, id, textContent } = (box ?? layout.root).element;
  return [width, `<${localName}${id && ` id="${id}"`}>${textContent.trim().slice(0, 40)}`, follows];
}

/** Moves the whole document over, until what hung off the paper's starting side is on it. Shrinking does the rest. */
export function shiftOntoPaper(cuts: Cut[], { root, window, isRightToLeft }: Layout): void {
  const overhang = cuts.reduce((most, { ink }) => {
    const { left, right } = ink.box.closest((box) => box.display === "table")?.rect ?? ink.rect;
    return Math.max(
      most,
      isRightToLeft ? Math.max(right, ink.rect.right) - window.right : -Math.min(left, ink.rect.left),
    );
  }, 0);
  const margin = isRightToLeft ? "margin-right" : "margin-left";
  const isPlacedInWindow = (box: Box): boolean => box.isOutOfFlow && !box.container;
  const takesPlaced = cuts.some(({ ink }) => ink.box.closest(isPlacedInWindow));
  holdRoot();
  force(root.element, {
    [margin]: pixels(root.style.getPropertyValue(margin)) + Math.ceil(overhang),
    ...(takesPlaced ? { position: "relative", "min-height": "100vh" } : {}),
  });
}

/** `overflow-x: hidden` on the body is there to spare the window a scroll bar. Tells whether it cut any text. */
export function unclipBody({ root }: Layout, cuts: Cut[]): boolean {
  const body = cuts.find(({ side, cutter }) => isSideways(side) && cutter?.element === document.body)?.cutter;
  if (!body || body.style.overflow === "visible" || root.style.overflow === "visible") return false;
  force(body.element, { overflow: "visible", ...(body.display === "block" ? { display: "flow-root" } : {}) });
  return true;
}

function pathTo(element: Element): string {
  const parent = element.parentElement;
  return parent ? `${pathTo(parent)}>:nth-child(${[...parent.children].indexOf(element) + 1})` : ":root";
}

/** Rules that make each element on a wider or narrower page as wide in the window as it will be there. */
export function widthsOnNamedPages(shares: Shares): { css: string; hasCharts: boolean } {
  const named = new Map<string, Element[]>();
  const visit = (element: Element): void => {
    const { page: name, display } = getComputedStyle(element);
    if (name !== "auto" && !display.startsWith("inline") && Math.abs((shares[name] ?? 1) - 1) > 0.01) {
      cached(named, name, () => []).push(element);
    } else if (display !== "none") {
      for (const child of element.children) visit(child);
    }
  };
  visit(document.documentElement);
  const rules = new Set<string>();
  for (const [name, elements] of named) {
    const undo = force(document.documentElement, { width: pageWidth() * (shares[name] ?? 1) });
    for (const element of elements) {
      rules.add(`${pathTo(element)}{width:${getComputedStyle(element).width}!important;max-width:none!important}`);
      for (let outer = element.parentElement; outer; outer = outer.parentElement) {
        if (getComputedStyle(outer).overflowX !== "visible") rules.add(`${pathTo(outer)}{overflow:visible!important}`);
      }
    }
    undo();
  }
  const hasCharts = [...named.values()].flat().some((each) => each.matches("canvas, svg, :has(canvas, svg)"));
  return { css: [...rules].join(""), hasCharts };
}
