// What tags and stationery need from the document itself.

const startTag = (element) => element.cloneNode(false).outerHTML.replace(/(?<=data:)[^"]{30,}/, "…").split("</")[0].slice(0, 160);

// Lists what keeps the document from being accessible, which only its author can mend.
page.audit = (checkHeadings) => {
  const faults = [];
  let level = 0;
  ownSheet.disabled = true;
  for (const element of elementsIn(document)) {
    const heading = element.role ? element.role === "heading" && (element.ariaLevel ?? 2) : /^h([1-6])$/.exec(element.localName)?.[1];
    const picture = element.matches("img, canvas, svg:not(svg svg), [role=img]");
    if (!(heading || picture) || !element.checkVisibility({ visibilityProperty: true }) || element.closest("[aria-hidden=true]")) continue;
    if (picture && !isDescribed(element)) {
      faults.push(`${startTag(element)} has no alt text; give it ${element.localName === "img" ? 'alt, or alt=""' : 'role="img" and aria-label, or aria-hidden="true"'} if it is decoration`);
    } else if (heading && checkHeadings && (element.textContent.trim() || element.querySelector("img, svg"))) {
      if (heading > level + 1) faults.push(`${startTag(element)}${element.textContent.trim().slice(0, 40)} skips a level; the heading before it must be <h${heading - 1}> or deeper`);
      level = Number(heading);
    }
  }
  ownSheet.disabled = false;
  return { faults: faults.slice(0, 5), title: document.title, language: document.documentElement.lang };
};

function isDescribed(picture) {
  if (picture.matches("img[alt], [role=presentation], [role=none]") || picture.parentElement?.closest("[role=img]")) return true;
  if (picture.matches("svg") && picture.querySelector(":scope > title")?.textContent.trim()) return true;
  return picture.matches("img, [role=img]") && ["aria-label", "aria-labelledby", "title"].some((name) => picture.getAttribute(name)?.trim());
}

// A cell that paints nothing gets no tag, and the cells after it would be read under the wrong heading.
page.keepEmptyCells = () => {
  const empty = [...document.querySelectorAll("td, th, [role$=cell]")].filter((cell) => !cell.textContent.trim());
  const clear = empty.filter((cell) => getComputedStyle(cell).backgroundColor === "rgba(0, 0, 0, 0)");
  for (const cell of clear) cell.style.cssText += ";background-color:#ffffff01!important;print-color-adjust:exact";
};

// Anywhere but in the flow, a signature could cover something.
page.makeRoomForSignature = () => {
  if (document.querySelector('a[href="pagekiln:signature"]')) return;
  const place = Object.assign(document.createElement("a"), { href: "pagekiln:signature" });
  place.style.cssText = "all:initial;display:block;clear:both;break-inside:avoid;width:min(56mm,100%);height:16mm;margin:6mm 0 0 auto";
  document.documentElement.append(place);
  const placed = [...document.querySelectorAll("body *")].filter((element) => getComputedStyle(element).position === "absolute");
  const overlap = placed.reduce((most, element) => Math.max(most, element.getBoundingClientRect().bottom), 0) - place.getBoundingClientRect().top;
  if (overlap > -23) place.style.marginTop = `calc(12mm + ${overlap}px)`;
};

// The page's own ground, and white wrappers around all of its content, would hide the stationery.
page.clearGround = () => {
  const wrappers = document.querySelectorAll(":is(body, body > *) > :is(div, main, section, article)");
  const white = [...wrappers].filter((element) => getComputedStyle(element).backgroundColor === "rgb(255, 255, 255)");
  for (const element of [document.documentElement, document.body, ...white]) element?.style.setProperty("background-color", "transparent", "important");
};
