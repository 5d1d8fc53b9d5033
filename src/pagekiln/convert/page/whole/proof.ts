/**
 * Compares the text of a print with what the layout showed. Where a page breaks inside a float, a placed box or one
 * that clips, Chromium sometimes drops what should follow, and only the PDF tells.
 */

import { cached } from "../cache.ts";
import type { Box, Ink } from "./box.ts";
import { clipsWithin } from "./clips.ts";
import { isWithin, overlaps, pixels, type Rect, widthOf } from "./geometry.ts";
import { isToBeRead } from "./intent.ts";
import { force } from "./restyle.ts";

/** Other scripts are shaped and reordered, and do not always read back from a PDF as they were written. */
const WORD = /[a-z0-9]{2,}/g;
/** One word may be missed because a page breaks inside it, but not this many in a row. */
const RUN = 3;
const FEWEST_LETTERS = 4;
/** Each search for a word that did not come back in one piece reads the whole text. */
const MOST_SEARCHED_LETTERS = 500_000_000;

const folded = (text: string): string => text.normalize("NFKD").toLowerCase().replace(/\p{M}/gu, "");
const wordsIn = (text: string): string[] => folded(text).match(WORD) ?? [];

export interface Lost {
  ink: Ink;
  words: string;
}

/** Whether Chromium writes a text into the PDF as text, and whether it is still in the document. */
function isWrittenAsText(ink: Ink): boolean {
  const becomesPicture = ({ style }: Box): boolean =>
    style.filter !== "none" ||
    style.maskImage !== "none" ||
    style.backgroundClip.includes("text") ||
    style.transform.startsWith("matrix3d") ||
    style.backfaceVisibility === "hidden";
  const isGone = ({ style, parent, isRepeated }: Box): boolean =>
    isRepeated || (parent !== null && style.display === "none");
  // An icon font draws a whole name as one square glyph.
  const isIcon = widthOf(ink.rect) <= 1.3 * pixels(ink.box.style.fontSize) * ink.box.scale;
  const isMasked = ink.box.style.getPropertyValue("-webkit-text-security") !== "none";
  return (
    Boolean(ink.text?.isConnected) &&
    isToBeRead(ink) &&
    !isMasked &&
    !isIcon &&
    !ink.box.closest((box) => becomesPicture(box) || isGone(box))
  );
}

function tally(words: Iterable<string>, counts = new Map<string, number>(), step = 1): Map<string, number> {
  for (const word of words) counts.set(word, (counts.get(word) ?? 0) + step);
  return counts;
}

export function findLost(shown: Map<Ink, Rect>, printed: string): Lost[] {
  const whole = [...shown].filter(([ink, rect]) => ink.text && isWithin(ink.rect, rect)).map(([ink]) => ink);
  const words = whole.map(({ text }) => wordsIn(text?.data ?? ""));
  const expected = tally(words.flat());
  const found = tally(wordsIn(printed));
  const lacking = new Set(
    [...expected].filter(([word, count]) => count > (found.get(word) ?? 0)).map(([word]) => word),
  );

  // Only now is it worth asking which of these texts should be there at all.
  const doubtful: number[] = [];
  for (const [index, ink] of whole.entries()) {
    const own = words[index] as string[];
    if (!own.some((word) => lacking.has(word))) continue;
    // Of two copies on one spot, the reader of the PDF gives one.
    const isCopy = doubtful
      .slice(-4)
      .some((other) => whole[other]?.text?.data === ink.text?.data && overlaps((whole[other] as Ink).rect, ink.rect));
    if (isCopy || !isWrittenAsText(ink)) tally(own, expected, -1);
    else doubtful.push(index);
  }

  // The reader also splits some words, joins others, and turns some round beside right-to-left text.
  const letters = folded(printed).replace(/[^a-z0-9]+/g, "");
  const verdicts = new Map<string, boolean>();
  const isMissing = (word: string): boolean =>
    lacking.has(word) &&
    cached(verdicts, word, () => {
      const count = (text: string): number => letters.split(text).length - 1;
      const wanted = expected.get(word) ?? 0;
      const isAffordable = verdicts.size * letters.length < MOST_SEARCHED_LETTERS;
      return isAffordable && count(word) < wanted && count(word) + count([...word].reverse().join("")) < wanted;
    });

  return doubtful.flatMap((index) => {
    const [ink, own] = [whole[index] as Ink, words[index] as string[]];
    if (!ink.box.isAdrift && !clipsWithin(ink.box).length) return [];
    const length = Math.min(RUN, own.length);
    const runAt = (start: number): string[] => own.slice(start, start + length);
    const isLost = (run: string[]): boolean =>
      run.length === length && run.join("").length >= FEWEST_LETTERS && run.every(isMissing);
    const start = own.findIndex((_, at) => isLost(runAt(at)));
    return start < 0 ? [] : [{ ink, words: own.slice(start, start + 8).join(" ") }];
  });
}

/** Takes away what a page break could trip over, around text that was lost. */
export function loosen(lost: Lost[]): void {
  for (const box of new Set(lost.flatMap(({ ink }) => ink.box.lineage()))) {
    if (!box.parent || box.display === "inline") continue;
    if (box.style.float !== "none" && box.position === "static") force(box.element, { float: "none" });
    if (clipsWithin(box)[0]?.box === box) {
      force(box.element, { overflow: "clip visible", ...(box.display === "block" ? { display: "flow-root" } : {}) });
    }
  }
}
