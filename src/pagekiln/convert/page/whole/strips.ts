import { cached } from "../cache.ts";
import type { Rect } from "./geometry.ts";

const HEIGHT = 64;

/** Things sorted into strips across the document, so that finding those near a place does not go through them all. */
export class Strips<Thing extends { rect: Rect }> {
  readonly #strips = new Map<number, Thing[]>();
  readonly #end: number;

  /** Nothing is looked for below `end`. */
  constructor(things: Thing[], end: number) {
    this.#end = end;
    for (const thing of things) this.#each(thing.rect, (strip) => cached(this.#strips, strip, () => []).push(thing));
  }

  around(rect: Rect): Set<Thing> {
    const found = new Set<Thing>();
    this.#each(rect, (strip) => {
      for (const thing of this.#strips.get(strip) ?? []) found.add(thing);
    });
    return found;
  }

  #each({ top, bottom }: Rect, visit: (strip: number) => void): void {
    const last = Math.min(bottom, this.#end) / HEIGHT;
    for (let strip = Math.floor(Math.max(top, 0) / HEIGHT); strip <= last; strip++) visit(strip);
  }
}
