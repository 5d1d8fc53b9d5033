/** Changes a document, a round at a time, until no more of it can be brought onto the paper. */

import type { Box } from "./box.ts";
import { openControls } from "./controls.ts";
import { isSideways } from "./geometry.ts";
import { type Layout, readLayout } from "./layout.ts";
import { narrow } from "./narrowing.ts";
import { growToScrollHeight, openOut } from "./opening.ts";
import { findReach, type Reach } from "./reach.ts";
import { type Shares, shiftOntoPaper, unclipBody, widenAsOnPaper } from "./width.ts";
import { fitOnOnePage, longerThanPage, showAllAtOnce, tooLow } from "./window.ts";

/** Each round opens one more level of boxes inside each other, or shrinks a box a little more. */
const MOST_ROUNDS = 20;
/** What is placed against the bottom of a box moves down each time that the box grows. */
const MOST_TRIES = 3;

/** The document as the last round left it. */
export interface Outcome {
  layout: Layout;
  reach: Reach;
  changed: boolean;
  /** The scroll boxes that are too narrow for their content, and by what factor. */
  hopeless: Map<Box, number>;
  /** Whether the rounds stopped early, to have the window made higher for `noteHeldBoxes`. */
  needsHigherWindow: boolean;
  /** Whether the document is laid out wider than the window, as it will be on paper. */
  isWidened: boolean;
}

/** The rounds of one document, which remember what has been tried from one look to the next. */
export class Rounds {
  /** For a box that was too low, whether its height follows the window's. */
  readonly #held = new Map<Element, boolean>();
  readonly #opened = new Map<Element, number>();
  #asked = new Map<Element, number>();
  #isShifted = false;
  #isWidened = false;

  run(shares: Shares, mayAsk: boolean): Outcome {
    const hopeless = new Map<Box, number>();
    let changed = false;
    for (let round = 0; ; round++) {
      const layout = readLayout();
      const reach = findReach(layout);
      const low = tooLow(layout, reach.cuts);
      const unknown = mayAsk ? low.filter(({ element }) => !this.#held.has(element)) : [];
      const outcome = { layout, reach, changed, hopeless, needsHigherWindow: false, isWidened: this.#isWidened };
      if (round === MOST_ROUNDS) return outcome;
      const hanging = reach.cuts.filter(({ ink, side, cutter }) => isSideways(side) && !cutter && !ink.box.repeated);

      if (showAllAtOnce(layout) || unclipBody(layout, reach.cuts)) {
        changed = true;
      } else if (reach.beyond.size && !hanging.length && !this.#isWidened && window === top) {
        widenAsOnPaper(layout, reach, shares);
        this.#isWidened = true;
      } else if (unknown.length) {
        this.#asked = new Map(unknown.map(({ element }) => [element, element.getBoundingClientRect().height]));
        return { ...outcome, needsHigherWindow: true };
      } else if (this.#openScrollBoxes(layout, reach, low, hopeless) || openControls(layout)) {
        changed = true;
      } else if (hanging.length && !this.#isShifted) {
        shiftOntoPaper(hanging, layout);
        this.#isShifted = this.#isWidened = changed = true;
      } else if (window !== top || !fitOnOnePage(layout)) {
        return outcome;
      }
    }
  }

  get hasOpened(): boolean {
    return this.#opened.size > 0;
  }

  noteHeldBoxes(): void {
    for (const [element, height] of this.#asked) {
      this.#held.set(element, Math.abs(element.getBoundingClientRect().height - height) > 1);
    }
  }

  /** Narrows boxes, or else opens them, since opening starts from where things are. Tells whether it did either. */
  #openScrollBoxes(layout: Layout, { tall, wide, cuts }: Reach, low: Box[], hopeless: Map<Box, number>): boolean {
    hopeless.clear();
    for (const [box, times] of narrow(wide)) hopeless.set(box, times);
    if (wide.size > hopeless.size) return true;
    const held = low.filter(({ element }) => this.#held.get(element));
    const tries = ({ element }: Box): number => this.#opened.get(element) ?? 0;
    const closed = [...new Set([...tall.keys(), ...held, ...longerThanPage(layout, cuts)])].filter(
      (box) => !tries(box),
    );
    const spilling = closed.length ? [] : [...tall.keys()].filter((box) => tries(box) < MOST_TRIES);
    for (const box of [...closed, ...spilling]) this.#opened.set(box.element, tries(box) + 1);
    if (closed.length) openOut(closed, layout);
    growToScrollHeight(spilling);
    // A list that draws only the rows in view draws them anew when it is scrolled.
    for (const { element } of [...closed, ...spilling]) element.dispatchEvent(new Event("scroll"));
    return closed.length + spilling.length > 0;
  }
}
