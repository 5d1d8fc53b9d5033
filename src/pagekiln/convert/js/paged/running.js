// The `header` and `footer` options: their markup and styles, and what of them a page shows.

const KINDS_OF_PAGE = ["first", "last", "left", "right"];

function readRunningText() {
  book.sheets = own("sheets");
  book.parts = {};
  book.placed = new Set();
  for (const name of ["header", "footer"].filter((part) => book[part])) {
    const part = (book.parts[name] = document.createElement(`pagekiln-${name}`));
    // It may be a whole document, as in Gotenberg.
    const parsed = new DOMParser().parseFromString(`<!doctype html>${book[name]}`, "text/html");
    if (parsed.querySelector("script")) refuse("invalid_request", `options.${name}: a ${name} cannot run scripts`);
    // Once for all pages.
    for (const style of parsed.querySelectorAll("style, link")) book.sheets.appendChild(style).dataset.pagekilnPart = name;
    const body = force(part, { display: "flow-root", contain: "layout" }).appendChild(document.createElement("pagekiln-body"));
    for (const attribute of parsed.body.attributes) body.setAttributeNode(attribute.cloneNode());
    body.append(...parsed.body.childNodes);
    for (const date of part.querySelectorAll(".date:empty")) date.textContent = new Date().toLocaleString([], { dateStyle: "short", timeStyle: "short" });
    for (const target of targetsIn(part)) linkTo(target.id || target.name);
    for (const word of [...part.querySelectorAll("[data-page]")].flatMap(conditionsOf)) {
      book.sided ||= /left|right/.test(word);
      if (!KINDS_OF_PAGE.includes(word.replace(/^not-/, ""))) {
        refuse("invalid_request", `options.${name}: data-page="${word.slice(0, 40)}" is none of ${KINDS_OF_PAGE.join(", ")}, with or without not-`);
      }
    }
  }
}

const conditionsOf = (element) => element.dataset.page.toLowerCase().match(/[^\s,]+/g) ?? [];

// `kinds` is those of KINDS_OF_PAGE that the page is.
function partFor(name, kinds, number, total) {
  const part = book.parts[name].cloneNode(true);
  for (const element of part.querySelectorAll("[data-page]")) {
    if (!conditionsOf(element).every((word) => kinds.includes(word.replace(/^not-/, "")) !== word.startsWith("not-"))) element.remove();
  }
  for (const [kind, text] of Object.entries({ pageNumber: number, totalPages: total, title: book.title })) {
    for (const element of part.querySelectorAll(`.${kind}`)) element.textContent = text;
  }
  return part;
}

const imported = (style) => /@import/i.test(style.textContent);

async function showSheets(css) {
  const arrivals = [...book.sheets.querySelectorAll("link[rel~=stylesheet i], style")].filter((each) => each.href || imported(each)).map(loaded);
  setPagedCss(css);
  document.documentElement.append(book.sheets);
  await Promise.all(arrivals);
  for (const { sheet, dataset } of book.sheets.querySelectorAll(":scope > [data-pagekiln-part]")) if (sheet) confine(sheet, dataset.pagekilnPart);
  await imagesIn(book.sheets);
}

// Keeps a part's rules to that part, where `html` and `body` stand for its own two outer boxes.
function confine(sheet, name) {
  const rules = [...rulesOf(sheet, { unread: [] })].filter((rule) => rule.parentStyleSheet === sheet);
  const rename = (rule) => {
    if (rule instanceof CSSStyleRule) {
      rule.selectorText = rule.selectorText.replace(/(?<![^\s,>(])(?:(body)|html|:root)(?![\w-])/g, (_, body) => (body ? "pagekiln-body" : ":scope"));
    }
    for (const inner of rule.cssRules ?? []) rename(inner);
  };
  for (const rule of rules) if (rule.styleSheet) confine(rule.styleSheet, name);
  const styling = rules.filter((rule) => rule instanceof CSSGroupingRule || rule instanceof CSSStyleRule);
  styling.forEach(rename);
  const css = styling.filter((rule) => !(rule instanceof CSSPageRule)).map((rule) => rule.cssText).join("");
  for (const rule of styling.toReversed()) sheet.deleteRule(rules.lastIndexOf(rule));
  if (css) sheet.insertRule(`@scope (pagekiln-${name}){${css}}`, sheet.cssRules.length);
}
