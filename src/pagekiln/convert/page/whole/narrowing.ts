/** Brings what a reader would scroll sideways to into its box: text wraps, and anything else shrinks. */

import { cached } from "../cache.ts";
import type { Box, Ink } from "./box.ts";
import { pixels, widthOf } from "./geometry.ts";
import { type Declarations, force } from "./restyle.ts";

/** Smaller than a third, 10 pt text is no longer legible. `press.py` holds a whole page to the same. */
const LEAST_ZOOM = 1 / 3;
/** Before it gets smaller than this, a table's cells and a row of cards are wrapped too. */
const ZOOM_BEFORE_WRAPPING_ALL = 0.6;

interface Tried {
  wrapped: "nothing" | "text" | "all";
  zoom: number;
  isWidened?: boolean;
}

const tried = new WeakMap<Element, Tried>();

function wrap(inks: Ink[], scroller: Box, all: boolean): void {
  const boxes = new Set(inks.flatMap((ink) => ink.box.lineage(scroller.parent)));
  const changes = [...boxes].map(({ element, style, display }) => {
    const isPreformatted = style.whiteSpaceCollapse === "preserve";
    const fitted: Declarations = isPreformatted ? { "max-width": "100%", "min-width": 0 } : {};
    const rows: Declarations =
      all && display.includes("flex") && style.flexDirection.startsWith("row") ? { "flex-wrap": "wrap" } : {};
    const words = isPreformatted ? "anywhere" : "break-word";
    return [element, { "text-wrap-mode": "wrap", "overflow-wrap": words, ...fitted, ...rows }] as const;
  });
  for (const [element, declarations] of changes) force(element, declarations);
}

/** The zoom at which all of these inks would fit, with the padding of the cell that holds the last of them. */
function zoomToFit(inks: Ink[], scroller: Box): number {
  const { padded, style, element } = scroller;
  const padding = (pixels(style.paddingLeft) + pixels(style.paddingRight)) * scroller.scale;
  const past = inks.reduce((most, { rect }) => Math.max(most, rect.right - padded.right, padded.left - rect.left), 0);
  const scrolled = (element.scrollWidth - element.clientWidth) * scroller.scale;
  const room = Math.max(widthOf(padded) - padding, 1);
  // An ornament may make the box scroll much further than its content does.
  return room / (room + Math.min(Math.max(scrolled, past), past + 0.15 * room) + 1);
}

/**
 * Takes the next step for each box, and gives those for which there is none left, with how many times too wide their
 * content is.
 */
export function narrow(wide: Map<Box, Ink[]>): Map<Box, number> {
  const hopeless = new Map<Box, number>();
  const steps = [...wide].map(([box, inks]) => {
    const state = cached(tried, box.element, (): Tried => ({ wrapped: "nothing", zoom: 1 }));
    const isInTable = (ink: Ink): boolean => ink.box.closest((each) => each.display.includes("table"), box) !== null;
    const loose = inks.filter((ink) => ink.text && !isInTable(ink));
    const step = zoomToFit(inks, box);
    // A scroll box gives way to its neighbours in a flex or grid box, however little is left of it.
    const isSqueezed = box.closest((each) => each.isItem) !== null && box.specified("width") === "auto";
    const width = box.element.clientWidth;
    const zooms = box.children.map(({ element, style }) => [element, String(Number(style.zoom) * step)] as const);
    return () => {
      if (state.wrapped === "nothing" && loose.length) {
        state.wrapped = "text";
        wrap(loose, box, false);
      } else if (state.wrapped !== "all" && state.zoom * step < ZOOM_BEFORE_WRAPPING_ALL) {
        state.wrapped = "all";
        wrap(inks, box, true);
      } else if (state.zoom * step < LEAST_ZOOM && isSqueezed && !state.isWidened) {
        state.isWidened = true;
        force(box.element, { "min-width": (ZOOM_BEFORE_WRAPPING_ALL * width) / step });
      } else if (state.zoom * step < LEAST_ZOOM || !zooms.length) {
        hopeless.set(box, 1 / (state.zoom * step));
      } else {
        state.zoom *= step;
        for (const [element, zoom] of zooms) force(element, { zoom });
      }
    };
  });
  for (const step of steps) step();
  return hopeless;
}
