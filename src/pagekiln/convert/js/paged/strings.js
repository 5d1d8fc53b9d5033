// string-set and position: running(), whose values depend on the page that asks.

// Notes that an element's page, and its counters, will be asked for.
function locate(element) {
  if (!book.anchors.has(element)) book.anchors.set(element, anchorOf(element));
}

function assign(table, name, element, say) {
  locate(element);
  (table.get(name) ?? table.set(name, []).get(name)).push({ element, say });
}

// They leave the flow, and the page of what stands next to them is theirs.
function findRunningElements() {
  const running = marked("running").filter(isShown).map((element) => [element, marker(element, "running"), element.getAttribute("style") ?? ""]);
  for (const [element] of running) force(element, { display: "none" });
  book.shown.clear();
  book.running = new Map();
  for (const [element, name, style] of running) assign(book.running, name, element, () => inContext(element, style));
}

function findStrings() {
  book.strings = new Map();
  for (const element of marked("string-set")) {
    for (const [name, ...parts] of parse(marker(element, "string-set"))) {
      if (parts.length) assign(book.strings, name.text, element, () => frozen(parts, element));
    }
  }
}

// The assignment that `string(name, which)` or `element(name, which)` shows on a page.
function assignedOn(table, part, pageIndex) {
  const assignments = table.get(argument(part, 0)) ?? [];
  // Before the first print, `room.js` asks for the longest ones instead.
  if (pageIndex < 0) return assignments.toSorted((a, b) => b.element.textContent.length - a.element.textContent.length)[-1 - pageIndex] ?? assignments[0];
  if (assignments.places !== book.places) {
    assignments.places = book.places;
    assignments.byPage = book.pages.map(() => ({ here: [] }));
    for (const each of assignments) assignments.byPage[placeOf(book.anchors.get(each.element))?.page ?? 0].here.push(each);
    let entry;
    for (const onPage of assignments.byPage) [onPage.entry, entry] = [entry, onPage.here.at(-1) ?? entry];
  }
  const { entry, here } = assignments.byPage[pageIndex];
  const which = argument(part, 1);
  if (!here.length) return entry;
  if (which === "first-except") return undefined;
  if (which === "start") return startsPage(book.anchors.get(here[0].element)) ? here[0] : entry;
  return which === "last" ? here.at(-1) : here[0];
}

// One line of text above it would be more than this.
const startsPage = (element) => (placeOf(element)?.y ?? 0) - parseFloat(getComputedStyle(element).marginTop) < 10;

// A copy inside boxless copies of its ancestors, so that the same rules match it and it inherits the same.
function inContext(element, style) {
  const copy = element.cloneNode(true);
  copy.style.cssText = style;
  const canvases = (root) => [root, ...root.querySelectorAll("canvas")].filter((each) => each.localName === "canvas");
  const drawn = canvases(element);
  canvases(copy).forEach((canvas, index) => canvas.width && canvas.height && canvas.getContext("2d").drawImage(drawn[index], 0, 0));
  return withAncestors(copy, element.parentElement);
}

function withAncestors(node, parent) {
  if (!parent || parent === document.documentElement) return node;
  const shell = force(parent.cloneNode(false), { display: "contents" });
  shell.toggleAttribute("data-pagekiln-shell", true);
  shell.append(node);
  return withAncestors(shell, parent.parentElement);
}
