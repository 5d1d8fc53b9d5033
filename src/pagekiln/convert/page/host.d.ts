/** What the older scripts in `../js` declare in the isolated world that these modules run in. */

/** The methods that Python can call. */
declare const page: Record<string, unknown>;

/** The rules that the product adds to the document's. */
declare const ownSheet: CSSStyleSheet;

/** What is known about a paged document. `../js/paged/rules.js` lists all of it. */
declare const book: {
  css: string;
  shown: Map<Element, boolean>;
  pages: { number: number }[];
  fixedCopies?: (() => Element)[];
  fillPageNumbers?: () => boolean;
};

// The rest is there only for a paged document, and is explained in `../js/paged`.
declare function candidates(test: (style: CSSStyleDeclaration) => boolean, clue?: string): HTMLElement[];
declare function isShown(element: Element): boolean;
declare function own(name: string): HTMLElement;
declare function anchorOf(element: Element): Element;
declare function mark(element: Element): string;
declare function placeOf(element: Element): { page: number } | null;
declare function inContext(element: Element, style: string): Element;
declare function refuse(code: string, message: string): void;
