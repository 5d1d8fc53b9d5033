/** Changes an element's style, over whatever the document's own rules say. */

import type { Styled } from "./box.ts";

export type Declarations = Record<string, string | number>;

/** Numbers are pixels. Gives a function that takes the change back. */
export function force(element: Styled, declarations: Declarations): () => void {
  const before = element.getAttribute("style");
  // A transition would hold the old value for a while.
  for (const [name, value] of Object.entries({ transition: "none", ...declarations })) {
    element.style.setProperty(name, typeof value === "number" ? `${value}px` : value, "important");
  }
  return () => {
    // A content security policy may forbid setting the attribute, but never this.
    element.style.cssText = before ?? "";
    if (before === null) element.removeAttribute("style");
  };
}
