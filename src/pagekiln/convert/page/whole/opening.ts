/** Lets boxes grow as high as their content, and leaves the rest of the layout as it was. */

import type { Box, Clip } from "./box.ts";
import { clipsAround, clipsWithin } from "./clips.ts";
import { heightOf, isEmpty, pixels } from "./geometry.ts";
import { placedAnew } from "./intent.ts";
import type { Layout } from "./layout.ts";
import { isHidden } from "./reach.ts";
import { type Declarations, force } from "./restyle.ts";

const NO_HEIGHT_OF_ITS_OWN = /^(inline|contents|table-(row|cell|header|footer).*)$/;
/** Panes come in handfuls. Thousands of placed boxes are the lines of a drawn page. */
const MOST_PAIRS = 1_000_000;

const isInColumn = (box: Box): boolean => box.isItem && Boolean(box.parent?.style.flexDirection.startsWith("column"));

/** Everything that can hold a box to a height, undone. It never gets lower than it was. */
function released(box: Box): Declarations {
  const { style } = box;
  const changes: Declarations = { height: "auto", "max-height": "none", "min-height": style.height };
  if (isInColumn(box)) Object.assign(changes, { "flex-basis": "auto", "flex-shrink": "0" });
  if (box.display.includes("grid")) {
    changes["grid-template-rows"] = style.gridTemplateRows.replace(/[\d.]+px/g, "minmax($&, auto)");
  }
  if (style.aspectRatio !== "auto") Object.assign(changes, { "aspect-ratio": "auto", width: style.width });
  if (/size|strict/.test(style.contain)) changes.contain = "content inline-size";
  if (style.containerType === "size") changes["container-type"] = "inline-size";
  return changes;
}

/** Keeps a placed box where it is, but measured from the top and on the first page only. */
function anchored({ style, position }: Box): Declarations {
  const changes = { position: "absolute", top: style.top, bottom: "auto", width: style.width };
  return position === "fixed" ? { ...changes, isolation: "isolate" } : changes;
}

/**
 * A placed box in the flow, so that what holds it grows with it, on paper too. As a float of no width it stands
 * beside its neighbours without moving them.
 */
function floated(box: Box, layout: Layout, keepsGap: boolean): Declarations {
  const floor = box.container?.padded.bottom ?? layout.window.bottom;
  const size = box.element instanceof HTMLElement ? box.element.offsetWidth : 0;
  return {
    position: "relative",
    inset: "auto",
    float: layout.isRightToLeft ? "right" : "left",
    flex: "none",
    "margin-top": 0,
    "margin-bottom": keepsGap ? Math.max(floor - box.rect.bottom, 0) / box.scale : 0,
    "margin-inline": `0 ${-size}px`,
  };
}

const topsOf = (boxes: Box[]): string =>
  boxes
    .map(({ element }) => element.getBoundingClientRect())
    .map(({ left, bottom }) => [left, bottom].map(Math.round))
    .join();

function bringIntoFlow(placed: Box[], layout: Layout, heldAtBottom: Set<Box>): void {
  const parents = new Set(placed.map((box) => box.parent as Box));
  const neighbours = new Map(
    [...parents].map((parent) => [parent, parent.children.filter((each) => !each.isOutOfFlow && !isEmpty(each.inked))]),
  );
  const before = new Map([...neighbours].map(([parent, boxes]) => [parent, topsOf(boxes)]));
  const undo = placed.map((box) => force(box.element, floated(box, layout, heldAtBottom.has(box))));
  // A neighbour that clears floats, or a flex or grid box, has made way for it after all.
  const upset = new Set([...parents].filter((parent) => topsOf(neighbours.get(parent) ?? []) !== before.get(parent)));
  const floating = placed.filter((box, index) => {
    if (upset.has(box.parent as Box)) undo[index]?.();
    return !upset.has(box.parent as Box);
  });
  for (const { parent, container } of floating) {
    if (parent?.display === "block" && parent.parent) force(parent.element, { display: "flow-root" });
    // What stood at the bottom of the window now stands at the end of the document.
    if (!container) force(layout.root.element, { position: "relative", "min-height": layout.window.bottom - 1 });
  }
}

/** Moves each box back to where it stood in its containing block. */
function putBack(placed: Box[]): void {
  const shift = (box: Box | null): [number, number] => {
    const now = box?.element.getBoundingClientRect();
    return box && now ? [now.left - box.rect.left, now.top - box.rect.top] : [0, 0];
  };
  const moves = placed.map((box): Declarations => {
    const [[x, y], [outerX, outerY]] = [shift(box), shift(box.container)];
    const [across, down] = [(outerX - x) / box.scale, (outerY - y) / box.scale];
    const { left, marginTop } = box.style;
    return { left: pixels(left) + across, right: "auto", "margin-top": pixels(marginTop) + down };
  });
  for (const [index, box] of placed.entries()) force(box.element, moves[index] as Declarations);
}

