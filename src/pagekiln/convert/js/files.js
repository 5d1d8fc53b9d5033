// Finds images and fonts that arrived but are of no use.

// Chromium's cache holds a file only while something refers to it, and a shared tab wants it again.
const kept = new Map();
const refreshed = new WeakSet();

const loaded = (element) => new Promise((done) => ["load", "error"].forEach((name) => element.addEventListener(name, done)));
const imagesIn = (root) => Promise.all([...root.getElementsByTagNameNS("http://www.w3.org/1999/xhtml", "img")].filter((image) => !image.complete).map(loaded));

async function unreadableImages(requested) {
  const doubtful = new Set(requested);
  for (const image of document.images) {
    const url = image.currentSrc || image.src;
    if (!image.naturalWidth && image.getAttribute("src")?.trim()) doubtful.add(url);
    else if (url.startsWith("data:")) doubtful.delete(url);
  }
  // Chromium asks for none of these, and draws a grey box.
  for (const plugin of document.querySelectorAll("embed, object")) {
    const url = plugin.src || plugin.data;
    if (url && (plugin.type === "application/pdf" || /\.pdf($|[?#])/i.test(url))) doubtful.add(url);
  }
  const results = await Promise.all([...doubtful].map((url) => kept.get(url)?.verdict ?? loadImage(url)));
  return results.filter(Boolean);
}

page.isImage = async (url) => !(await (kept.get(url)?.verdict ?? loadImage(url)));

function loadImage(url) {
  const image = new Image();
  const verdict = new Promise((done) => Object.assign(image, { onload: () => done(null), onerror: () => done(url), src: url }));
  kept.set(url, { image, verdict });
  return verdict;
}

async function failedFonts(hidden) {
  if (!document.fonts.size) return [];
  // Layout is what asks for fonts. In a hidden document only the print lays out.
  if (!hidden) document.documentElement?.getBoundingClientRect();
  await Promise.allSettled([...document.fonts].filter((face) => face.status === "loading").map((face) => face.loaded));
  const faces = [...document.fonts];
  const ready = faces.filter((face) => face.status === "loaded");
  for (const face of ready) kept.set([face.family, face.weight, face.style, face.stretch, face.unicodeRange].join(), face);
  if (ready.some((face) => ["optional", "fallback"].includes(face.display) && !refreshed.has(face))) refreshFonts();
  return [...new Set(faces.filter((face) => face.status === "error").map((face) => face.family))];
}

// With these values of font-display, a font that came late is never used. A new face finds it in the cache.
function refreshFonts() {
  const sheets = [...document.styleSheets].filter((sheet) => !sheet.disabled);
  for (const disabled of [true, false]) {
    for (const sheet of sheets) sheet.disabled = disabled;
    document.documentElement.getBoundingClientRect();
  }
  for (const face of document.fonts) refreshed.add(face);
}
