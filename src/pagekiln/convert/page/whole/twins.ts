/** A label in two colours is two copies of one text, of which each shows a part. */

import { cached } from "../cache.ts";
import type { Ink } from "./box.ts";
import { overlaps } from "./geometry.ts";
import { isDrawn } from "./intent.ts";
import type { Layout } from "./layout.ts";
import { Strips } from "./strips.ts";

/** Leaves out each loss of a text that has a copy on the same spot, unless that copy is lost to the same box. */
export function withoutTwins<Loss extends { ink: Ink }>(
  losses: Loss[],
  layout: Layout,
  blamed: (loss: Loss) => unknown,
): Loss[] {
  if (!losses.length) return losses;
  const near = new Strips(layout.inks, layout.root.inked.bottom);
  const culprits = new Map<Ink, unknown>();
  for (const loss of losses) cached(culprits, loss.ink, () => blamed(loss));
  const isTwin = (ink: Ink, other: Ink): boolean =>
    other !== ink &&
    ink.text !== null &&
    other.text?.data.trim() === ink.text?.data.trim() &&
    overlaps(other.rect, ink.rect) &&
    isDrawn(other) &&
    !(culprits.has(other) && culprits.get(other) === culprits.get(ink));
  return losses.filter(
    ({ ink }) =>
      !near
        .around(ink.rect)
        .values()
        .some((other) => isTwin(ink, other)),
  );
}
