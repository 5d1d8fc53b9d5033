// What stands in the pages' margins is printed apart, as a sheet for each page, and then laid over it.

const EDGES = {
  top: ["top-left", "top-center", "top-right"],
  bottom: ["bottom-left", "bottom-center", "bottom-right"],
  left: ["left-top", "left-middle", "left-bottom"],
  right: ["right-top", "right-middle", "right-bottom"],
};
const CORNERS = ["top-left-corner", "top-right-corner", "bottom-left-corner", "bottom-right-corner"];
const NO_BOXES = [...Object.values(EDGES).flat(), ...CORNERS].map((name) => `@${name}{content:none!important}`).join("");
const SHEET_CSS = `[data-pagekiln-shell]::before,[data-pagekiln-shell]::after{content:none!important}
  pagekiln-sheets,pagekiln-sheets *{animation:none!important;transition:none!important}
  pagekiln-body{display:flow-root}:where(pagekiln-body) :where(div,p,header,footer,section,table){max-width:-webkit-fill-available}
  pagekiln-box::before{content:var(--pagekiln-box)}:root>pagekiln-sheets{display:block!important}`;
const BARE_ROOT = `margin:0!important;padding:0!important;border:0!important;background:none!important;
  width:auto!important;height:auto!important;min-width:0!important;min-height:0!important;max-width:none!important;columns:auto!important;
  overflow:visible!important;writing-mode:horizontal-tb!important`;
const ONLY_SHEETS = `:root{${BARE_ROOT}}
  :root>:not(pagekiln-sheets),:root::before,:root::after{display:none!important}`;

// Chromium draws margin boxes itself unless one needs more than it knows. Those of an edge share its width.
const needsOwnBoxes = () => book.pageRules.some(({ rule }) => [...rule.cssRules].some((box) => WRAPPED.test(box.style.content)));

function takeOverBoxes() {
  if (!book.ownBoxes) book.pageCss += `@page{${NO_BOXES}}`;
  book.ownBoxes = true;
}

async function drawSheets(wanted) {
  const counted = book.pages.filter(({ style }) => isCounted(style));
  const papers = new Map();
  for (const each of book.pages.filter(({ index }) => wanted?.includes(index) ?? true)) {
    const paper = papers.get(`${each.size}`) ?? papers.set(`${each.size}`, { name: `pagekiln-${papers.size}`, size: each.size }).get(`${each.size}`);
    const kinds = [each.side, each === counted[0] && "first", each === counted.at(-1) && "last"];
    book.sheets.append(sheetFor(each, paper.name, kinds));
  }
  const bare = `margin:0!important;padding:0!important;border:0!important;background:none!important;width:auto!important;height:auto!important;${NO_BOXES}`;
  book.pageCss = [...papers.values()].map(({ name, size }) => `@page ${name}{size:${size[0]}px ${size[1]}px!important;${bare}}`).join("");
  book.links?.remove();
  // What was set on the root to make the document whole outranks any rule.
  if (document.documentElement.style.length) document.documentElement.style.cssText += BARE_ROOT;
  if (document.body?.style.getPropertyPriority("display")) force(document.body, { display: "none" });
  await showSheets(`${SHEET_CSS}${ONLY_SHEETS}@media (min-height:2px){:root{display:block!important}}`);
}

page.drawSheets = drawSheets;

