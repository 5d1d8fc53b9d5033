// Reads from the document's CSS what decides its paper and its path: @page rules, paged layout, and animations.

// In a shared tab a sheet's address stands for its text, and walking a framework's rules takes milliseconds.
const summaries = new Map();
const summariesBySheet = new WeakMap();
const foreignSheets = new Map();
// Signs of paged layout. `paged/css.py` has the last word on the CSS.
const PAGED_CLUE = /string-set|bookmark-level|counter-(re)?set\s*:[^;}]{0,99}\bpage\s+[1-9]|\b(target-counters?|target-text|leader|string|element|running)\(/i;
const PAGED_STYLE = '[style*="running(" i], [style*="string-set" i], [style*="bookmark-level" i], [style*="counter-reset" i][style*="page" i]';
const CARRYING_ROWS = "[data-brought-forward], [data-carried-forward]";

function readStyles(texts, shared) {
  for (const [href, text] of Object.entries(texts)) {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(text);
    foreignSheets.set(href, sheet);
  }
  if (summaries.size > 50) summaries.clear();
  const inline = [...document.querySelectorAll(PAGED_STYLE)].map((element) => element.getAttribute("style"));
  const all = { pages: [], unread: [], breakpoints: [], animated: false, pagedCss: inline, paged: Boolean(document.querySelector(CARRYING_ROWS)) };
  const risks = [];
  for (const sheet of [...document.styleSheets]) {
    if (sheet.disabled || !sheet.ownerNode || sheet.ownerNode.isOwn) continue;
    const key = () => `${sheet.media.mediaText}\0${sheet.href ?? sheet.ownerNode.textContent}`;
    // A header's sheets have been changed to keep their rules to it.
    const lasting = shared && !sheet.ownerNode.dataset?.pagekilnPart;
    let summary = lasting && (summariesBySheet.get(sheet) ?? summaries.get(key()));
    if (!summary) {
      summary = { pages: [], unread: [], breakpoints: new Set(), animated: false, risks: page.noRisks(), lasting };
      if (!sheet.href && PAGED_CLUE.test(sheet.ownerNode.textContent)) summary.pagedCss = sheet.ownerNode.textContent;
      walk(sheet, summary, true, true);
      // An import may not have arrived yet, and its address depends on the template's folder.
      if (lasting && !summary.unread.length && !summary.imports) summaries.set(key(), summary);
    }
    if (lasting && !summary.unread.length && !summary.imports) summariesBySheet.set(sheet, summary);
    all.pages.push(...summary.pages);
    risks.push(summary.risks);
    all.breakpoints.push(...summary.breakpoints);
    all.unread.push(...summary.unread);
    all.animated ||= summary.animated;
    all.paged ||= Boolean(summary.paged);
    if (summary.insists) outrankPageRules();
    if (summary.pagedCss) all.pagedCss.push(summary.pagedCss);
  }
  all.paged ||= all.pagedCss.length > 0;
  return { ...all, ...page.weighRisks(risks, shared) };
}

// Among important @page rules those of the first sheet win, and the options' are in the last.
let firstSheet;
function outrankPageRules() {
  if (!firstSheet?.isConnected) firstSheet = prependStyle();
  const css = [...ownSheet.cssRules].filter((rule) => rule instanceof CSSPageRule).map((rule) => rule.cssText).join("");
  if (firstSheet.textContent !== css) firstSheet.textContent = css;
}

function prependStyle() {
  const style = Object.assign(document.createElement("style"), { isOwn: true });
  (document.head ?? document.documentElement).prepend(style);
  return style;
}

// Whether a margin box may have more lines than its margin holds.
const isLongBox = (box) => /\\a |.{100}/i.test(box.style.content.replace(/url\(.*?\)/g, ""));

function walk(node, summary, printed, sure) {
  const media = node.media?.mediaText;
  if (media?.includes("width")) for (const [, length, em] of media.matchAll(/([\d.]+)(?:px|(r?em))/g)) summary.breakpoints.add(length * (em ? 16 : 1));
  // What a query on size will say of the paper cannot be asked here.
  if (media?.includes("(") || node instanceof CSSSupportsRule) sure = false;
  else if (media) printed &&= matchMedia(media).matches;

  if (node instanceof CSSPageRule) {
    const declared = Object.fromEntries([...node.style].map((name) => [name, node.style.getPropertyValue(name)]));
    summary.insists ||= [...node.style].some((name) => node.style.getPropertyPriority(name));
    summary.paged ||= printed && [...node.cssRules].some(isLongBox);
    if (printed) summary.pages.push({ everyPage: sure && !node.selectorText, name: node.selectorText.split(":")[0], declared });
  } else if (node instanceof CSSKeyframesRule || node instanceof CSSStartingStyleRule) {
    summary.animated = true;
  } else if (node instanceof CSSLayerStatementRule) {
    summary.paged ||= node.nameList[0] === "pagekiln";
  } else if (node instanceof CSSImportRule) {
    summary.imports = true;
    if (node.styleSheet) walk(node.styleSheet, summary, printed, sure);
  } else {
    if (node instanceof CSSStyleRule || node instanceof CSSNestedDeclarations) page.noteRule(node, summary.risks, summary.lasting);
    for (const rule of rulesOf(node, summary)) walk(rule, summary, printed, sure);
  }
}

function rulesOf(node, summary) {
  try {
    return node.cssRules ?? [];
  } catch {
    // Another origin's rules are closed to the page, so the product hands over the text that it served.
    if (!foreignSheets.has(node.href)) summary.unread.push(node.href);
    // The copy lacks what that sheet imports.
    summary.animated = true;
    summary.risks?.risky.add(":root");
    return foreignSheets.get(node.href)?.cssRules ?? [];
  }
}
