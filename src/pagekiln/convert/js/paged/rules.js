// The document's CSS, searched for the few elements that paged layout has to look at.

const pagedSheet = new CSSStyleSheet();
// These mark one element, and must not pass to its children.
const MARKERS = ["string-set", "running", "bookmark-level"].map((name) => `@property --pagekiln-${name}{syntax:"*";inherits:false}`).join("");
const BLIND = ":root{visibility:hidden!important}";
const FORCED = /^(page|left|right|recto|verso)$/;
const PSEUDO = /::?(?:before|after)\b|::marker/gi;

// What is known about the document in the tab. A shared tab outlives its documents, so it is replaced whole.
// It has what `layout.py` gives, and:
//   ruleLists, styleRules, pageRules       the CSS, by sheet and all together                 rules.js
//   shown, rhythm                          what has been worked out from it                   rules.js
//   css, pageCss                           the rules that are added to the document's         rules.js
//   marks, links, places                   the elements that are located, and where they are  marks.js
//   anchors, counters                      for an element, whose place counts, and its counters
//   contents, references, strings, running the uses of what Chromium lacks                    references.js, strings.js
//   nameChanges, restarts, pages           each page's rules and number                       pages.js
//   parts, sheets, ownBoxes                what is drawn in the margins                       running.js, sheets.js
//   fixedCopies, fillPageNumbers           counter(page) outside the margins                  page/whole/page-numbers.ts
//   tables                                 those with carried totals                          carried.js
let book;

function openBook(given) {
  book = { ...given, shown: new Map(), marks: new Map(), ids: 0, css: "", pageCss: "" };
  book.ruleLists = [...document.styleSheets, ...document.adoptedStyleSheets].filter((sheet) => !sheet.disabled).map(listOf);
  book.styleRules = [].concat(...book.ruleLists.map(({ styleRules }) => styleRules));
  book.pageRules = book.ruleLists.flatMap(({ pageRules }, order) => pageRules.map((rule) => ({ rule, order })));
  setPagedCss("");
}

// Going through a framework's rules takes longer than a print, and the sheets of a kept head never change.
const keptLists = new WeakMap();
function listOf(sheet) {
  if (keptLists.get(sheet)?.width === innerWidth) return keptLists.get(sheet);
  const list = { styleRules: [], pageRules: [], picked: new Map(), width: innerWidth };
  gather(sheet, list, "", true);
  if (book.shared && sheet.ownerNode && !sheet.ownerNode.isOwn) keptLists.set(sheet, list);
  return list;
}

// The style rules whose declarations pass `test`. A `name` must stand for that one test.
function rulesThat(test, name) {
  return book.ruleLists.flatMap(({ styleRules, picked }) => {
    const found = picked.get(name) ?? styleRules.filter(({ style }) => test(style));
    if (name) picked.set(name, found);
    return found;
  });
}

function gather(node, list, outer, applies) {
  if (node.media?.mediaText) applies &&= matchMedia(node.media.mediaText).matches;
  if (node instanceof CSSSupportsRule) applies &&= CSS.supports(node.conditionText);
  if (node instanceof CSSPageRule) return void (applies && list.pageRules.push(node));
  if (node instanceof CSSStyleRule) outer = outer ? node.selectorText.replaceAll("&", `:is(${outer})`) : node.selectorText;
  if (node instanceof CSSStyleRule || (node.style && outer)) list.styleRules.push({ selector: outer, style: node.style });
  for (const inner of node.styleSheet ? [node.styleSheet] : rulesOf(node, { unread: [] })) gather(inner, list, outer, applies);
}

// `passing` holds until the next call. Important rules in a layer win over the author's.
function setPagedCss(passing) {
  const css = `${book.paged ? MARKERS : ""}@layer{${book.css}${book.blind ? BLIND : ""}${passing}}`;
  if (css !== book.adopted) pagedSheet.replaceSync((book.adopted = css));
  if (!document.adoptedStyleSheets.includes(pagedSheet)) document.adoptedStyleSheets.push(pagedSheet);
  // Among important @page rules, those of the first sheet win.
  if (book.pageCss === (book.pageSheet?.textContent ?? "")) return;
  book.pageSheet ??= prependStyle();
  book.pageSheet.textContent = book.pageCss;
}

