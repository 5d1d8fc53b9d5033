// Shows one part of the document. It starts after a forced break and ends before one, so that its first and last
// pages are laid out as in the middle of the whole. The pages outside those breaks are thrown away.

const WINDOW_CSS = `[data-pagekiln-away]{display:none!important}[data-pagekiln-seam]{break-before:page!important}`;
// These can tell a row that is gone from one that is hidden.
const FAR_SIGHTED = /:has\(|~(?!=)|:nth-[\w-]+\([^)]* of /;
// Each marked row costs time on every page, and the next part starts in one of the last pages.
const MARKED_SHARE = 0.15;

page.planParts = async (weight, depth) => {
  const whole = planCuts();
  if (whole || cuts.weights.at(-1) < 1.5 * weight) return { whole: whole ?? "" };
  cuts.canRemoveRows = !book.styleRules.some(({ selector }) => FAR_SIGHTED.test(selector));
  cuts.counters = countersAt(new Set(cuts.parentOf.keys()));
  cuts.marks = [...book.marks];
  cuts.targets = new Set([document.body, ...Object.values(book.parts)].flatMap(targetsIn));
  const stops = forcedCuts(weight);
  for (const [table, state] of cuts.tables) {
    const { from, to } = cuts.opened.get(table);
    const stretch = stops.findLastIndex((stop) => stop <= from);
    // A table in a light stretch is never cut.
    if (to > from && cuts.weights[stops[stretch + 1]] - cuts.weights[stops[stretch]] > 1.5 * weight) Object.assign(state, await findSizers(table, depth));
  }
  cuts.rowSets = new Set();
  if (book.pageRules.some(({ rule }) => rule.cssRules.length)) takeOverBoxes();
  const sided = book.pageRules.some(({ rule }) => /:(left|right)/.test(rule.selectorText)) || Boolean(book.sided);
  return { stops, sided };
};

const pathTo = (element) => (element ? [...pathTo(cuts.parentOf.get(element)), element] : []);

function change(element, attribute, value = "") {
  element.setAttribute(attribute, value);
  cuts.undo.push(() => element.removeAttribute(attribute));
}

function insert(node, put) {
  put(node);
  cuts.undo.push(() => node.remove());
  return node;
}

// The part from unit `start` of about this weight, or up to `stop` if that is near. Gives the names of its marks.
page.showPart = (start, stop, weight, padding) => {
  const near = cuts.weights[stop] - cuts.weights[start] <= 1.5 * weight;
  let end = near ? stop : cuts.weights.findIndex((sum) => sum >= cuts.weights[start] + weight);
  while (end < stop && !isRowSeam(end)) end++;
  const [first, after] = [start, end].map((index) => (index % cuts.units.length ? (isRowSeam(index) ? cuts.units[index] : cuts.forced.get(index)) : null));
  const tables = [...new Set([first, after].filter((seam) => seam?.localName === "tr").map(tableOf))];
  const extras = [
    ...tables.flatMap((table) => [...cuts.tables.get(table).sizers]),
    ...(first?.localName === "tr" ? [cuts.units[start - 1]] : []),
    ...(end < stop ? [after] : []),
  ];
  undoWindow();
  narrow(first, after, extras);

  relink();
  const part = { end, rows: [], rulers: {} };
  if (first) {
    change(first, "data-pagekiln-seam");
    // A break with nothing before it would be no break.
    if (first.localName !== "tr") insert(new Text("."), (node) => first.before(node));
    // Each of these usually adds a page, which turns a left page into a right one.
    if (padding & 1) insert(own("pad", "display:block;height:1px;break-after:page"), (node) => document.documentElement.prepend(node));
    if (padding & 2 && first.localName === "tr") change(cuts.units[start - 1], "data-pagekiln-seam");
    part.first = mark(first);
  }
  if (end < stop) {
    change(after, "data-pagekiln-seam");
    part.after = mark(after);
    const from = Math.max(start + 1, Math.floor(end - Math.max((end - start) * MARKED_SHARE, 150)));
    for (let index = from; index < end; index++) part.rows.push([index, mark(cuts.units[index]), isRowSeam(index) && tableOf(cuts.units[index]) === tableOf(after)]);
  } else if (after) {
    const ending = insert(own("end", "display:block;position:relative;height:1px;break-before:page"), (node) => after.before(node));
    for (const standIn of Array.from({ length: rhythm().period - 1 }, () => own("gap", "display:none"))) insert(standIn, (node) => after.before(node));
    const dot = (css) => mark(ending.appendChild(own("mark", `width:1px;height:1px;${css}`)));
    // Each pair is apart if a float reaches over the break.
    part.pairs = ["left", "right"].map((side) => [dot(`float:${side}`), dot(`position:absolute;top:0;${side}:0`)]);
    part.after = mark(ending);
  }
  for (const table of tables) {
    const isAtEnd = end < stop && tableOf(after) === table;
    let beside = isAtEnd ? after : cuts.units[start - 1];
    for (let step = 0; !isAtEnd && step < rhythm().back; step++) beside = beside.previousElementSibling ?? beside;
    const put = (node) => (isAtEnd ? beside.after(node) : beside.before(node));
    // With these, and as a copy of its neighbour, the ruler leaves selectors to match the other rows as they did.
    for (let count = 1; count < rhythm().period; count++) insert(force(likeRow(beside), { display: "none" }), put);
    part.rulers[cuts.opened.get(table).from] = [...insert(ruler(likeRow(beside), cuts.tables.get(table).columns), put).querySelectorAll("pagekiln-mark")].map(mark);
  }
  setPagedCss(WINDOW_CSS + countersCss([...pathTo(first), ...extras, ...[...cuts.kept].filter((element) => element.isConnected)]));
  return part;
};

function likeRow(row) {
  const copy = row.cloneNode(false);
  for (const name of ["id", "style", "data-pagekiln-away", "data-pagekiln-seam", "data-pagekiln-count"]) copy.removeAttribute(name);
  return copy;
}

// Hides all before `first`, and all from `after` on, except `extras`.
function narrow(first, after, extras) {
  const [opening, closing] = [first, after].map((seam) => new Map(pathTo(seam).slice(1).map((child) => [cuts.parentOf.get(child), child])));
  const wanted = new Set([...extras, ...[...cuts.kept].filter((element) => cuts.parentOf.get(element).localName !== "table")].flatMap(pathTo));
  const rowSets = new Set();
  const visit = (parent, outside) => {
    const { children, nodes, position } = cuts.opened.get(parent);
    const low = outside ? Infinity : (position.get(opening.get(parent)) ?? 0);
    const high = position.get(closing.get(parent)) ?? children.length;
    const isInside = (index) => index >= low && (index < high || (index === high && children[index] !== after));
    const isNeeded = (child) => wanted.has(child) || cuts.kept.has(child);
    let present = children;
    if (cuts.canRemoveRows && parent.matches("table, thead, tbody, tfoot")) {
      const needed = [...wanted, ...cuts.kept].filter((child) => position.has(child)).map((child) => position.get(child));
      for (let index = Math.max(low - rhythm().back - 2, 0); rhythm().back && index < low && low < Infinity; index++) needed.push(index);
      const inside = children.slice(low, high).map((_, offset) => low + offset);
      present = withStandIns(parent, children, [...new Set([...inside, ...needed])].sort((a, b) => a - b));
      rowSets.add(parent);
    } else {
      let index = -0.5;
      for (const node of nodes) {
        if (position.has(node)) index = position.get(node) + 0.5;
        else if (hasWords(node) && (index < (opening.has(parent) || outside ? low : -1) || index > high)) blank(node);
      }
    }
    for (const child of present) {
      const inside = isInside(position.get(child));
      const crossed = (child === opening.get(parent) && child !== first) || (child === closing.get(parent) && child !== after);
      if (!inside && !isNeeded(child)) change(child, "data-pagekiln-away");
      else if (cuts.opened.has(child) && (crossed || !inside)) visit(child, !inside);
    }
  };
  visit(document.documentElement, false);
  for (const parent of cuts.rowSets) if (!rowSets.has(parent)) refill(parent);
  cuts.rowSets = rowSets;
}

function blank(text) {
  const { data } = text;
  text.data = "";
  cuts.undo.push(() => (text.data = data));
}

// Even hidden rows cost time in every part. A few hidden stand-ins keep the others' :nth-child() as it was.
function withStandIns(parent, children, indexes) {
  const content = new DocumentFragment();
  parent.replaceChildren();
  [...indexes, children.length].forEach((index, at) => {
    const gap = index - (indexes[at - 1] ?? -1) - 1;
    content.append(...standIns(gap, parent.localName === "table" ? "tbody" : "tr"), ...children.slice(index, index + 1));
  });
  parent.append(content);
  return indexes.map((index) => children[index]);
}

// Hidden elements do not count, so each element after a gap is told where its counters stand.
function countersCss(elements) {
  return [...new Set(elements)].map((element, number) => {
    const values = [...(cuts.counters.get(element)?.own ?? [])].filter(([, stack]) => stack.length).map(([name, stack]) => `${name} ${stack.at(-1).value}`);
    if (!values.length) return "";
    change(element, "data-pagekiln-count", number);
    return `[data-pagekiln-count="${number}"]{counter-set:${values.join(" ")}!important}`;
  }).join("");
}

// A link is drawn only if its target exists, and a target is noted only if a link to it does.
function relink() {
  book.links?.replaceChildren();
  book.marks = new Map(cuts.marks.filter(([element]) => element.isConnected && !element.closest("[data-pagekiln-away]")));
  for (const name of book.marks.values()) linkTo(decodeURIComponent(name));
  for (const target of cuts.targets) {
    linkTo(target.id || target.name);
    if (!target.isConnected) book.links.append(Object.assign(own("target"), { id: target.id || target.name }));
  }
}

function refill(parent) {
  parent.replaceChildren();
  for (const node of cuts.opened.get(parent).nodes) parent.append(node);
}

const undoWindow = () => cuts.undo.splice(0).forEach((undo) => undo());

page.showWhole = () => {
  undoWindow();
  cuts.rowSets.forEach(refill);
  relink();
  setPagedCss("");
};
