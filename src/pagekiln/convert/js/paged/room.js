// Measures the header and the footer, and makes room for them.

const MOST_CLEARANCE = (8 / 25.4) * 96;

// It stands in the middle of the margin, which grows until a third of it, or 8 mm, is clear on either side.
const marginFor = (height, margin) => Math.max(margin, height && height + 2 * Math.min(margin / 3, MOST_CLEARANCE));

const hasGrowingBoxes = () => book.pageRules.some(({ rule }) => [...rule.cssRules].some((box) => WRAPPED.test(box.style.content) || isLongBox(box)));

// The margin boxes of the top or bottom edge, with each of the longest things that they may show.
function sampleBoxes(edge, { style }) {
  const size = paperOf(style);
  const [, right, , left] = snapped(style, size, marginsOn(style, size));
  return [-1, -2, -3].flatMap((longest) => {
    const boxes = EDGES[edge].map((name) => marginBox(name, style.boxes[name], longest));
    if (!boxes.some(Boolean)) return [];
    const context = own("context", `${style.css}display:contents;counter-reset:none;counter-increment:none;counter-set:none`);
    const row = context.appendChild(own("area", `width:${size[0] - left - right}px;counter-reset:page 888 pages 888;align-items:start;`));
    for (const box of boxes.filter(Boolean)) box.style.cssText += "height:auto;margin-block:0;padding-block:0";
    row.append(...arrange(boxes, false, row));
    return [book.sheets.appendChild(context)];
  });
}

// Measures both parts for every kind of page that may come, and widens the margins that are too narrow.
async function makeRoom() {
  const names = new Set(["", ...book.nameChanges.map(({ name }) => name)]);
  const positions = [[true, sideOf(0)], [false, "left"], [false, "right"]];
  const all = [...names].flatMap((name) => positions.map(([first, side]) => ({ name, first, side, style: pageStyle(name, first, side) })));
  const covered = all.some(({ style }) => !isCounted(style));
  const samples = new Map();
  const sample = (name, { style, side }, first, last) => {
    const size = paperOf(style);
    const [, right, , left] = snapped(style, size, marginsOn(style, size));
    const part = partFor(name, [side, first && "first", last && "last"], "888", "888");
    const key = size[0] - left - right + part.outerHTML;
    if (!samples.has(key)) {
      const box = own("sample", `display:block;width:${size[0] - left - right}px;counter-reset:page 888 pages 888`);
      box.append(withAncestors(part, document.body));
      samples.set(key, { name, part, box: book.sheets.appendChild(box), left, right });
    }
    return samples.get(key);
  };
  const kinds = all.filter(({ style }) => isCounted(style));
  for (const kind of kinds) {
    // After a cover, no selector tells the first page from the others.
    const firsts = kind.first ? [true] : covered ? [true, false] : [false];
    const variants = (name, lasts) => (book.parts[name] ? firsts.flatMap((first) => lasts.map((last) => sample(name, kind, first, last))) : []);
    Object.assign(kind, { top: variants("header", [false, true]), bottom: variants("footer", [false]), end: variants("footer", [true]) });
    if (hasGrowingBoxes()) kind.style.boxSamples ??= ["top", "bottom"].map((edge) => sampleBoxes(edge, kind));
  }

  // A page with scripts keeps its body in view, since hiding it would start its animations again.
  await showSheets(SHEET_CSS + (book.shared ? `${ONLY_SHEETS}:root{display:block!important}` : ":root>pagekiln-sheets{position:absolute!important;visibility:hidden!important}"));
  const found = await page.survey([], {}, book.shared, false);
  samples.forEach(measure);
  for (const { style } of kinds) style.boxHeights ??= style.boxSamples?.map((each) => Math.max(0, ...each.map(({ firstChild }) => firstChild.offsetHeight)));
  for (const context of kinds.flatMap(({ style }) => style.boxSamples?.flat() ?? [])) context.remove();
  for (const { box } of samples.values()) box.remove();
  book.sheets.remove();
  setPagedCss("");
  reserveMargins(kinds, all);
  return found;
}

