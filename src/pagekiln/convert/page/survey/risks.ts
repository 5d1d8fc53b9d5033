/**
 * Tells from a document's CSS and elements whether it could lose any text. In doubt it could. One that cannot is never
 * laid out for the screen, which would cost a third as much as its print.
 */

import { cached } from "../cache.ts";
import { isHarmless } from "./harmless.ts";

/** Selectors, by what their rules do. */
export interface Risks {
  risky: string[];
  /** These paint a background, and those lay their boxes out side by side. A box that does both can cover text. */
  painting: string[];
  flexible: string[];
  inline: string[];
  /** These show `counter(page)`. */
  numbered: string[];
  breaking: string[];
}

type Effect = keyof Risks | "sized";

const ANY = ":root";
/** What scrolls, is placed or runs the other way without any rule of the author's. */
const RISKY_ELEMENTS =
  "textarea, input, select, iframe, frame, object, embed, dialog[open], [popover], marquee, " +
  "[dir]:not([dir=ltr i]), :is(table, img)[align=right i], :is(body, table)[height*='%']";
/** A height holds nothing back in these. */
const GROWING = "img, svg, canvas, hr, td, th, tr, :empty";
const PSEUDO_ELEMENT = /(?:::[\w-]+(?:\([^()]*\))?|:(?:before|after|first-line|first-letter)\b)/gi;
/** Past these, taking the look costs less than finding out whether it is needed. */
const MOST_RULES_FOR_ONE_DOCUMENT = 300;
const MOST_MATCHES = 1_000_000;
/** So few are printed quickly, however many pages they make. */
const FEW_ELEMENTS = 1000;
const LINES_A_PARAGRAPH = 3;

function effectsOf(style: CSSStyleDeclaration): Set<Effect> {
  const effects = new Set<Effect>();
  for (const name of style) {
    const value = style.getPropertyValue(name);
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

export const noRisks = (): Risks => ({ risky: [], painting: [], flexible: [], inline: [], numbered: [], breaking: [] });

/** Adds a rule to the risks of its sheet. Those of a sheet that `lasts` serve many documents. */
export function noteRule(rule: CSSStyleRule | CSSNestedDeclarations, risks: Risks, lasts: boolean): void {
  if (!lasts && risks.risky.length > MOST_RULES_FOR_ONE_DOCUMENT) {
    if (rule.style.content.includes("counter(page")) risks.numbered.push(selectorOf(rule));
    return;
  }
  const isNested = rule.parentRule instanceof CSSStyleRule || !(rule instanceof CSSStyleRule);
  for (const effect of effectsOf(rule.style)) {
    const selector = selectorOf(rule);
    if (effect === "sized" && !isNested) risks.risky.push(`:is(${selector}):not(${GROWING})`);
    else risks[effect === "sized" || (isNested && !/numbered|breaking/.test(effect)) ? "risky" : effect].push(selector);
  }
  if (!lasts && risks.risky.length > MOST_RULES_FOR_ONE_DOCUMENT) risks.risky.push(ANY);
}

function hasRiskyStyleAttribute(all: Risks): boolean {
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
  const all = noRisks();
  for (const effect of Object.keys(all) as (keyof Risks)[]) all[effect] = sheets.flatMap((sheet) => sheet[effect]);
  const countsPages = matches(all.numbered);
  const mayCover = (): boolean => {
    const painted = `:is(img, ${all.painting})`;
    const inItems = `:is(${all.flexible}) > :nth-child(n+2):is(:is(${all.painting}), :has(:is(${all.painting})))`;
    return all.painting.length > 0 && matches([inItems, `:is(${all.inline})${painted}`]);
  };
  const mayLose =
    countsPages ||
    (all.risky.length > MOST_RULES_FOR_ONE_DOCUMENT && all.risky.length * document.all.length > MOST_MATCHES) ||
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
