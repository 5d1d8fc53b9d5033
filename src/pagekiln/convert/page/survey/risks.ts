/**
 * Tells from a document's CSS and elements whether it could lose any text. In doubt it could. One that cannot is never
 * laid out for the screen, which would cost a third as much as its print.
 */

import { cached } from "../cache.ts";
import { isHarmless } from "./harmless.ts";
import { classesInDocument, Selectors } from "./selectors.ts";

/**
 * What a rule can do. A box that is `painting` a background can cover text if it is an item of a `flexible` box, or is
 * `inline`. A `numbered` one shows `counter(page)`, and a `breaking` one forces a page break.
 */
const KINDS = ["risky", "painting", "flexible", "inline", "numbered", "breaking"] as const;
type Kind = (typeof KINDS)[number];
type Effect = Kind | "sized";

/** The selectors of a stylesheet, by what their rules do. */
export type Risks = Record<Kind, Selectors>;

const byKind = <Value>(make: (kind: Kind) => Value): Record<Kind, Value> =>
  Object.fromEntries(KINDS.map((kind) => [kind, make(kind)])) as Record<Kind, Value>;

const ANY = ":root";
/** What scrolls, is placed or runs the other way without any rule of the author's. */
const RISKY_ELEMENTS =
  "textarea, input, select, iframe, frame, object, embed, dialog[open], [popover], marquee, " +
  "[dir]:not([dir=ltr i]), :is(table, img)[align=right i], :is(body, table)[height*='%']";
/** A height holds nothing back in these. */
const GROWING = "img, svg, canvas, hr, td, th, tr, :empty";
const PSEUDO_ELEMENT = /(?:::[\w-]+(?:\([^()]*\))?|:(?:before|after|first-line|first-letter)\b)/gi;
/** Past this, taking the look costs less than finding out whether it is needed. */
const MOST_RULES_FOR_ONE_DOCUMENT = 300;
/** So few are printed quickly, however many pages they make. */
const FEW_ELEMENTS = 1000;
const LINES_A_PARAGRAPH = 3;

function effectsOf(style: CSSStyleDeclaration): Set<Effect> {
  const effects = new Set<Effect>();
  for (const name of style) {
    const value = style.getPropertyValue(name) || style.getPropertyValue(name.replace(/-[a-z]+$/, ""));
    if (name === "content" && /counter\(pages?[,)]/.test(value)) effects.add("numbered");
    if (/^break-(before|after)$/.test(name) && !/auto|avoid/.test(value)) effects.add("breaking");
    if (/^background-(color|image)$/.test(name)) effects.add("painting");
    if (name === "display" && value.includes("flex")) effects.add("flexible");
    if (name === "display" && value.startsWith("inline-")) effects.add("inline");
    if (!isHarmless(name, value)) effects.add(/^(max-)?height$/.test(name) ? "sized" : "risky");
  }
  return effects;
}

/** A selector for the elements that a rule styles, or for an ancestor of theirs. */
function selectorOf(rule: CSSRule): string {
  let selector = ANY;
  for (let outer: CSSRule | null = rule; outer; outer = outer.parentRule) {
    if (outer instanceof CSSScopeRule) return ANY;
    if (outer instanceof CSSStyleRule) selector = outer.selectorText;
  }
  return selector.replace(PSEUDO_ELEMENT, (_, at: number) => (/[^\s,>+~]/.test(selector[at - 1] ?? " ") ? "" : "*"));
}

function isNested(rule: CSSRule): boolean {
  const outer = rule.parentRule;
  return outer !== null && (outer instanceof CSSStyleRule || outer instanceof CSSScopeRule || isNested(outer));
}

export const noRisks = (): Risks => byKind(() => new Selectors());

/** Adds a rule to the risks of its sheet. Those of a sheet that `lasts` serve many documents. */
export function noteRule(rule: CSSStyleRule | CSSNestedDeclarations, risks: Risks, lasts: boolean): void {
  const isTooLong = (): boolean => !lasts && risks.risky.size > MOST_RULES_FOR_ONE_DOCUMENT;
  if (isTooLong()) {
    if (rule.style.content.includes("counter(page")) risks.numbered.add(selectorOf(rule));
    return;
  }
  const selector = selectorOf(rule);
  const isExact = !isNested(rule) && selector === (rule as CSSStyleRule).selectorText;
  for (const effect of effectsOf(rule.style)) {
    if (effect === "sized") risks.risky.add(selector, isExact ? `:not(${GROWING})` : "");
    else if (/risky|numbered|breaking/.test(effect)) risks[effect].add(selector);
    else if (isNested(rule)) risks.risky.add(selector);
    // As it is written, so that what it says of a pseudo-element matches nothing.
    else risks[effect].add((rule as CSSStyleRule).selectorText);
  }
  if (isTooLong()) risks.risky.add(ANY);
}

function hasRiskyStyleAttribute(all: Record<Kind, string[]>): boolean {
  const seen = new Map<string, Set<Effect>>();
  for (const element of document.querySelectorAll<HTMLElement>("[style]")) {
    const effects = cached(seen, element.getAttribute("style") ?? "", () => effectsOf(element.style));
    if (effects.has("risky") || (effects.has("sized") && !element.matches(GROWING))) return true;
  }
  const effects = new Set([...seen.values()].flatMap((each) => [...each]));
  if (effects.has("painting")) all.painting.push("[style*=background i]");
  if (effects.has("flexible")) all.flexible.push("[style*=flex i]");
  if (effects.has("inline")) all.inline.push("[style*=inline- i]");
  return false;
}

/** What a script can do that no stylesheet of the document shows. */
function hasUnseenStyles(): boolean {
  if (document.adoptedStyleSheets.some((sheet) => sheet !== ownSheet) || document.getAnimations().length) return true;
  return [...document.getElementsByTagName("*")].some((element) => element.shadowRoot);
}

const matches = (selectors: string[]): boolean => selectors.length > 0 && !!document.querySelector(`:is(${selectors})`);

/** `readiness.py` explains these. */
interface Weighed {
  mayLose: boolean;
  countsPages: boolean;
  breaks: number;
  lines: number;
}

export function weighRisks(sheets: Risks[], isStatic: boolean): Weighed {
  const classes = classesInDocument();
  const all = byKind((kind) => sheets.flatMap((sheet) => sheet[kind].among(classes)));
  const countsPages = matches(all.numbered);
  const mayCover = (): boolean => {
    const painted = `:is(img, ${all.painting})`;
    const inItems = `:is(${all.flexible}) > :nth-child(n+2):is(:is(${all.painting}), :has(:is(${all.painting})))`;
    return all.painting.length > 0 && matches([inItems, `:is(${all.inline})${painted}`]);
  };
  const mayLose =
    countsPages ||
    matches([RISKY_ELEMENTS, ...all.risky]) ||
    hasRiskyStyleAttribute(all) ||
    mayCover() ||
    (!isStatic && hasUnseenStyles());
  const count = (selectors: string[]): number =>
    document.all.length > FEW_ELEMENTS ? document.querySelectorAll(`:is(${selectors})`).length : 0;
  return {
    mayLose,
    countsPages,
    breaks: count(["[style*=break-]", ...all.breaking]),
    lines: count(["tr, br, li"]) + LINES_A_PARAGRAPH * count(["p"]),
  };
}
