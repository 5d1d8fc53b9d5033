// The product's side of a page. It runs in an isolated world: the same DOM, but none of the page's globals.
const page = {};
const ownSheet = new CSSStyleSheet();

// The next page in the same origin would inherit a content security policy. The page cannot reach this observer.
const POLICY = 'meta[http-equiv="content-security-policy" i]';
const holdsPolicy = (node) => node.nodeType === Node.ELEMENT_NODE && (node.matches(POLICY) || node.querySelector(POLICY));
const policies = new MutationObserver((records) => {
  const isSuspect = ({ attributeName, removedNodes }) => attributeName || [...removedNodes].some(holdsPolicy);
  const added = records.length > 20 ? [document.documentElement] : records.flatMap(({ addedNodes }) => [...addedNodes]);
  if (records.some(isSuspect) || added.filter(Boolean).some(holdsPolicy)) pagekilnTrace("");
});

// Going to a `javascript:` address gives the page new globals and a new document, without the browser process.
page.renew = (title) => location.replace(`javascript:'<title>${title}</title>'`);
page.title = () => document.title;

page.leave = (url) => {
  // This drops the page's listeners, so none of them runs while the next document is in the tab.
  document.open();
  document.close();
  // The page may have put data into its address, and asked for that to be passed on.
  document.head.append(Object.assign(document.createElement("meta"), { name: "referrer", content: "no-referrer" }));
  location.replace(url);
};

page.prepare = (folder, css, shared) => {
  if (!shared) policies.observe(document, { subtree: true, childList: true, attributeFilter: ["http-equiv"] });
  if (location.pathname !== "/" + folder) history.replaceState(null, "", "/" + folder);
  ownSheet.replaceSync(css);
  if (!document.adoptedStyleSheets.includes(ownSheet)) document.adoptedStyleSheets.push(ownSheet);
  if (firstSheet?.isConnected) outrankPageRules();
};

// Loads a document into a shared tab and surveys it, all in one round trip.
page.write = async (html, keepsHead) => {
  dropAdoptedSheets();
  document.open();
  document.write(html);
  document.close();
  if (document.readyState !== "complete") await new Promise((done) => addEventListener("load", done));
  written = keepsHead ? allButContent() : null;
  return page.survey([], {}, true);
};

// They outlast a document.
function dropAdoptedSheets() {
  if (document.adoptedStyleSheets.length > 1) document.adoptedStyleSheets = [ownSheet];
}

// What `write` made of the head, to tell whether paged layout or finishing has changed it since.
let written;
function allButContent() {
  const root = document.documentElement.cloneNode(false);
  root.append(...[...document.documentElement.childNodes].map((node) => node.cloneNode(node !== document.body)));
  root.querySelector("title")?.replaceChildren();
  return root;
}

// As `write`, for a document with the head of the one that is here, which spares the browser a load and its events.
// Gives nothing if that head is no longer as it was.
page.refill = async (title, body) => {
  const { documentElement: root, head, body: old } = document;
  for (const node of [...root.children]) if (node !== head && node !== old) node.remove();
  for (const node of [...head.children]) {
    if (node.isOwn || node.localName === "pagekiln-links") node.remove();
    else if (node.original) Object.assign(node, { textContent: node.original, original: null });
  }
  if (!allButContent().isEqualNode(written)) return null;
  dropAdoptedSheets();
  const titled = title !== null && document.querySelector("title");
  if (titled && titled.innerHTML !== title) titled.innerHTML = title;
  document.body.innerHTML = body;
  await imagesIn(document.body);
  return page.survey([], {}, true);
};

// `images` have been requested since the last survey, and `sheets` has the text of other origins' CSS.
page.survey = async (images, sheets, shared, hidden = shared) => {
  const styles = readStyles(sheets, shared);
  const [brokenImages, brokenFonts] = [await unreadableImages(images), await failedFonts(hidden)];
  const rows = [...document.getElementsByTagName("table")].reduce((most, table) => Math.max(most, table.rows.length), 0);
  return { ...styles, elements: document.all.length, rows, rtl: isRightToLeft(), brokenImages, brokenFonts, animated: hidden && styles.animated && hasAnimations() };
};

const isRightToLeft = () => getComputedStyle(document.body ?? document.documentElement).direction === "rtl";

function hasAnimations() {
  // A hidden document starts none.
  ownSheet.disabled = true;
  const found = document.getAnimations().length > 0;
  ownSheet.disabled = false;
  return found;
}
