/** Reads how the document is laid out: every box, and where its text and pictures are. */

import { Box, type Ink, type Styled } from "./box.ts";
import { isEmpty, plain, type Rect, union } from "./geometry.ts";

export interface Layout {
  root: Box;
  /** Both lists are in the document's order. */
  boxes: Box[];
  inks: Ink[];
  /** The area between the page's margins, or a frame's window. */
  window: Rect;
  isRightToLeft: boolean;
  /** Vertical text runs on to the next page sideways. */
  isVertical: boolean;
}

/** Elements that draw themselves, whatever is inside them. */
const PICTURES = new Set(
  "img svg canvas video audio iframe object embed input textarea select progress meter math".split(" "),
);

/** The shadow roots that `shadowRoot` does not give, by their hosts. Python hands them over. */
export const closedRoots = new WeakMap<Element, ShadowRoot>();

export const isPicture = (box: Box): boolean => PICTURES.has(box.element.localName);

/** This is several times as fast as going through `childNodes`. */
function childrenOf(parent: Node): Node[] {
  const nodes: Node[] = [];
  for (let node = parent.firstChild; node; node = node.nextSibling) nodes.push(node);
  return nodes;
}

/** The nodes that are drawn inside an element. */
function shownIn(element: Element): Node[] {
  const shadow = element.shadowRoot ?? closedRoots.get(element);
  if (shadow) return childrenOf(shadow);
  if (element instanceof HTMLSlotElement && element.assignedNodes().length) return element.assignedNodes();
  if (
    element instanceof HTMLDetailsElement &&
    getComputedStyle(element, "::details-content").contentVisibility === "hidden"
  ) {
    return [...element.querySelectorAll(":scope > summary:first-of-type")];
  }
  return childrenOf(element);
}

/** The width between the margins. `press.py` says so where the window has to have another. */
export function pageWidth(): number {
  return Number(getComputedStyle(document.documentElement).getPropertyValue("--pagekiln-page-width")) || innerWidth;
}

export function readLayout(): Layout {
  const boxes: Box[] = [];
  const inks: Ink[] = [];
  const range = new Range();
  let order = 0;

  function note(box: Box, text: Text | null, rect: Rect): void {
    if (isEmpty(rect)) return;
    inks.push({ box, text, rect, order: order++ });
    box.inked = union(box.inked, rect);
  }

  function visit(box: Box): void {
    boxes.push(box);
    if (isPicture(box)) {
      note(box, null, box.rect);
    } else if (box.contentVisibility !== "hidden") {
      for (const node of shownIn(box.element)) {
        if (node.nodeType === Node.ELEMENT_NODE) {
          const child = new Box(node as Styled, box, order++);
          if (child.display === "none") continue;
          box.children.push(child);
          visit(child);
          box.inked = union(box.inked, child.inked);
        } else if (node.nodeType === Node.TEXT_NODE && /\S/.test((node as Text).data)) {
          range.selectNodeContents(node);
          note(box, node as Text, plain(range.getBoundingClientRect()));
        }
      }
    }
    box.end = order - 1;
  }

  const root = new Box(document.documentElement, null, order++);
  visit(root);
  const { direction, writingMode } = getComputedStyle(document.body ?? root.element);
  return {
    root,
    boxes,
    inks,
    window: { left: 0, top: 0, right: pageWidth(), bottom: innerHeight },
    isRightToLeft: direction === "rtl",
    isVertical: writingMode !== "horizontal-tb",
  };
}

/** The inks inside a box. */
export function inksIn({ inks }: Layout, box: Box): Ink[] {
  const firstPast = (order: number): number => {
    let [low, high] = [0, inks.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((inks[middle] as Ink).order > order) high = middle;
      else low = middle + 1;
    }
    return low;
  };
  return inks.slice(firstPast(box.order), firstPast(box.end));
}
