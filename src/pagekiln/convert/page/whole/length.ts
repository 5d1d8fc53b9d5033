/** How many pages a document has at the least, which is much quicker to tell than how many it has. */

import { readLayout } from "./layout.ts";
import { forcedBreaks } from "./page-breaks.ts";

/** Margins vanish at a page break, and running elements have yet to leave the flow. */
const SURE_SHARE = 0.9;

export function fewestPages(countsBreaks: boolean): number {
  const { scrollWidth, scrollHeight } = document.scrollingElement ?? document.documentElement;
  // A wide document is shrunk, and its lines get longer too.
  const byHeight = (SURE_SHARE * scrollHeight) / innerHeight / Math.max(scrollWidth / innerWidth, 1) ** 2;
  if (!countsBreaks) return byHeight;
  const layout = readLayout();
  const places = forcedBreaks(layout, false).sort((a, b) => a - b);
  // Breaks with nothing between them are one, and so are those of boxes that stand side by side.
  let [pages, next, top] = [1, 0, -Infinity];
  for (const { order, rect } of layout.inks) {
    const before = next;
    while ((places[next] ?? Infinity) <= order) next++;
    if (next > before && rect.top > top) pages++;
    top = Math.max(top, rect.top);
  }
  return Math.max(byHeight, pages);
}