function sheetFor({ index, size, style, number, total, counters }, paper, kinds) {
  const [width, height] = size;
  const sheet = own("sheet", `display:block;contain:strict;break-before:page;page:${paper};width:${width}px;height:${height - 1}px;overflow-clip-margin:1px`);
  sheet.style.counterReset = counters;
  for (const { property, parts } of book.contents) if (calls(parts, "string").length) setContent(sheet, property, resolve(parts, null, index));
  const margins = marginsOn(style, size);
  const [top, right, bottom, left] = snapped(style, size, style.room ? margins.with(0, style.room.top).with(2, style.room.bottom) : margins);
  const area = (x, y, across, down, css) => own("area", `position:absolute;left:${x}px;top:${y}px;width:${across}px;height:${down}px;${css}`);

  if (book.fixedCopies?.length) {
    const [across, down] = [width - left - right, height - top - bottom].map((side) => side / book.scale);
    const fixed = sheet.appendChild(area(left, top, across, down, `display:block;scale:${book.scale};transform-origin:0 0`));
    fixed.toggleAttribute("data-pagekiln-fixed");
    fixed.append(...book.fixedCopies.map((copy) => copy()));
  }
  for (const name of isCounted(style) ? Object.keys(book.parts) : []) {
    const room = name === "header" ? top : kinds.includes("last") ? style.room.end : style.room.bottom;
    const place = area(left, name === "header" ? 0 : height - room, width - left - right, room, "display:block;align-content:center");
    const part = partFor(name, kinds, number, total);
    // What is placed absolutely gives it no height of its own.
    if (book.placed.has(name)) part.style.height = `${style.heights[name === "header" ? "top" : kinds.includes("last") ? "end" : "bottom"]}px`;
    place.append(withAncestors(part, document.body));
    sheet.append(place);
  }
  if (book.ownBoxes) {
    const context = sheet.appendChild(own("context", `${style.css}display:contents;counter-reset:none;counter-increment:none;counter-set:none`));
    const across = { left: [0, left], right: [width - right, right], between: [left, width - left - right] };
    const down = { top: [0, top], bottom: [height - bottom, bottom], between: [top, height - top - bottom] };
    for (const [edge, names] of [...Object.entries(EDGES), ...CORNERS.map((name) => [name, [name]])]) {
      const boxes = names.map((name) => marginBox(name, style.boxes[name], index));
      const [x, wide] = across[/left|right/.exec(edge)?.[0] ?? "between"];
      const [y, high] = down[/top|bottom/.exec(edge)?.[0] ?? "between"];
      if (boxes.some(Boolean)) context.appendChild(area(x, y, wide, high, "")).append(...arrange(boxes, /^(left|right)$/.test(edge), context.lastChild));
    }
  }
  return sheet;
}

// The middle box stays in the middle. Without one, the outer two share the edge by their contents.
function arrange(boxes, upright, edge) {
  const sharing = boxes[1] ? "flex:1 1 0" : "flex:1 1 auto";
  const flow = upright ? "column" : book.rtl ? "row-reverse" : "row";
  edge.style.cssText += `display:flex;flex-direction:${flow};justify-content:space-between`;
  if (!upright) edge.style.containerType = "inline-size";
  return boxes.map((box, position) => {
    if (!box) return own("gap", boxes[1] ? sharing : "");
    const sized = box.style.getPropertyValue(upright ? "height" : "width").replace("auto", "");
    const slot = position !== 1 && boxes[1] && sized ? own("slot", `${sharing};min-width:0;display:flex;flex-direction:${flow};justify-content:${position ? "flex-end" : "flex-start"}`) : box;
    if (slot !== box) slot.append(box);
    // A percentage is of the whole edge, and not of what the middle box leaves.
    if (slot !== box && !upright) box.style.width = sized.replace(/%$/, "cqw");
    box.style.flex = sized ? "none" : position !== 1 ? sharing.slice(5) : boxes[0] || boxes[2] ? "0 1 auto" : "1000 1 auto";
    return slot;
  });
}

function marginBox(name, css, pageIndex) {
  if (!css) return null;
  const inward = { left: "right", right: "left" };
  const [, edge, position, corner] = /(\w+)-(\w+)(-corner)?/.exec(name);
  const align = corner ? inward[position] : inward[edge] ? "center" : position;
  const box = own("box", `display:block;text-align:${align};vertical-align:${inward[edge] ? position : "middle"};${css}`);
  const { content, verticalAlign } = box.style;
  if (/^(|none|normal)$/.test(content)) return null;
  box.style.alignContent = { top: "start", bottom: "end" }[verticalAlign] ?? "center";
  box.style.content = "normal";
  const parts = unwrap(content)?.parts;
  setContent(box, "--pagekiln-box", parts ? resolve(parts, null, pageIndex) : content);
  for (const part of calls(parts ?? [], "element")) box.append(assignedOn(book.running, part, pageIndex)?.say() ?? "");
  return box;
}