/** A box that stayed out of the flow gets its room from a measurement. */
function makeRoomFor(placed: Box[]): void {
  const needs = placed.map(({ element, container, rect, style }) => {
    if (!container || style.position !== "absolute") return 0;
    const gap = Math.max(container.rect.bottom - rect.bottom, 0);
    const lack = element.getBoundingClientRect().bottom + gap - container.element.getBoundingClientRect().bottom;
    return lack > 0 ? pixels(container.style.height) + lack / container.scale : 0;
  });
  const lowest = new Map<Box, number>();
  for (const [index, { container }] of placed.entries()) {
    if (container && needs[index]) lowest.set(container, Math.max(lowest.get(container) ?? 0, needs[index]));
  }
  for (const [container, height] of lowest) force(container.element, { "min-height": height });
}

function escapedBy(box: Box): Clip[] {
  const around = clipsAround(box);
  return clipsWithin(box.parent as Box).filter((clip) => !around.includes(clip));
}

/** Lets these boxes grow, with all those around them that would otherwise hold them back. */
function release(opened: Box[], layout: Layout): void {
  const chain = new Set<Box>();
  for (const start of opened) {
    for (let box: Box | null = start; box && !chain.has(box); box = box.parent) chain.add(box);
  }
  const growing = [...chain].filter((box) => !NO_HEIGHT_OF_ITS_OWN.test(box.display));
  const placed = growing.filter((box) => box.isOutOfFlow && box.parent);
  // All is read before anything is changed, so that the document is laid out a few times, and not once a box.
  const others = growing.flatMap((box) => box.children).filter((box) => !chain.has(box) && box.display !== "inline");
  const heights = others.map((box) => [heightOf(box.rect), box.style.height] as const);
  for (const box of growing) void box.rect;
  const heldAtBottom = new Set(placed.filter((box) => box.specified("bottom") !== "auto"));
  const escaped = new Map(placed.map((box) => [box, escapedBy(box)]));
  for (const box of placed) {
    // These are remembered, and `putBack` needs them as they were.
    void [box.rect, box.container?.rect, box.scale];
    placedAnew.add(box.element);
  }
  const changes = growing.map((box) => ({ ...released(box), ...(placed.includes(box) ? anchored(box) : {}) }));

  for (const [index, box] of growing.entries()) force(box.element, changes[index] as Declarations);
  // A height that was a share of its parent's has nothing left to be a share of.
  const shrunk = others.map(
    ({ element }, index) => element.getBoundingClientRect().height < (heights[index]?.[0] ?? 0) - 1,
  );
  for (const [index, box] of others.entries()) {
    const height = heights[index]?.[1] ?? "auto";
    if (!shrunk[index]) continue;
    const stretches = box.isItem && !isInColumn(box) && heightOf(box.rect) >= heightOf((box.parent as Box).padded) - 1;
    const kept = stretches
      ? { height: "auto", "align-self": "stretch" }
      : { height, "align-self": box.style.alignSelf };
    force(box.element, { ...kept, "min-height": height });
  }
  if (!placed.length) return;
  // Once it is no longer fixed, a box is clipped by what it had escaped. So is any box that is in the flow.
  for (const box of placed.filter(({ position }) => position === "fixed")) {
    for (const clip of escaped.get(box) ?? []) force(clip.box.element, { overflow: "visible" });
  }
  bringIntoFlow(
    placed.filter((box) => box.position === "fixed" || !escaped.get(box)?.length),
    layout,
    heldAtBottom,
  );
  putBack(placed);
  makeRoomFor(placed);
}

/** The panes that are placed from the top, so as to stand below a box. They would not make way for it. */
function panesBelow(box: Box, placed: Box[]): Box[] {
  const { left, right, bottom } = box.rect;
  const isApart = (pane: Box): boolean => !pane.holds(box) && !box.holds(pane) && (pane.container?.holds(box) ?? true);
  const isBelow = ({ rect }: Box): boolean => rect.top >= bottom - 1 && rect.left < right - 1 && rect.right > left + 1;
  return placed.filter((pane) => isApart(pane) && isBelow(pane));
}

/** Opens these boxes out, and moves down what they would run into. */
export function openOut(opened: Box[], layout: Layout): void {
  const isPane = (box: Box): boolean => box.isOutOfFlow && !isEmpty(box.inked) && box.specified("top") !== "auto";
  const placed = layout.boxes.filter(isPane).filter((box) => !isHidden(layout, box));
  const below = opened.length * placed.length > MOST_PAIRS ? [] : opened.map((box) => panesBelow(box, placed));
  release(opened, layout);
  const drops = new Map<Box, number>();
  for (const [index, panes] of below.entries()) {
    const box = opened[index] as Box;
    const growth = panes.length && box.element.getBoundingClientRect().bottom - box.rect.bottom;
    for (const pane of panes) {
      const lack = growth - (pane.element.getBoundingClientRect().top - pane.rect.top);
      if (lack > 1) drops.set(pane, Math.max(drops.get(pane) ?? 0, pixels(pane.style.marginTop) + lack / pane.scale));
    }
  }
  for (const [pane, margin] of drops) {
    const place: Declarations = pane.style.position === "fixed" ? { position: "absolute", isolation: "isolate" } : {};
    force(pane.element, { ...place, "margin-top": margin });
  }
}

/** For an open box that still scrolls, because what it holds is placed, or spills out of a box of a set height. */
export function growToScrollHeight(boxes: Box[]): void {
  const heights = boxes.map(({ element, style }) => pixels(style.height) + element.scrollHeight - element.clientHeight);
  for (const [index, { element }] of boxes.entries()) force(element, { "min-height": heights[index] as number });
}
