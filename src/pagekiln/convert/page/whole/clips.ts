/** The edges at which a box cuts off what is inside it. */

import type { Box, Clip } from "./box.ts";
import { EVERYWHERE, heightOf, inset, intersection, pixels, type Rect, type Side, widthOf } from "./geometry.ts";

const NEVER_CLIPS = /^(inline|contents|table-(row|column|header|footer).*|ruby.*)$/;

/** Whether the window takes this box's `overflow` for its own. */
export function lendsOverflowToWindow(box: Box): boolean {
  return !box.parent || (box.element === document.body && box.parent.style.overflow === "visible");
}

function overflowClip(box: Box): Clip | null {
  const { style } = box;
  if (NEVER_CLIPS.test(box.display)) return null;
  const contained = /paint|strict|content/.test(style.contain);
  const { overflowX, overflowY } = style;
  if ((overflowX === "visible" && overflowY === "visible" && !contained) || lendsOverflowToWindow(box)) return null;
  const margin = style.overflow === "clip" ? pixels(style.overflowClipMargin.split(" ").at(-1)) : 0;
  const area = inset(box.padded, -margin);
  if (overflowX === "visible" && !contained) Object.assign(area, { left: -Infinity, right: Infinity });
  if (overflowY === "visible" && !contained) Object.assign(area, { top: -Infinity, bottom: Infinity });
  const reversed = /flex/.test(box.display) ? style.flexDirection : "";
  const scrolls: Side[] = [];
  if (/auto|scroll/.test(overflowY)) scrolls.push(reversed === "column-reverse" ? "top" : "bottom");
  if (/auto|scroll/.test(overflowX)) {
    const leftwards =
      (style.direction === "rtl") !== (reversed === "row-reverse") || style.writingMode === "vertical-rl";
    scrolls.push(leftwards ? "left" : "right");
  }
  return { box, area, scrolls, isShape: false };
}

/** The rectangle around a `clip-path`. Of a shape that is not read here, it is the whole box. */
function pathArea({ rect, scale }: Box, path: string): Rect {
  const [, shape, values = ""] = /^(inset|polygon|circle)\(([^()]*?)(?: round [^()]*| at [^()]*)?\)/.exec(path) ?? [];
  const length = (value: string | undefined, whole: number): number => pixels(value, whole / scale) * scale;
  const across = (value?: string): number => length(value, widthOf(rect));
  const down = (value?: string): number => length(value, heightOf(rect));
  if (shape === "inset") {
    const [top, right = top, bottom = top, left = right] = values.split(" ");
    return {
      left: rect.left + across(left),
      top: rect.top + down(top),
      right: rect.right - across(right),
      bottom: rect.bottom - down(bottom),
    };
  }
  if (shape === "polygon") {
    const corners = values.split(", ").map((corner) => corner.split(" "));
    const xs = corners.filter(([, y]) => y).map(([x]) => rect.left + across(x));
    const ys = corners.filter(([, y]) => y).map(([, y]) => rect.top + down(y));
    return { left: Math.min(...xs), top: Math.min(...ys), right: Math.max(...xs), bottom: Math.max(...ys) };
  }
  return shape === "circle" && /^0(px|%)$/.test(values) ? { ...rect, right: rect.left } : rect;
}

function shapeClip(box: Box): Clip | null {
  const { clipPath } = box.style;
  let area = clipPath === "none" || box.display === "contents" ? EVERYWHERE : pathArea(box, clipPath);
  const edges = box.isOutOfFlow && /^rect\((.*)\)$/.exec(box.style.getPropertyValue("clip"))?.[1]?.split(", ");
  if (edges) {
    const { rect, scale } = box;
    const edge = (index: number, start: number, side: Side): number =>
      edges[index] === "auto" ? rect[side] : start + pixels(edges[index]) * scale;
    area = intersection(area, {
      top: edge(0, rect.top, "top"),
      right: edge(1, rect.left, "right"),
      bottom: edge(2, rect.top, "bottom"),
      left: edge(3, rect.left, "left"),
    });
  }
  return area === EVERYWHERE ? null : { box, area, scrolls: [], isShape: true };
}

/** What clips a box itself, from the innermost outwards. */
export function clipsAround(box: Box): Clip[] {
  const around = box.parent ? clipsWithin(box.parent) : [];
  if (!box.isOutOfFlow || !around.length) return around;
  const { container } = box;
  return around.filter((clip) => clip.isShape || (container && clip.box.holds(container)));
}

/** What clips the content of a box, from the innermost outwards. */
export function clipsWithin(box: Box): Clip[] {
  let { clips } = box;
  if (!clips) {
    clips = clipsAround(box);
    for (const own of [shapeClip(box), overflowClip(box)]) if (own) clips = [own, ...clips];
    box.clips = clips;
  }
  return clips;
}

/** What is left of a rectangle inside all these clips. */
export const clipped = (rect: Rect, clips: Clip[]): Rect =>
  clips.reduce((rest, { area }) => intersection(rest, area), rect);
