// target-counter(), target-text() and leader(): contents and cross-references.

const LEADERS = { dotted: '". "', solid: '"_"', space: '" "' };
// Enough to cross the widest paper. Lines after the first are clipped, and Chromium leaves them out.
const LEADER_MARKS = 300;
// Justification stretches the leader's one space, and no other, over what is left of the line.
const LEADER_CSS = `pagekiln-leader::before{all:unset;content:var(--pagekiln-marks) / "";position:absolute;inset:0 0.25em auto;
  height:1.2em;line-height:normal;overflow:clip;line-break:anywhere;text-indent:0;text-align:end;text-align-last:end}
  pagekiln-words::before{all:unset;content:var(--pagekiln-words)}`;

// Each wrapped `content` value in the document's style rules.
function wrappedContents() {
  const wrapped = rulesThat((style) => unwrap(style.content), "wrapped").map(({ style }) => unwrap(style.content));
  return [...new Map(wrapped.map((each) => [each.property, each])).values()];
}

function findReferences() {
  const uses = book.contents.flatMap((content) =>
    candidates((style) => style.content.includes(`${content.property},`)).filter(isShown).map((element) => ({ ...content, element })),
  );
  // The cascade shows which pseudo-element, if any, ends up with each value.
  for (const { element, property } of uses) element.style.setProperty(property, `"${property}"`);
  for (const use of uses) {
    use.pseudo = ["::before", "::after", "::marker"].find((pseudo) => getComputedStyle(use.element, pseudo).content === `"${use.property}"`);
  }
  book.references = uses.filter((use) => use.pseudo);
  for (const reference of book.references) {
    reference.targets = targetsOf(reference.parts, reference.element);
    if (calls(reference.parts, "string").length || reference.parts.some(isPageCounter)) locate(reference.element);
  }
}

// Each of these would be printed as nothing.
function refuseMisplacedFunctions() {
  const refuseAny = (parts, name, where) => calls(parts, name).forEach((part) => refuse("invalid_request", `${part.name}() cannot be used ${where}`));
  for (const box of book.pageRules.flatMap(({ rule }) => [...rule.cssRules])) refuseAny(unwrap(box.style.content)?.parts ?? [], "target-", "in a margin box");
  const running = [...book.running.values()].flat().map(({ element }) => element);
  for (const { property, parts } of book.contents.filter(({ parts }) => calls(parts, "element").length || (running.length && calls(parts, "target-").length))) {
    const users = candidates((style) => style.content.includes(`${property},`));
    if (users.some(isShown)) refuseAny(parts, "element", "outside a margin box");
    if (users.some((user) => running.some((each) => each.contains(user)))) refuseAny(parts, "target-", "in a running element");
  }
}

// Null if one of them is not in this document.
function targetsOf(parts, element) {
  const targets = new Map();
  for (const part of calls(parts, "target-")) {
    const address = addressOf(part, element);
    const target = /^#./.test(address) && findTarget(address.slice(1));
    if (/^#./.test(address) && !target) refuse("missing_asset", `${part.name}() points at ${address.slice(0, 100)}, and no element has that id`);
    if (!target) return null;
    targets.set(part, target);
    locate(target);
  }
  return targets;
}

// A pseudo-element is one box, so the leader and the words on its inner side become real elements.
function buildLeaders() {
  const planned = book.references.filter(({ parts, targets }) => targets && calls(parts, "leader").length).map((reference) => {
    let line = reference.element;
    while (/^(inline|contents)$/.test(getComputedStyle(line).display)) line = line.parentElement;
    const { color, font } = getComputedStyle(reference.element, reference.pseudo);
    return { reference, line, look: `color:${color};font:${font}`, flexible: /flex/.test(getComputedStyle(reference.element).display) };
  });
  for (const { reference, line, look, flexible } of planned) {
    const { element, parts } = reference;
    const at = parts.findIndex((part) => part.name === "leader");
    const [before, after] = [parts.slice(0, at), parts.slice(at + 1)];
    const pattern = argument(parts[at], 0) ?? "dotted";
    const leader = own("leader", `${look};position:relative;text-justify:inter-word;flex:1;align-self:end`);
    leader.style.setProperty("--pagekiln-marks", quoted(unescaped(LEADERS[pattern] ?? pattern).repeat(LEADER_MARKS)));
    leader.append("\u00a0");
    reference.words = own("words", look);
    [reference.parts, reference.inner] = reference.pseudo === "::after" ? [after, before] : [before, after];
    if (reference.pseudo === "::after") element.append(reference.words, leader);
    else element.prepend(leader, reference.words);
    if (!flexible) force(line, { "text-align-last": "justify", "text-justify": "none" });
  }
  if (planned.length) book.css += LEADER_CSS;
}

const unescaped = (text) => unquoted(text).replace(/\\(?:([0-9a-f]{1,6})\s?|(.))/gis, (_, code, plain) => plain ?? String.fromCodePoint(parseInt(code, 16)));

// Tells whether any text changed, which may have moved the layout.
function fillReferences() {
  const said = book.references.map(({ element, parts, inner, targets }) => {
    const pageIndex = book.pages && calls([...parts, ...(inner ?? [])], "string").length ? placeOf(book.anchors.get(element))?.page : undefined;
    return [parts, inner ?? []].map((some) => (targets ? resolve(some, targets, pageIndex, element) : ""));
  });
  let changed = false;
  book.references.forEach((reference, index) => {
    const [outer, inner] = said[index];
    if (reference.said === `${outer}\0${inner}`) return;
    reference.said = `${outer}\0${inner}`;
    changed = true;
    setContent(reference.element, reference.property, outer);
    if (reference.words) setContent(reference.words, "--pagekiln-words", inner);
  });
  return changed;
}
