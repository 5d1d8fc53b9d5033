// The steps of paged layout, as `paged/layout.py` calls them.

// `rewritten` has the new text for each inline style that uses what Chromium lacks.
async function restyle(rewritten) {
  const styles = [...document.querySelectorAll("style")].filter((style) => Object.hasOwn(rewritten, style.textContent));
  const imports = styles.filter(imported).map(loaded);
  for (const style of styles) {
    // `page.refill` puts this back, but does not wait for imports.
    if (!imported(style)) style.original = style.textContent;
    style.textContent = rewritten[style.textContent];
  }
  for (const element of document.querySelectorAll(PAGED_STYLE)) element.style.cssText = rewritten[element.getAttribute("style")] ?? element.style.cssText;
  await Promise.all(imports);
}

page.openBook = async (given) => {
  await restyle(given.rewritten);
  openBook({ ...given, faults: [], anchors: new Map(), places: {}, title: given.title ?? document.title, rtl: getComputedStyle(document.documentElement).direction === "rtl" });

  findRunningElements();
  findStrings();
  findPageNames();
  findRestarts();
  book.contents = wrappedContents();
  findReferences();
  refuseMisplacedFunctions();
  readRunningText();
  if (needsOwnBoxes() || book.restarts.length) takeOverBoxes();
  book.counters = countersAt(new Set(book.strings.size || book.references.length ? book.anchors.keys() : []));
  const headings = given.outline ? findHeadings() : [];
  const tables = findCarriedTables();
  for (const anchor of book.anchors.values()) mark(anchor);
  const bookmarks = headings.map(({ element, level, title }) => [level, title, mark(element)]);
  buildLeaders();
  fillReferences();
  const found = book.header || book.footer || hasGrowingBoxes() ? await makeRoom() : null;
  // The first print only finds the pages for the references, and takes half the time if it draws nothing.
  book.blind = book.shared && book.references.length > 0;
  setPagedCss("");
  return { faults: book.faults, found, bookmarks, tables, moving: book.references.length > 0 };
};

function findHeadings() {
  const headings = [...new Set([...document.querySelectorAll("h1, h2, h3, h4, h5, h6, [role=heading]"), ...marked("bookmark-level")])];
  return headings.sort(inOrder).filter(isShown).flatMap((element) => {
    const level = Number(marker(element, "bookmark-level") || element.ariaLevel || (/^h(\d)$/.exec(element.localName)?.[1] ?? 2));
    const title = wordsOf(element) || element.querySelector("img")?.alt;
    return level > 0 && title && getComputedStyle(element).visibility === "visible" ? [{ element: anchorOf(element), level, title }] : [];
  });
}

page.startCarrying = (sums) => {
  startCarrying(sums);
  setPagedCss("");
};

// Takes in where a print put things, and tells whether the document has changed for it. If that print
// `isFinal` and right, the sheets are drawn at once, which saves a call.
page.revise = async (places, sizes, isFinal) => {
  book.places = places;
  readPages(sizes);
  const changed = [book.blind, fillReferences(), stepCarrying(), book.fillPageNumbers?.()].includes(true);
  book.blind = false;
  setPagedCss("");
  const sheets = Boolean(book.header || book.footer || book.ownBoxes || book.fixedCopies?.length);
  if (sheets && isFinal && !changed) await drawSheets(null);
  return { changed, faults: book.faults, sheets };
};
