// A table's columns are as wide as its widest cells. So each part also holds the rows that have those cells, on
// pages that are thrown away, and the parts' columns are then compared.

// More kinds of cell than this come from generated classes or styles.
const MOST_KINDS = 80;
const SHORTLIST = 40;

// `depth` is how many rows are taken for each kind of cell.
async function findSizers(table, depth) {
  const { from, to } = cuts.opened.get(table);
  const rows = cuts.units.slice(from, to).filter((unit) => unit.localName === "tr");
  const kinds = new Map();
  const note = (key, column, element, row, text) => {
    if (!kinds.has(key) && kinds.size >= MOST_KINDS) key = column;
    (kinds.get(key) ?? kinds.set(key, { element, rows: [], texts: [] }).get(key)).rows.push(row);
    kinds.get(key).texts.push(text);
  };
  const look = (element) => `${element.localName}.${element.getAttribute("class")}{${element.getAttribute("style")}}`;
  let columns = 0;
  for (const row of rows) {
    const rowLook = look(row.parentElement) + look(row);
    let column = 0;
    for (let cell = row.firstElementChild; cell; cell = cell.nextElementSibling) {
      const inside = cell.firstElementChild ? [...cell.querySelectorAll(":not(svg *)")] : [];
      const key = `${column}+${cell.colSpan}${rowLook}${look(cell)}${inside.map(look)}`;
      note(key, column, cell, row, cell.textContent);
      for (const inner of inside) {
        if (inner.matches("img, svg")) note(key + look(inner), column, inner, row, parseFloat(inner.getAttribute("width")) || inner.naturalWidth || 0);
        // Each of its lines may be the widest.
        else note(key + look(inner), column, inner.localName === "br" ? cell : inner, row, inner.localName === "br" ? (inner.previousSibling?.textContent ?? "") : inner.textContent);
        if (inner.localName === "br" || inner === cell.lastElementChild) note(`${key}after`, column, cell, row, inner.nextSibling?.textContent ?? "");
      }
      column += cell.colSpan;
    }
    columns = Math.max(columns, column);
  }
  // The first row decides a fixed layout, and the last has the highest counters.
  const sizers = new Set([rows[0], rows.at(-1)]);
  for (const kind of kinds.values()) for (const index of await widestOf(kind, depth)) sizers.add(kind.rows[index]);
  sizers.delete(undefined);
  return { sizers, columns };
}

// A row whose marks show each column's width. Places come in whole pixels, and a 64th can move a word to the next
// line, so some of the marks magnify the fraction.
function ruler(row, columns) {
  force(row, { all: "unset", display: "table-row" });
  for (let column = 0; column < columns; column++) {
    const cell = row.appendChild(own("cell", "display:table-cell;overflow:clip"));
    for (const offset of ["50%", "mod(100%, 4px) * 2", "mod(100%, 0.5px) * 16", "mod(100%, 0.125px) * 64"]) {
      cell.append(own("mark", `display:block;width:0;margin-inline-start:calc(${offset})`));
    }
  }
  return row;
}

// The indexes of the widest texts, and of those with the widest words.
async function widestOf({ element, texts }, depth) {
  const style = getComputedStyle(element);
  const pen = new OffscreenCanvas(1, 1).getContext("2d");
  const font = `${style.fontStyle} ${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
  await document.fonts.load(font).catch(() => {});
  Object.assign(pen, { font, letterSpacing: style.letterSpacing === "normal" ? "0px" : style.letterSpacing });
  const [upper, tabular] = [style.textTransform === "uppercase", /tabular|tnum/.test(style.fontVariantNumeric + style.fontFeatureSettings)];
  const shown = (text) => (upper ? text.toUpperCase() : text).replace(/[ \t\n\r]+/g, " ").replace(tabular ? /\d/g : /$^/, "0").trim();
  // Adding up letters is quick, and wrong only by the kerning.
  const widths = [];
  const [wholes, words] = [new Float32Array(texts.length), new Float32Array(texts.length)];
  texts.forEach((text, index) => {
    if (typeof text === "number") return void (wholes[index] = words[index] = text);
    let [word, blank] = [0, true];
    for (let at = 0; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (code <= 32 && blank) continue;
      blank = code <= 32;
      const width = (widths[code] ??= pen.measureText(shown(text[at]) || " ").width);
      wholes[index] += width;
      word = blank || code > 0x2e80 ? 0 : word + width;
      if (word > words[index]) words[index] = word;
      if (code === 45) word = 0;
    }
  });
  const exact = (index) => (typeof texts[index] === "number" ? texts[index] : pen.measureText(shown(texts[index])).width);
  const shortlist = topOf(wholes, texts, SHORTLIST * depth).map((index) => [exact(index), index]);
  return [...shortlist.sort((a, b) => b[0] - a[0]).slice(0, depth).map(([, index]) => index), ...topOf(words, texts, depth)];
}

function topOf(scores, texts, count) {
  const top = [];
  scores.forEach((score, index) => {
    if ((top.length === count && score <= scores[top.at(-1)]) || top.some((other) => texts[other] === texts[index])) return;
    top.splice(top.findLastIndex((other) => scores[other] >= score) + 1, 0, index);
    top.length = Math.min(top.length, count);
  });
  return top;
}
