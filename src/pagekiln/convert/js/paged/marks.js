// Asks Chromium where elements land: it writes the place of each link's target into the PDF.

// Gives the name under which the element's place will be found.
function mark(element) {
  if (!book.marks.has(element)) {
    let target = element;
    // A repeated id leads to its first owner, and the author's rules may need it.
    while (target.id && document.getElementById(target.id) !== target) {
      target = target.firstElementChild ?? target.insertBefore(own("mark"), target.firstChild);
    }
    target.id ||= `pagekiln-${book.ids++}`;
    book.marks.set(element, linkTo(target.id));
  }
  return book.marks.get(element);
}

function linkTo(id) {
  book.links ??= (document.head ?? document.documentElement).appendChild(own("links", "display:none"));
  const link = book.links.appendChild(document.createElement("a"));
  link.href = `#${encodeURIComponent(id)}`;
  return link.hash.slice(1);
}

function placeOf(element) {
  const [page, x, y] = book.places[book.marks.get(element)] ?? [];
  return page === undefined ? null : { page, x, y };
}

function findTarget(fragment) {
  const names = [fragment, new URLSearchParams(`name=${fragment.replace(/[+&]/g, encodeURIComponent)}`).get("name")];
  return names.map((name) => document.getElementById(name) ?? document.querySelector(`a[name="${CSS.escape(name)}"]`)).find(Boolean);
}

const targetsIn = (root) => [...root.querySelectorAll("a[href^='#']")].map((link) => findTarget(link.getAttribute("href").slice(1))).filter(Boolean);

function takesRoom(element) {
  if (!isShown(element) || /absolute|fixed/.test(getComputedStyle(element).position)) return false;
  return breaksAt(element, "after") || element.matches("img, svg, canvas, :has(img, svg, canvas)") || /\S/.test(element.textContent);
}

// The nearest sibling in the flow. Bare text has no place, so an empty element is put beside it.
function neighbour(element, way) {
  for (let near = element[way]; near; near = near[way]) {
    if (hasWords(near)) return near.parentNode.insertBefore(own("mark"), way === "nextSibling" ? near : near.nextSibling);
    if (near.localName === "pagekiln-mark" || (near.nodeType === Node.ELEMENT_NODE && takesRoom(near))) return near;
  }
  return null;
}

// The first thing in the flow after an element and all that it holds.
const following = (element) => (element.matches("html, body") ? null : (neighbour(element, "nextSibling") ?? following(element.parentElement)));

// The element whose page counts as this one's. One without a box has no place of its own.
function anchorOf(element) {
  if (isShown(element) && getComputedStyle(element).display !== "contents") return element;
  const first = isShown(element) && [...element.childNodes].find((node) => hasWords(node) || (node.nodeType === Node.ELEMENT_NODE && takesRoom(node)));
  if (first) return hasWords(first) ? element.insertBefore(own("mark"), first) : anchorOf(first);
  const near = isShown(element.parentElement) && (neighbour(element, "nextSibling") ?? neighbour(element, "previousSibling"));
  return anchorOf(near || element.parentElement);
}
