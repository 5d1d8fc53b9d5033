// Where a long document may be cut: at forced page breaks, and between the rows of a long table.

const ROWS_WORTH_CUTTING = 20;
const LETTERS_PER_ELEMENT = 40;

// The plan for the document in the tab. `opened` holds the elements that a cut may pass through, and `units` the
// pieces inside them, in order, that it may not.
let cuts;

// Whether its children are laid out on a page alike, whatever stood on earlier pages.
function isPlain(element) {
  const style = getComputedStyle(element);
  // Many pages give these two a height, whose end shows only if they draw something of their own.
  const clear = (each) => getComputedStyle(each).backgroundColor === "rgba(0, 0, 0, 0)";
  const unseen = style.borderStyle === "none" && style.boxShadow === "none" && [document.documentElement, document.body].some(clear);
  const top = unseen && (element === document.body || element === document.documentElement);
  const flowing = /^(block|flow-root|table|table-row-group)$/.test(style.display) || element === document.documentElement;
  const none = ["float", "transform", "background-image", "contain", "max-height", "filter", "clip-path", "mask-image"];
  return (
    flowing && !element.matches("ol, ul, fieldset, details, button") && /static|relative/.test(style.position) &&
    none.every((name) => style.getPropertyValue(name) === "none") && /^(none|inline)/.test(style.borderImageSource) &&
    style.columnCount === "auto" && style.columnWidth === "auto" && style.writingMode === "horizontal-tb" &&
    (top || !/^\d+(\.\d+)?(px|%)$/.test(style.height)) && !element.matches("tbody:has(> tr > [rowspan]:not([rowspan='1']))")
  );
}

// A part would draw such a picture without what it borrows from one that is hidden.
function sharesDrawings() {
  return [...document.querySelectorAll("svg :is(linearGradient, radialGradient, pattern, clipPath, mask, filter, marker)[id]")].some(
    (shared) => document.getElementById(shared.id) !== shared || !shared.closest("svg").innerHTML.includes(`#${shared.id}`),
  );
}

// Gives the reason why the document stays whole, or nothing.
function planCuts() {
  book.shown.clear();
  const breaking = candidates((style) => FORCED.test(style.breakBefore) || FORCED.test(style.breakAfter), "break-").filter(isShown);
  const long = [...document.querySelectorAll("table")].filter((table) => table.rows.length >= ROWS_WORTH_CUTTING);
  const holders = new Set();
  for (const inner of [...breaking.map((element) => element.parentElement), ...long.flatMap((table) => [...table.children].filter((group) => group.rows))]) {
    for (let element = inner; element && !holders.has(element); element = element.parentElement) holders.add(element);
  }
  cuts = { opened: new Map(), units: [], indexOf: new Map(), parentOf: new Map(), weights: [0], kept: new Set(), undo: [] };
  // Asking each row whether it is shown would be slow.
  const doubtful = new Set([...candidates((style) => style.display === "none", "display"), ...document.querySelectorAll("[hidden]")]);
  const open = (parent) => {
    const children = [...parent.children];
    cuts.opened.set(parent, { children, nodes: [...parent.childNodes], position: new Map(children.map((child, index) => [child, index])), from: cuts.units.length });
    for (const child of children) {
      cuts.parentOf.set(child, parent);
      cuts.indexOf.set(child, cuts.units.length);
      if (isOnEveryPage(child)) cuts.kept.add(child);
      else if (holders.has(child) && isShown(child) && isPlain(child)) open(child);
      else if ((child.localName === "tr" && !doubtful.has(child)) || isShown(child)) addUnit(child);
    }
    cuts.opened.get(parent).to = cuts.units.length;
  };
  if (!isPlain(document.documentElement) || sharesDrawings() || document.querySelector("tr :is(style, link)")) return "its parts depend on each other";
  open(document.documentElement);
  cuts.forced = new Map(breaking.flatMap(forcedSeams).map((element) => [cuts.indexOf.get(element), element]));
  cuts.barred = barredStretches();
  const tables = new Set([...cuts.opened.keys()].filter((element) => element.localName === "table"));
  cuts.tables = new Map([...tables].map((table) => [table, { sizers: null }]));
  return cuts.forced.size || tables.size ? null : "it has no forced page break and no plain long table";
}

function addUnit(element) {
  cuts.units.push(element);
  cuts.weights.push(cuts.weights.at(-1) + 1 + element.getElementsByTagName("*").length + element.textContent.length / LETTERS_PER_ELEMENT);
}

