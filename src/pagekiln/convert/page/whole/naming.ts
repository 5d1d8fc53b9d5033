/** What the messages say about text that would be lost: the element, the first lost words, and a remedy. */

import { cached } from "../cache.ts";
import type { Box, Ink } from "./box.ts";
import type { Covered } from "./covered.ts";
import { isSideways } from "./geometry.ts";
import { wordsOf } from "./glyphs.ts";
import type { Lost } from "./proof.ts";
import type { Cut } from "./reach.ts";

export type Fault = [code: "content_cut" | "page_too_wide" | "invalid_request", message: string];

const MOST_FAULTS = 10;

/** A selector for an element. One with no id or class is named under the nearest ancestor that has either. */
export function nameOf(box: Box): string {
  const own = ({ element }: Box): string =>
    (element.id && `#${element.id}`) +
    [...element.classList]
      .slice(0, 3)
      .map((name) => `.${name}`)
      .join("");
  const known = box.closest((each) => own(each) !== "");
  const outer = known && known !== box ? `${known.element.localName}${own(known)} ` : "";
  return `${outer}${box.element.localName}${own(box)}`.slice(0, 120);
}

function wordsFrom(ink: Ink, offset: number): string {
  const data = wordsOf(ink);
  const start = offset - (/\S{0,20}$/.exec(data.slice(Math.max(offset - 20, 0), offset))?.[0].length ?? 0);
  const words = data
    .slice(start, start + 400)
    .replace(/\s+/g, " ")
    .trim();
  return `"${[...words].slice(0, 50).join("")}${words.length > 50 ? "…" : ""}"`;
}

function aboutCut({ ink, offset, side, cutter }: Cut): string {
  const words = wordsFrom(ink, offset);
  if (!cutter) {
    const placed = ink.box.closest((box) => box.isOutOfFlow) ?? ink.box;
    return `${nameOf(placed)} puts ${words} past the ${side} edge of the page; move it in, or give it less to hold`;
  }
  const remedy = isSideways(side) ? "make it wider, let its text wrap" : "give it min-height in place of a set height";
  return `${nameOf(cutter)} cuts off ${words}; ${remedy}, or set its overflow to auto, which is opened out`;
}

function aboutCovered({ ink, offset, cover }: Covered): string {
  const name = `${cover.isPseudo ? "a pseudo-element of " : ""}${nameOf(cover.box)}`;
  return `${name} covers ${wordsFrom(ink, offset)}; move it, make it translucent, or hide it in @media print`;
}

export function aboutLost({ ink, words }: Lost): Fault {
  const remedy = "give the box around it `break-inside: avoid`, or take it out of its float or set height";
  return ["content_cut", `a page break drops "${words}" from ${nameOf(ink.box)}; ${remedy}`];
}

/** One message for each element that is to blame. */
export function faultsOf(cuts: Cut[], covered: Covered[], hopeless: Map<Box, number>): Fault[] {
  const faults = new Map<Box | null, Fault>();
  const add = (box: Box | null, fault: () => Fault): void => {
    if (faults.size < MOST_FAULTS) cached(faults, box, fault);
  };
  for (const [box, times] of hopeless) {
    const message = `what ${nameOf(box)} holds is ${times.toFixed(1)} times as wide as it; let it wrap, or use wider paper`;
    add(box, () => ["page_too_wide", message]);
  }
  for (const cut of cuts) add(cut.cutter, () => ["content_cut", aboutCut(cut)]);
  for (const each of covered) add(each.cover.box, () => ["content_cut", aboutCovered(each)]);
  return [...faults.values()];
}
