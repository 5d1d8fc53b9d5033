/** Form controls scroll inside themselves, where no layout can be read. */

import type { Box } from "./box.ts";
import type { Layout } from "./layout.ts";
import { openOut } from "./opening.ts";
import { isHidden } from "./reach.ts";
import { force } from "./restyle.ts";

const TYPED = /^(text|search|email|url|tel|number)$/;

function overflows(element: Element): boolean {
  return element.scrollHeight > element.clientHeight + 2 || element.scrollWidth > element.clientWidth + 2;
}

/** A plain box that looks like the field. Unlike a field, it wraps, and a page breaks between its lines. */
function standInFor({ style, display }: Box, value: string): HTMLElement {
  const standIn = document.createElement("pagekiln-field");
  for (const name of style) standIn.style.setProperty(name, style.getPropertyValue(name), "important");
  force(standIn, {
    display: "block",
    "block-size": "auto",
    "min-block-size": style.height,
    "max-block-size": "none",
    overflow: "visible",
    "white-space": "pre-wrap",
    "overflow-wrap": "anywhere",
    // An inline box cannot be broken between pages, so only a short one stays in its line.
    ...(display.startsWith("inline") && value.length < 300 && value.split("\n").length < 12
      ? { display: "inline-block" }
      : {}),
  });
  standIn.textContent = value;
  return standIn;
}

/** Shows all that the fields and lists hold, and tells whether any had to be changed. */
export function openControls(layout: Layout): boolean {
  const steps = new Map<Box, () => void>();
  for (const { box, text } of layout.inks) {
    const { element } = box;
    const isField =
      element instanceof HTMLTextAreaElement || (element instanceof HTMLInputElement && TYPED.test(element.type));
    const isList = element instanceof HTMLSelectElement && (element.multiple || element.size > 1);
    if (text || !(isField || isList) || !overflows(element)) continue;
    if (!box.isVisible || !box.hasSize || isHidden(layout, box)) continue;
    if (element instanceof HTMLSelectElement) {
      const rows = element.querySelectorAll("option, optgroup").length;
      if (element.size === rows) continue;
      steps.set(box, () => {
        element.size = rows;
        force(element, { height: "auto", "max-height": "none" });
      });
    } else if (element.value.trim() && (element.localName === "textarea" || box.style.textOverflow === "clip")) {
      const standIn = standInFor(box, element.value);
      steps.set(box, () => {
        standIn.slot = element.slot;
        element.after(standIn);
        force(element, { display: "none" });
      });
    }
  }
  if (steps.size)
    openOut(
      [...steps.keys()].flatMap(({ parent }) => parent ?? []),
      layout,
    );
  for (const step of steps.values()) step();
  return steps.size > 0;
}
