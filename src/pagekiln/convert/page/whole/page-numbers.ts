/** `counter(page)` in the document's own elements, which Chromium knows only in a margin box. */

import type { Box, Styled } from "./box.ts";
import { heightOf, isEmpty, overlaps, widthOf } from "./geometry.ts";
import type { Layout } from "./layout.ts";
import { force } from "./restyle.ts";

const PSEUDOS = ["::before", "::after"];
const SHOWS_PAGE = /counter\(pages?[,)]/;
const REPEATED_ROWS = /^table-(header|footer)-group$/;
// A common recipe counts the page up where it shows it.
const UNCOUNTED_CSS = `[data-pagekiln-fixed] *,[data-pagekiln-fixed] ::before,[data-pagekiln-fixed] ::after{
  counter-increment:none!important;counter-reset:none!important}`;

const contentOf = (element: Element): string =>
  PSEUDOS.map((pseudo) => getComputedStyle(element, pseudo).content).join();

function stepOf(property: string, element: Element, pseudo?: string): number | null {
  const found = /(?:^| )page (-?\d+)/.exec(getComputedStyle(element, pseudo).getPropertyValue(property));
  return found ? Number(found[1]) : null;
}

/** A fixed box that is wholly above or below the area between the page's margins. */
const isOffPage = (box: Box, { window }: Layout): boolean =>
  box.isRepeated &&
  heightOf(box.rect) > 0 &&
  widthOf(box.rect) > 0 &&
  (box.rect.bottom <= 1 || box.rect.top >= window.bottom - 1);

/** The fixed boxes that show the page's number. */
function numberedFixedBoxes(layout: Layout): Box[] {
  const numbered = layout.boxes.filter((box) => box.repeated && SHOWS_PAGE.test(contentOf(box.element)));
  return numbered.flatMap((box) => box.repeated ?? []);
}

/** Measures a box from its edges, since its copies will not stand where it did in the flow. */
function pin(box: Box): void {
  if (box.specified("top") === "auto" && box.specified("bottom") === "auto") force(box.element, { top: box.style.top });
  if (box.specified("left") === "auto" && box.specified("right") === "auto")
    force(box.element, { left: box.style.left });
}

/** Whether the document counts its own pages, with an element for each. Chromium then has them right. */
function countsForItself(): boolean {
  const counting = candidates(
    (style) => /\bpage\b/.test(`${style.counterIncrement} ${style.counterReset}`),
    "counter-",
  ).filter(isShown);
  const has = (property: string, pseudos: (string | undefined)[]): boolean =>
    counting.some((element) => pseudos.some((pseudo) => stepOf(property, element, pseudo) !== null));
  return (
    has("counter-increment", [undefined]) || (has("counter-reset", [undefined]) && has("counter-increment", PSEUDOS))
  );
}

/** The first and last rows of the table whose repeated head or foot an element is in. */
function rowsUnder(element: Element): Element[] {
  for (let group: Element | null = element; group; group = group.parentElement) {
    if (!REPEATED_ROWS.test(getComputedStyle(group).display) || !group.parentElement) continue;
    const others = [...group.parentElement.children].filter(
      (each) => isShown(each) && !REPEATED_ROWS.test(getComputedStyle(each).display),
    );
    const last = others.at(-1);
    // One cell may hold the whole document, so its end is marked.
    const cell = last && ([...last.querySelectorAll(":scope > tr > *")].at(-1) ?? last);
    return cell ? [group.parentElement, cell.appendChild(own("mark"))] : [];
  }
  return [];
}

/**
 * Takes the `fixed` boxes out, to be drawn on each page's sheet, and has every other element that shows a page's
 * number filled in after each print. Tells whether there is any of the latter.
 */
export function takeOverPageNumbers(fixed: Iterable<Styled>): boolean {
  const copies = [...fixed].filter(isShown).map((element) => {
    const style = element.style.cssText;
    force(element, { display: "none" });
    return () => inContext(element, style);
  });
  book.shown.clear();
  book.fixedCopies = copies;
  if (copies.length) book.css += UNCOUNTED_CSS;

  const showing = candidates((style) => SHOWS_PAGE.test(style.content)).filter(
    (each) => isShown(each) && SHOWS_PAGE.test(contentOf(each)),
  );
  const isOwnCount = showing.length > 0 && countsForItself();
  const uses = showing.map((element) => {
    const rows = /counter\(page[,)]/.test(contentOf(element)) ? rowsUnder(element) : [];
    const anchor = anchorOf(element);
    for (const each of [anchor, ...rows]) mark(each);
    const step = PSEUDOS.reduce((sum, pseudo) => sum + (stepOf("counter-increment", element, pseudo) ?? 0), 0);
    return {
      element,
      anchor,
      rows,
      step,
      others: getComputedStyle(element).counterReset.replace("none", ""),
      said: "",
    };
  });
  book.fillPageNumbers = () => {
    const changed = uses.filter((use) => {
      if (new Set(use.rows.map((row) => placeOf(row)?.page)).size > 1) {
        const remedy = "put it in a fixed box, a margin box or the footer option";
        refuse("invalid_request", `counter(page) cannot change in a table's repeated head or foot; ${remedy}`);
      }
      const number = book.pages[placeOf(use.anchor)?.page ?? 0]?.number ?? 1;
      const says = `${use.others} ${isOwnCount ? "" : `page ${number - use.step}`} pages ${book.pages.length}`;
      if (says === use.said) return false;
      use.said = says;
      force(use.element, { "counter-reset": says });
      return !isOwnCount || contentOf(use.element).includes("counter(pages");
    });
    return changed.length > 0;
  };
  return uses.length > 0;
}

/** Whether a fixed box that is off the page stands in a margin that the author has made for it. */
function isInMargin(box: Box, { window }: Layout, [top, bottom]: [number, number]): boolean {
  const isParked =
    box.isTransformed ||
    box.element.matches("a, button") ||
    /top|bottom|all/.test(box.style.transitionProperty.replace(/^all$/, ""));
  return (
    !isParked && !isEmpty(box.inked) && box.inked.top >= -top - 1 && box.inked.bottom <= window.bottom + bottom + 1
  );
}

/** Gives the fixed boxes that Chromium would print wrongly, and hides those that it would bring into view. */
export function setFixedBoxesApart(layout: Layout, countsPages: boolean, margins: [number, number]): Styled[] {
  const off = layout.boxes.filter((box) => isOffPage(box, layout));
  const inMargin = off.filter((box) => isInMargin(box, layout, margins));
  const apart = [...inMargin, ...(countsPages ? numberedFixedBoxes(layout).filter((box) => !off.includes(box)) : [])];
  apart.forEach(pin);
  // Chromium prints what is above one page at the foot of the page before.
  const hidden = off.filter((box) => !inMargin.includes(box) && !overlaps(box.inked, layout.window));
  for (const { element } of hidden) force(element, { display: "none" });
  return apart.map(({ element }) => element);
}
