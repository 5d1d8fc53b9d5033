/** One laid-out element, and the text in it. Chromium is asked for each fact only when it is needed. */

import { heightOf, NOWHERE, pixels, plain, type Rect, type Side, widthOf } from "./geometry.ts";

export interface Clip {
  box: Box;
  area: Rect;
  /** The sides past which a reader can scroll. */
  scrolls: Side[];
  /** Whether it is a `clip-path` or a `clip`, which no positioned box escapes. */
  isShape: boolean;
}

export type Styled = HTMLElement | SVGElement;

/** A text node, or a picture, with the smallest rectangle around it. */
export interface Ink {
  box: Box;
  /** Pictures and form controls have none. */
  text: Text | null;
  rect: Rect;
  /** Its place in the document. */
  order: number;
}

const TRANSFORMS = ["transform", "translate", "rotate", "scale", "perspective"] as const;
const FILTERS = ["filter", "backdropFilter"] as const;

export class Box {
  readonly element: Styled;
  readonly parent: Box | null;
  readonly style: CSSStyleDeclaration;
  readonly display: string;
  readonly position: string;
  readonly contentVisibility: string;
  /** Its place in the document, and that of the last thing in it. */
  readonly order: number;
  end: number;
  readonly children: Box[] = [];
  /** The smallest rectangle around all the text and pictures in it. */
  inked = NOWHERE;
  /** `clips.ts` keeps its answer here. A weak map with an entry for each box would slow every garbage collection. */
  clips?: Clip[];
  #adrift?: boolean;
  #rect?: Rect;
  #alpha?: number;
  #turn?: DOMMatrix;
  #holdsFixed?: boolean;
  #container?: Box | null;
  #repeated?: Box | null;

  constructor(element: Styled, parent: Box | null, order: number) {
    this.element = element;
    this.parent = parent;
    this.style = getComputedStyle(element);
    this.display = this.style.display;
    this.position = this.display === "contents" ? "static" : this.style.position;
    this.contentVisibility = /^(inline|contents|table-row.*)$/.test(this.display)
      ? "visible"
      : this.style.contentVisibility;
    this.order = this.end = order;
  }

  get rect(): Rect {
    this.#rect ??= plain(this.element.getBoundingClientRect());
    return this.#rect;
  }

  /** The rectangle inside its borders. */
  get padded(): Rect {
    const { rect, style } = this;
    const border = (width: string): number => pixels(width) * this.scale;
    return {
      left: rect.left + border(style.borderLeftWidth),
      top: rect.top + border(style.borderTopWidth),
      right: rect.right - border(style.borderRightWidth),
      bottom: rect.bottom - border(style.borderBottomWidth),
    };
  }

  /** How many of the window's pixels one of its own is. */
  get scale(): number {
    return this.element.currentCSSZoom * Math.hypot(this.turn.a, this.turn.b);
  }

  /** How it and its ancestors are turned and scaled. */
  get turn(): DOMMatrix {
    if (!this.#turn) {
      const { transform, rotate, scale } = this.style;
      this.#turn = this.parent?.turn ?? new DOMMatrix();
      if (rotate !== "none" && !rotate.includes(" ")) this.#turn = this.#turn.rotate(pixels(rotate));
      if (scale !== "none") this.#turn = this.#turn.scale(...scale.split(" ").map(Number));
      if (transform !== "none") this.#turn = this.#turn.multiply(new DOMMatrix(transform));
    }
    return this.#turn;
  }

  get isTurned(): boolean {
    return Math.abs(this.turn.b) + Math.abs(this.turn.c) > 0.01;
  }

  /** Its opacity, with that of its ancestors. */
  get alpha(): number {
    this.#alpha ??= Number(this.style.opacity) * (this.parent?.alpha ?? 1);
    return this.#alpha;
  }

  get isVisible(): boolean {
    return this.alpha > 0.01 && this.style.visibility === "visible";
  }

  get isOutOfFlow(): boolean {
    return this.position === "absolute" || this.position === "fixed";
  }

  get isTransformed(): boolean {
    return TRANSFORMS.some((name) => this.style[name] !== "none");
  }

  /** Whether the fixed boxes in it are placed in it, and not in the window. */
  get holdsFixed(): boolean {
    const { style } = this;
    this.#holdsFixed ??=
      this.isTransformed ||
      (this.parent !== null && FILTERS.some((name) => style[name] !== "none")) ||
      /paint|layout|strict|content/.test(style.contain) ||
      /transform|perspective|filter/.test(style.willChange);
    return this.#holdsFixed;
  }

  /** Its containing block. That of the root, and of a box that is placed in the window, is null. */
  get container(): Box | null {
    if (!this.isOutOfFlow) return this.parent;
    if (this.#container === undefined) {
      const holds = (box: Box): boolean =>
        box.holdsFixed || (this.position === "absolute" && box.position !== "static");
      this.#container = this.element.matches(":modal, :popover-open") ? null : (this.parent?.closest(holds) ?? null);
    }
    return this.#container;
  }

  /** Whether it is fixed to the window, so that Chromium prints it on every page. */
  get isRepeated(): boolean {
    return this.position === "fixed" && this.container === null;
  }

  /** The box fixed to the window that it is in, or that it is. */
  get repeated(): Box | null {
    if (this.#repeated === undefined) this.#repeated = this.isRepeated ? this : (this.parent?.repeated ?? null);
    return this.#repeated;
  }

  /** Whether it is in a float or a placed box, which are broken into pages apart from the flow. */
  get isAdrift(): boolean {
    const { parent } = this;
    this.#adrift ??=
      parent !== null &&
      !this.repeated &&
      (parent.isAdrift || this.isOutOfFlow || (!this.display.startsWith("table-") && this.style.float !== "none"));
    return this.#adrift;
  }

  /** Whether it is a flex or grid item. */
  get isItem(): boolean {
    const parent = this.parent?.closest((box) => box.display !== "contents");
    return !this.isOutOfFlow && /flex|grid|box/.test(parent?.display ?? "");
  }

  get hasSize(): boolean {
    return widthOf(this.rect) > 2 && heightOf(this.rect) > 2;
  }

  holds(other: { order: number }): boolean {
    return this.order <= other.order && other.order <= this.end;
  }

  /** The nearest box that passes `test`, from this one outwards. The search stops before `limit`. */
  closest(test: (box: Box) => boolean, limit: Box | null = null): Box | null {
    for (let box: Box | null = this; box && box !== limit; box = box.parent) if (test(box)) return box;
    return null;
  }

  /** This box and its ancestors, outwards. The list stops before `limit`. */
  lineage(limit: Box | null = null): Box[] {
    const boxes: Box[] = [];
    for (let box: Box | null = this; box && box !== limit; box = box.parent) boxes.push(box);
    return boxes;
  }

  /** The value that the cascade gave, where `style` gives the pixels that it came to. */
  specified(property: string): string {
    return String(this.element.computedStyleMap().get(property));
  }
}
