/** Tells a script that is still adding content from a clock, a spinner or a slide show, which only change it. */

/** A number counts once however long it gets, so that a counter adds nothing. */
const NOT_A_UNIT = /[^\p{L}\p{N}]+|(?<=\p{N})\p{N}+/gu;

export class Growth {
  readonly #roots: ParentNode[];
  #most = -1;

  /** `roots` is the document and its shadow roots, and may get more. */
  constructor(roots: ParentNode[]) {
    this.#roots = roots;
  }

  /** Whether the page holds more than at any earlier call. The first only takes its measure. */
  hasGrown(): boolean {
    let amount = 0;
    for (const root of this.#roots) {
      const top = root instanceof Document ? root.body : root;
      // Scripts that come and go, as a poll's do, are not content.
      amount += top?.querySelectorAll(":not(script)").length ?? 0;
      amount += top?.textContent?.replace(NOT_A_UNIT, "").length ?? 0;
      for (const script of top?.querySelectorAll("script") ?? []) amount -= script.text.replace(NOT_A_UNIT, "").length;
    }
    const before = this.#most;
    this.#most = Math.max(before, amount);
    return before >= 0 && amount > before;
  }
}