// What a table needs in every part that it reaches into.
function isOnEveryPage(element) {
  if (element.parentElement.localName !== "table") return false;
  return element.matches("caption, colgroup") || (element.localName !== "tbody" && /header|footer/.test(getComputedStyle(element).display));
}

// The outermost element that starts the new page.
function forcedSeams(element) {
  if (!cuts.parentOf.has(element) || element.parentElement.closest("table")) return [];
  const beside = (node, way) => {
    for (let near = node[way]; near; near = near[way]) if (hasWords(near) || (near.nodeType === Node.ELEMENT_NODE && isShown(near))) return near;
  };
  const isBlock = (node) => node?.nodeType === Node.ELEMENT_NODE && /^(block|flow-root|flex|grid|table)$/.test(getComputedStyle(node).display) && getComputedStyle(node).float === "none" && /static|relative/.test(getComputedStyle(node).position);
  return [["before", "previousSibling"], ["after", "nextSibling"]].flatMap(([side, way]) => {
    if (!breaksAt(element, side) || !isBlock(element)) return [];
    let outer = element;
    while (!beside(outer, way) && outer.parentElement !== document.documentElement) outer = outer.parentElement;
    const seam = side === "before" ? outer : beside(outer, way);
    return isBlock(seam) && beside(seam, "previousSibling") ? [seam] : [];
  });
}

// The index of the unit that holds an element, or of the first one in it.
function unitAt(element) {
  while (element && !cuts.indexOf.has(element)) element = element.parentElement;
  return cuts.indexOf.get(element) ?? 0;
}

// A placed element must be in the same part as the edges that it is measured from. A fixed one is in every part.
function barredStretches() {
  const stretches = [];
  for (const element of candidates((style) => /absolute|fixed/.test(style.position), "position").filter(isShown)) {
    const styles = [null, "::before", "::after"].map((pseudo) => getComputedStyle(element, pseudo));
    for (const style of styles.filter((each, index) => /absolute|fixed/.test(each.position) && (!index || each.content !== "none"))) {
      const unplaced = style.top === "auto" && style.bottom === "auto";
      let frame = style === styles[0] ? element.parentElement : element;
      while (frame && getComputedStyle(frame).position === "static" && getComputedStyle(frame).transform === "none") frame = frame.parentElement;
      if (style.position === "fixed") {
        const keepable = style === styles[0] ? cuts.parentOf.has(element) : element.matches("html, body");
        if (unplaced || !keepable) stretches.push([0, Infinity]);
        else if (style === styles[0]) cuts.kept.add(element);
      } else if (!unplaced && (!frame || cuts.opened.has(frame))) {
        const { from = 0, to } = cuts.opened.get(frame) ?? {};
        const fromTopOnly = !frame || (style.bottom === "auto" && !`${style.top}${style.height}`.includes("%"));
        stretches.push([from, fromTopOnly ? unitAt(element) : to - 1]);
      }
    }
  }
  return stretches;
}

// What is put in at a seam would shift the siblings that selectors count from the nearest end.
function isClearOfEnds(element) {
  const { exact, back } = rhythm();
  const { position, children } = cuts.opened.get(cuts.parentOf.get(element));
  const at = position.get(element);
  return (!at || element.localName !== "tr" || !(exact + back) || at > exact + back + 1) && (!at || children.length - at > exact);
}

const isFree = (index) => cuts.barred.every(([from, to]) => index <= from || index > to) && isClearOfEnds(isRow(index) ? cuts.units[index] : cuts.forced.get(index));
const isRow = (index) => cuts.units[index].localName === "tr" && !cuts.forced.has(index);
const tableOf = (row) => cuts.parentOf.get(cuts.parentOf.get(row));
const isRowSeam = (index) => cuts.units[index]?.localName === "tr" && cuts.units[index - 1]?.localName === "tr" && tableOf(cuts.units[index]) === tableOf(cuts.units[index - 1]) && isFree(index);

// The forced breaks that divide the document into stretches of at least this weight. Those are independent.
function forcedCuts(weight) {
  const chosen = [0];
  for (const index of [...cuts.forced.keys()].sort((a, b) => a - b)) {
    const worth = cuts.weights[index] - cuts.weights[chosen.at(-1)] >= weight * 0.7 && cuts.weights.at(-1) - cuts.weights[index] >= weight * 0.3;
    if (worth && isFree(index)) chosen.push(index);
  }
  return [...chosen, cuts.units.length];
}
