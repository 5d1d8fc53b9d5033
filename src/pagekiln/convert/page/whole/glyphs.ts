/** Finds the first letter of a text that cannot be read. */

import type { Ink } from "./box.ts";
import { heightOf, inset, isEmpty, pixels, plain, type Rect, widthOf } from "./geometry.ts";

/** What a reader would miss. Rows of dots, rules and icons are there to be cropped. */
const MEANINGFUL = /[\p{L}\p{N}\p{Sc}%−]/u;

/** The words of a text, or the value that a form control shows. */
export function wordsOf({ text, box: { element } }: Ink): string {
  if (text) return text.data;
  if (element instanceof HTMLSelectElement) return element.selectedOptions[0]?.label ?? "";
  const isTyped = element instanceof HTMLInputElement && !/checkbox|radio|range|color|file|image/.test(element.type);
  return isTyped || element instanceof HTMLTextAreaElement ? element.value : "";
}

export const hasMeaning = (ink: Ink): boolean => MEANINGFUL.test(wordsOf(ink));

/** A letter is readable while its middle is, though a tight line may crop its top and its tail. */
function coreOf(ink: Ink, glyph: Rect): Rect {
  if (ink.box.isTurned) return inset(glyph, widthOf(glyph) / 2, heightOf(glyph) / 2);
  const reach = 0.2 * pixels(ink.box.style.fontSize) * ink.box.scale;
  return inset(glyph, widthOf(glyph) / 4, Math.max(heightOf(glyph) / 2 - reach, 0));
}

export interface LostGlyph {
  offset: number;
  core: Rect;
}

/** Halves the text for as long as a piece `mayBeLost`, and then asks whether the middle of a letter `isLost`. */
export function firstLostGlyph(
  ink: Ink,
  mayBeLost: (piece: Rect) => boolean,
  isLost: (core: Rect) => boolean,
): LostGlyph | null {
  const { text } = ink;
  if (!text) {
    // Where a control's letters are cannot be asked, so its middle stands for them.
    const core = inset(ink.rect, widthOf(ink.rect) / 2, heightOf(ink.rect) / 2);
    return isLost(core) ? { offset: 0, core } : null;
  }
  const range = new Range();

  const search = (start: number, end: number): LostGlyph | null => {
    if (!MEANINGFUL.test(text.data.slice(start, end))) return null;
    range.setStart(text, start);
    range.setEnd(text, end);
    const rect = plain(range.getBoundingClientRect());
    if (isEmpty(rect) || !mayBeLost(rect)) return null;
    let middle = (start + end) >> 1;
    if ((text.data.codePointAt(middle - 1) ?? 0) > 0xffff) middle++;
    if (start < middle && middle < end) return search(start, middle) ?? search(middle, end);
    // A letter after a hyphenated break also owns the hyphen on the line above.
    const core = coreOf(ink, [...range.getClientRects()].at(-1) ?? rect);
    return isLost(core) ? { offset: start, core } : null;
  };
  return search(0, text.length);
}
