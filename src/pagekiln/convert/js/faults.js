// Closer looks, taken only when the PDF shows that something is wrong.

function* elementsIn(root) {
  for (const element of root.querySelectorAll("*")) {
    yield element;
    if (element.shadowRoot) yield* elementsIn(element.shadowRoot);
    if (element.contentDocument) yield* elementsIn(element.contentDocument);
  }
}

const textNodesOf = (element) => [...element.childNodes].filter((node) => node.nodeType === Node.TEXT_NODE);

// The characters that are drawn just like one that no font has.
page.undrawable = () => {
  const pen = new OffscreenCanvas(1, 1).getContext("2d");
  const shape = (character) => {
    const box = pen.measureText(character);
    return [box.width, box.actualBoundingBoxLeft, box.actualBoundingBoxRight, box.actualBoundingBoxAscent].join();
  };
  const byFont = new Map();
  const note = (family, text) => {
    if (!byFont.has(family)) byFont.set(family, new Set());
    for (const [character] of text.matchAll(/[^ -~\n\r\t]/gu)) byFont.get(family).add(character);
  };
  ownSheet.disabled = true;
  for (const element of elementsIn(document)) {
    if (!element.checkVisibility()) continue;
    note(getComputedStyle(element).fontFamily, textNodesOf(element).map((node) => node.data).join("") + (element.value ?? ""));
    for (const pseudo of ["::before", "::after"]) {
      const { fontFamily, content } = getComputedStyle(element, pseudo);
      note(fontFamily, content);
    }
  }
  ownSheet.disabled = false;
  return [...byFont].flatMap(([family, characters]) => {
    pen.font = `100px ${family}`;
    const missing = shape("\u{10FFFD}");
    return [...characters].filter((character) => character === "\f" || shape(character) === missing);
  });
};
