/**
 * Makes a document whole before it is printed: opens out what a reader could scroll to, and finds the text that would
 * still be lost. The Python package `../whole/` calls it, and has the same types.
 */

import { type Bar, edgeOf, findBars, giveRoom, layProbes } from "./whole/bars.ts";
import type { Ink, Styled } from "./whole/box.ts";
import { guardAgainstPageBreaks } from "./whole/breaking.ts";
import { findCovered } from "./whole/covered.ts";
import { type Cover, findCovers } from "./whole/covers.ts";
import { growFrame, type Size, showsFrame, sizeLacking, stretchFrame } from "./whole/frames.ts";
import type { Rect } from "./whole/geometry.ts";
import { closedRoots, readLayout } from "./whole/layout.ts";
import { fewestPages } from "./whole/length.ts";
import { aboutLost, type Fault, faultsOf } from "./whole/naming.ts";
import { setFixedBoxesApart, takeOverPageNumbers } from "./whole/page-numbers.ts";
import { findLost, loosen } from "./whole/proof.ts";
import { unscrolled } from "./whole/reach.ts";
import { type Outcome, Rounds } from "./whole/rounds.ts";
import { withoutTwins } from "./whole/twins.ts";
import { measureWidth, type Shares, widthsOnNamedPages } from "./whole/width.ts";
import { fitOnOnePage } from "./whole/window.ts";

interface Given {
  /** Tells one document from the next in the same tab. */
  document: number;
  /** Whether the window can be made higher once more. */
  mayAsk: boolean;
  countsPages: boolean;
  shares: Shares;
  /** The top and bottom margins that the document's own `@page` sets, or 0. */
  margins: [number, number];
}

interface Findings {
  faults: Fault[];
  bars: Bar[];
  /** Whether any fixed box is to be drawn with the margins. */
  drawsApart: boolean;
  /** Whether a page break could cost any text, and whether the document is sure to have one. */
  isExposed: boolean;
  isLong: boolean;
  fewestPages: number;
  /** For a frame: how much larger its window must be, and how wide that is now. */
  lacks: Size;
  width: number;
}

interface Report {
  changed: boolean;
  /** Null if the window must first be made higher for `noteHeldBoxes`, and the look taken again. */
  findings: Findings | null;
}

/** What is remembered of the document in the tab. */
class Memory {
  readonly document: number;
  readonly rounds = new Rounds();
  readonly drawnApart = new Set<Styled>();
  probes: Element[] = [];
  shown = new Map<Ink, Rect>();
  isLoosened = false;

  constructor(document: number) {
    this.document = document;
  }
}

let memory = new Memory(0);

async function fontsOfLayout(): Promise<void> {
  // Layout is what asks for fonts.
  document.documentElement.getBoundingClientRect();
  if (document.fonts.status !== "loading") return;
  await Promise.allSettled(
    [...document.fonts].filter(({ status }) => status === "loading").map(({ loaded }) => loaded),
  );
}

function examine({ layout, reach, hopeless, isWidened }: Outcome, given: Given): Findings {
  const isMain = window === top;
  const covers = findCovers(layout);
  // Whether a fixed box covers the flow is seen on paper, unless the window shows just the same.
  const isLeftToProof = (ink: Ink, { box, rect }: Cover): boolean =>
    isMain && box.repeated !== null && !ink.box.repeated && (isWidened || edgeOf(rect, layout) !== null);
  const cuts = withoutTwins([...reach.cuts, ...unscrolled(reach)], layout, ({ cutter }) => cutter);
  const covered = withoutTwins(findCovered(layout, reach.shown, covers, isLeftToProof), layout, ({ cover }) => cover);
  const findings: Findings = {
    faults: faultsOf(cuts, covered, hopeless),
    bars: [],
    drawsApart: false,
    isExposed: false,
    isLong: layout.root.inked.bottom > layout.window.bottom,
    fewestPages: fewestPages(false),
    lacks: isMain ? [0, 0] : sizeLacking(layout, reach.shown),
    width: layout.window.right,
  };
  if (!isMain) return findings;

  for (const element of setFixedBoxesApart(layout, given.countsPages, given.margins)) memory.drawnApart.add(element);
  const bars = findBars(layout, reach.shown, covers, memory.drawnApart);
  const isGuarded = guardAgainstPageBreaks(layout);
  const exposed =
    isGuarded || memory.rounds.hasOpened || reach.shown.keys().some((ink) => ink.text && ink.box.isAdrift);
  memory.probes = layProbes(bars, layout);
  memory.shown = exposed ? reach.shown : new Map();
  return { ...findings, bars, drawsApart: memory.drawnApart.size > 0, isExposed: exposed };
}

async function makeWhole(given: Given): Promise<Report> {
  if (given.document !== memory.document) memory = new Memory(given.document);
  removeProbes();
  await fontsOfLayout();
  if (scrollX || scrollY) scrollTo({ left: 0, top: 0, behavior: "instant" });
  const outcome = memory.rounds.run(given.shares, given.mayAsk);
  const findings = outcome.needsHigherWindow ? null : examine(outcome, given);
  return { changed: outcome.changed, findings };
}

/** Takes the text of a print. If any is missing, the document is changed once, and after that it is at fault. */
function proofread(printed: string): { changed: boolean; faults: Fault[] } {
  const lost = findLost(memory.shown, printed);
  if (!lost.length || memory.isLoosened) return { changed: false, faults: lost.slice(0, 3).map(aboutLost) };
  loosen(lost);
  memory.isLoosened = true;
  return { changed: true, faults: [] };
}

function removeProbes(): void {
  for (const probe of memory.probes.splice(0)) probe.remove();
}

/** A shared tab hides its document from the screen, unless the root has this attribute. */
function inView<Given, Result>(work: (given: Given) => Result) {
  return async (given: Given): Promise<Awaited<Result>> => {
    document.documentElement.toggleAttribute("data-pagekiln-look", true);
    try {
      return await work(given);
    } finally {
      document.documentElement.removeAttribute("data-pagekiln-look");
    }
  };
}

Object.assign(page, {
  fewestPages,
  makeWhole: inView(makeWhole),
  noteHeldBoxes: () => memory.rounds.noteHeldBoxes(),
  noteClosedRoot: (root: ShadowRoot) => void closedRoots.set(root.host, root),
  showsFrame,
  stretchFrame,
  growFrame,
  measureWidth,
  widthsOnNamedPages: inView(widthsOnNamedPages),
  takeOverPageNumbers: () => takeOverPageNumbers(memory.drawnApart),
  giveRoom: (top: number, bottom: number) => {
    giveRoom(top, bottom);
    fitOnOnePage(readLayout());
  },
  removeProbes,
  proofread,
});