// The elements that have a declaration which passes `test`, or whose pseudo-elements do. The cascade may overrule it.
function candidates(test, clue) {
  const selectors = rulesThat(test, clue && clue + test).map(({ selector }) => withoutPseudo(selector));
  if (!selectors.length && !clue) return [];
  const ruled = selectors.length ? `:is(${selectors})` : ":not(*)";
  const found = document.querySelectorAll(clue ? `${ruled}, [style*="${clue}" i]` : ruled);
  return [...found].filter((element) => !book.links?.contains(element) && (element.matches(ruled) || test(element.style)));
}

const withoutPseudo = (selector) => selector.replace(PSEUDO, (_, at) => (/[^\s,>+~]/.test(selector[at - 1] ?? " ") ? "" : "*"));
const marker = (element, name) => getComputedStyle(element).getPropertyValue(`--pagekiln-${name}`).trim();
const marked = (name) => !book.paged ? [] : candidates((style) => style.getPropertyValue(`--pagekiln-${name}`), `--pagekiln-${name}`).filter((element) => marker(element, name));

// A shared tab has no layout to ask, and hides the root.
function isShown(element) {
  if (element === document.documentElement) return true;
  if (!book.shown.has(element)) book.shown.set(element, isShown(element.parentElement) && getComputedStyle(element).display !== "none");
  return book.shown.get(element);
}

const breaksAt = (element, side) => FORCED.test(getComputedStyle(element).getPropertyValue(`break-${side}`));
const hasWords = (node) => node.nodeType === Node.TEXT_NODE && /\S/.test(node.data);
const inOrder = (a, b) => (a === b ? 0 : a.compareDocumentPosition(b) & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1);

function force(element, declarations) {
  for (const [name, value] of Object.entries(declarations)) element.style.setProperty(name, value, "important");
  return element;
}

// No rule of the author's names these elements, but some are for every element. `all: unset` would be slow.
function own(name, css = "") {
  const element = document.createElement(`pagekiln-${name}`);
  element.style.cssText = `display:inline;margin:0;padding:0;border:0;background:none;box-shadow:none;outline:0;float:none;${css}`;
  return element;
}

// Past `floor` siblings, all of the document's `:nth-child()` selectors repeat with this `period`. They count up to
// `exact` siblings from either end, and a chain of `+` looks `back` over this many.
function rhythm() {
  if (!book.rhythm) {
    const gcd = (a, b) => (b ? gcd(b, a % b) : a);
    book.rhythm = { period: 2, floor: 4, exact: 0, back: 0 };
    for (const { selector } of book.styleRules) book.rhythm.back = Math.max(book.rhythm.back, Math.min(selector.split(" + ").length - 1, 12));
    for (const [, formula] of book.styleRules.flatMap(({ selector }) => [...selector.matchAll(/:nth-[\w-]+\(([^()]*)/g)])) {
      const step = Number(/(\d+)n/.exec(formula)?.[1]) || 1;
      book.rhythm.period *= step / gcd(step, book.rhythm.period);
      if (!/^2n( ?\+ ?1)?$/.test(formula)) book.rhythm.exact = Math.max(book.rhythm.exact, Number(/\d+(?![\dn])/.exec(formula)?.[0] ?? 0));
      book.rhythm.floor = Math.max(book.rhythm.floor, book.rhythm.exact);
    }
  }
  return book.rhythm;
}

// The fewest hidden siblings that selectors cannot tell from `count` of them.
function standIns(count, tag = "tr") {
  const { period, floor } = rhythm();
  const length = count <= floor ? count : floor + ((count - floor) % period);
  return Array.from({ length }, () => force(document.createElement(tag), { display: "none" }));
}

// A fault that only the author can mend.
const refuse = (code, message) => void book.faults.push([code, message]);
