/** Form controls scroll inside themselves, where no layout can be read. */

import type { Box } from "./box.ts";
import { pixels } from "./geometry.ts";
import type { Layout } from "./layout.ts";
import { openOut } from "./opening.ts";
import { isHidden } from "./reach.ts";
import { force } from "./restyle.ts";

const TYPED = /^(text|search|email|url|tel|number)$/;

function overflows(element: Element): boolean {
  return element.scrollHeight > element.clientHeight + 2 || element.scrollWidth > element.clientWidth + 2;
}

/** Whether a drop-down or a date is narrower than what it shows. Neither scrolls, so the text is measured. */
function isTooNarrow({ element, style }: Box): boolean {
  const isDropDown = element instanceof HTMLSelectElement && !element.multiple && element.size <= 1;
  const isDate = element instanceof HTMLInputElement && /date|time|month|week/.test(element.type);
  if (!(isDropDown || isDate) || style.textOverflow !== "clip" || style.getPropertyValue("field-sizing") === "content")
    return false;
  const pen = new OffscreenCanvas(1, 1).getContext("2d") as OffscreenCanvasRenderingContext2D;
  pen.font = `${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
  const shown = element instanceof HTMLSelectElement ? element.selectedOptions[0]?.label : element.value;
  const button = style.appearance === "none" ? 0 : 16;
  const room = element.clientWidth - pixels(style.paddingLeft) - pixels(style.paddingRight) - button;
  return pen.measureText(shown ?? "").width > room + 2;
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
    if (!text && isTooNarrow(box) && box.isVisible && box.hasSize && !isHidden(layout, box)) {
      const { width } = box.style;
      steps.set(box, () =>
        force(element, { "field-sizing": "content", width: "auto", "min-width": width, "max-width": "none" }),
      );
    }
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