function measure(sample) {
  const { name, part, left, right } = sample;
  const frame = part.getBoundingClientRect();
  const inside = [...part.querySelectorAll("*")];
  const placed = inside.filter((element) => /absolute|fixed/.test(getComputedStyle(element).position));
  const boxes = [frame, ...placed.flatMap((element) => [...element.getClientRects()])];
  const span = Math.max(...boxes.map((box) => box.bottom)) - Math.min(...boxes.map((box) => box.top));
  sample.height = Math.max(span, part.scrollHeight - 2);
  if (span > frame.height + 2) book.placed.add(name);

  const range = new Range();
  const isClipped = (element) => element !== part && (getComputedStyle(element).overflowX !== "visible" || isClipped(element.parentElement));
  const inks = inside.filter((element) => !isClipped(element)).flatMap((element) => [
    ...(element.matches("img") && !placed.includes(element) ? element.getClientRects() : []),
    ...[...element.childNodes].filter(hasWords).flatMap((text) => (range.selectNodeContents(text), [...range.getClientRects()])),
  ]);
  if (inks.some((ink) => ink.left < frame.left - left - 2 || ink.right > frame.right + right + 2)) refuse("page_too_wide", `the ${name} is wider than the page`);
}

function reserveMargins(kinds, all) {
  const highest = (samples) => Math.max(0, ...samples.map(({ height }) => height));
  let extra = 0;
  for (const kind of kinds) {
    const [top, , bottom] = marginsOn(kind.style, paperOf(kind.style));
    const heights = (kind.style.heights = { top: highest(kind.top), bottom: highest(kind.bottom), end: highest(kind.end) });
    // A margin of 0 is how an author hides its boxes.
    const [overTop, overBottom] = [top, bottom].map((margin, edge) => (margin && kind.style.boxHeights?.[edge] > margin + 1 ? kind.style.boxHeights[edge] : 0));
    const room = (kind.style.room = { top: marginFor(Math.max(heights.top, overTop), top), bottom: marginFor(Math.max(heights.bottom, overBottom), bottom) });
    room.end = Math.max(room.bottom, marginFor(heights.end, bottom));
    kind.grown = room.top > top || room.bottom > bottom;
    extra = Math.max(extra, room.end - room.bottom);
    if (room.top + room.end > paperOf(kind.style)[1] - 16) refuse("invalid_request", "the header and footer leave no room on the page");
  }
  for (const { name, first, side, style } of kinds.some(({ grown }) => grown) ? all : []) {
    const [top, , bottom] = marginsOn(style, paperOf(style));
    const room = style.room ?? { top, bottom };
    book.pageCss += `@page ${CSS.escape(name)}:${first ? "first" : side}{margin-top:${room.top}px!important;margin-bottom:${room.bottom}px!important}`;
  }
  if (extra) reserveAtEnd(extra / book.scale);
}

// CSS has no selector for the last page, so its higher footer gets its room from the flow. Where the room moves
// to a new page, it takes the last block along only as that block's sibling.
function reserveAtEnd(height) {
  const isWrapper = (element) => {
    const style = getComputedStyle(element);
    const bare = style.backgroundColor === "rgba(0, 0, 0, 0)" && style.backgroundImage === "none" && style.borderStyle === "none";
    const inFlow = style.display === "block" && style.float === "none" && /static|relative/.test(style.position) && style.columnCount === "auto";
    const fixed = element.computedStyleMap().get("height").toString() !== "auto";
    return (bare || element === document.body) && inFlow && !fixed && getComputedStyle(element, "::after").content === "none";
  };
  let holder = document.documentElement;
  for (let last; (last = [...holder.children].findLast(isShown)) && last.childElementCount && !last.nextSibling?.data?.trim() && isWrapper(last); ) holder = last;
  holder.toggleAttribute("data-pagekiln-end");
  book.css += `[data-pagekiln-end]::after{content:"";display:block;clear:both;break-before:avoid;contain:size;height:${height}px}`;
}
