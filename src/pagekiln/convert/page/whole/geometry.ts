/** Rectangles, in the CSS pixels of the window. */

export interface Rect {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

export type Side = keyof Rect;

export const EVERYWHERE: Rect = { left: -Infinity, top: -Infinity, right: Infinity, bottom: Infinity };
export const NOWHERE: Rect = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };

export const widthOf = (rect: Rect): number => rect.right - rect.left;
export const heightOf = (rect: Rect): number => rect.bottom - rect.top;
export const isEmpty = (rect: Rect): boolean => !(rect.right > rect.left && rect.bottom > rect.top);

/** A copy that JSON can hold, and whose sides are quick to read. */
export const plain = ({ left, top, right, bottom }: Rect): Rect => ({ left, top, right, bottom });

export function intersection(a: Rect, b: Rect): Rect {
  return {
    left: Math.max(a.left, b.left),
    top: Math.max(a.top, b.top),
    right: Math.min(a.right, b.right),
    bottom: Math.min(a.bottom, b.bottom),
  };
}

export function union(a: Rect, b: Rect): Rect {
  return {
    left: Math.min(a.left, b.left),
    top: Math.min(a.top, b.top),
    right: Math.max(a.right, b.right),
    bottom: Math.max(a.bottom, b.bottom),
  };
}

export function inset(rect: Rect, across: number, down = across): Rect {
  return { left: rect.left + across, top: rect.top + down, right: rect.right - across, bottom: rect.bottom - down };
}

/** Layout rounds, so a pixel more or less says nothing. */
const SLACK = 1;

/** The sides of `area` that `rect` reaches past. */
export function sidesPast(rect: Rect, area: Rect): Side[] {
  const sides: Side[] = [];
  if (rect.top < area.top - SLACK) sides.push("top");
  if (rect.bottom > area.bottom + SLACK) sides.push("bottom");
  if (rect.left < area.left - SLACK) sides.push("left");
  if (rect.right > area.right + SLACK) sides.push("right");
  return sides;
}

export const isWithin = (rect: Rect, area: Rect): boolean => sidesPast(rect, area).length === 0;

export function overlaps(a: Rect, b: Rect): boolean {
  return a.left < b.right - SLACK && b.left < a.right - SLACK && a.top < b.bottom - SLACK && b.top < a.bottom - SLACK;
}

export const isSame = (a: Rect, b: Rect): boolean => isWithin(a, b) && isWithin(b, a);
export const isSideways = (side: Side): boolean => side === "left" || side === "right";

/** A computed length or percentage, in pixels. `auto` and the like are 0. */
export function pixels(value: string | undefined, whole = 0): number {
  const number = Number.parseFloat(value ?? "") || 0;
  return value?.endsWith("%") ? (number * whole) / 100 : number;
}

/** The alpha of a computed colour. */
export function alphaOf(colour: string): number {
  const given = /(?:^rgba\(.*,|\/)\s*([\d.e-]+)\)$/.exec(colour)?.[1];
  return given === undefined ? 1 : Number(given);
}
