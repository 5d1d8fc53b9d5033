/** A framework has thousands of selectors, and trying each on each element takes longer than a print. */

import { cached } from "../cache.ts";

const ESCAPE_OR_BRACKET = /\\.|"(?:\\.|[^"\\])*"|[()[\],]/gs;
const CLASS = /\.((?:[\w-]|\\[^0-9a-f])+)(?![\w\\\u0080-\uffff-])/i;

/** The selectors of a list, each with what is left of it outside any brackets. */
function* split(list: string): Generator<[selector: string, outer: string]> {
  let [start, from, depth, outer] = [0, 0, 0, ""];
  for (const { 0: token, index } of `${list},`.matchAll(ESCAPE_OR_BRACKET)) {
    if (token.length > 1) continue;
    if (!depth) outer += `${list.slice(from, index)} `;
    from = index + 1;
    if (token !== ",") {
      depth += "([".includes(token) ? 1 : -1;
    } else if (!depth) {
      yield [list.slice(start, index), outer];
      [start, outer] = [from, ""];
    }
  }
}

/** Selectors, filed under a class that the document must have for them to match. */
export class Selectors {
  readonly #byClass = new Map<string, string[]>();
  size = 0;

  /** `suffix` is a further condition on the element. */
  add(list: string, suffix = ""): void {
    for (const [selector, outer] of split(list)) {
      const name = CLASS.exec(outer)?.[1]?.replaceAll(/\\(.)/g, "$1") ?? "";
      cached(this.#byClass, name.toLowerCase(), () => []).push(selector + suffix);
      this.size++;
    }
  }

  /** Those that may match in a document with these `classes`. */
  among(classes: string[]): string[] {
    return this.size ? classes.flatMap((name) => this.#byClass.get(name) ?? []) : [];
  }
}

/** In lower case, since an old document's classes match in any. The empty one stands for none. */
export function classesInDocument(): string[] {
  const lists = new Set<string>();
  for (const element of document.querySelectorAll("[class]")) lists.add(element.getAttribute("class") ?? "");
  return [
    ...new Set([
      "",
      ...[...lists]
        .join(" ")
        .toLowerCase()
        .split(/[ \t\n\r\f]+/),
    ]),
  ];
}
