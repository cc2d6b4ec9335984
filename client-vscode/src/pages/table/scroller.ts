/** A long list of rows of any height, of which only those near the view exist. */

import { element } from "./host";

const USUAL_HEIGHT = 52; // pixels, of a row that has not been measured
const GREATEST_HEIGHT = 16_000_000; // beyond it, Chromium cannot place things to the pixel

export class Scroller {
  readonly element = element("div", { className: "scroller", tabIndex: -1 });
  keys: number[] = [];

  private readonly canvas = element("div", { className: "canvas" });
  private readonly drawn = new Map<number, HTMLElement>();
  private positions = new Map<number, number>();
  private heights = new Float64Array(0);
  private tops = new Float64Array(1);
  private readonly sizes: ResizeObserver;

  /** `onMove` is called whenever other rows may have come into view. */
  constructor(onMove: () => void) {
    this.element.append(this.canvas);
    this.element.addEventListener("scroll", onMove, { passive: true });
    this.sizes = new ResizeObserver(onMove);
    this.sizes.observe(this.element);
  }

  positionOf(key: number | undefined): number | undefined {
    return this.positions.get(key ?? NaN);
  }

  /** Takes a new order. The row `kept` stays where it is on the screen. */
  setKeys(keys: number[], kept?: number): void {
    const before = this.positionOf(kept);
    const gap = this.top(before ?? 0) - this.element.scrollTop;
    this.keys = keys;
    this.positions = new Map(keys.map((key, position) => [key, position]));
    this.heights = new Float64Array(keys.length).fill(Math.min(USUAL_HEIGHT, GREATEST_HEIGHT / keys.length));
    this.measure(true);
    const after = this.positionOf(kept);
    this.element.scrollTop = after === undefined ? 0 : this.top(after) - gap;
    // A screen reader goes by the order in the document. A row that has the focus would lose it by a move.
    [...this.drawn].forEach(([key, row]) => row.contains(document.activeElement) || this.add(key, row));
  }

  /** The keys of the rows in view, and then those of a screenful on either side. */
  near(): number[] {
    const { scrollTop, clientHeight } = this.element;
    const [above, first, last, below] = [-1, 0, 1, 2].map((screens) =>
      this.at(scrollTop + screens * clientHeight),
    );
    return [...this.keys.slice(first, (below ?? last ?? 0) + 1), ...this.keys.slice(above, first).reverse()];
  }

  add(key: number, row: HTMLElement): void {
    const position = (own: number): number => this.positionOf(own) ?? Infinity;
    const later = [...this.drawn.keys()].filter((other) => position(other) > position(key));
    const next = later.sort((one, other) => position(one) - position(other))[0];
    this.canvas.insertBefore(row, this.drawn.get(next ?? NaN) ?? null);
    this.drawn.set(key, row);
    this.sizes.observe(row);
  }

  remove(key: number): void {
    const row = this.drawn.get(key);
    if (row) {
      this.sizes.unobserve(row);
      row.remove();
      this.drawn.delete(key);
    }
  }

  /** Places the rows by their heights. What the user looks at stays still: `pinned`, if that is in view. */
  place(pinned: number | undefined): void {
    const { scrollTop, clientHeight } = this.element;
    const [first, last] = [this.at(scrollTop), this.at(scrollTop + clientHeight)];
    const placed = this.keys.slice(first, last + 1).filter((key) => this.drawn.get(key)?.style.top);
    const anchor = this.positionOf(placed.find((key) => key === pinned) ?? placed[0]) ?? first;
    const before = this.top(anchor);
    this.measure(false);
    if (this.top(anchor) !== before && scrollTop > 0) {
      this.element.scrollTop = scrollTop + this.top(anchor) - before;
    }
  }

  /** Scrolls as little as will show a part of a row, and of what follows it as much as fits. */
  show(part: Element, following: Element = part): void {
    const [view, own, rest] = [this.element, part, following].map((each) => each.getBoundingClientRect());
    if (view && own && rest) {
      const room = Math.min(USUAL_HEIGHT, view.height / 8);
      const down = Math.max(0, Math.max(own.bottom, rest.bottom) + room - view.bottom);
      this.element.scrollTop += Math.min(down, own.top - room - view.top);
    }
  }

  private measure(isNew: boolean): void {
    let hasChanged = isNew;
    for (const [key, row] of this.drawn) {
      const position = this.positionOf(key);
      if (position !== undefined && row.offsetHeight && row.offsetHeight !== this.heights[position]) {
        [this.heights[position], hasChanged] = [row.offsetHeight, true];
      }
    }
    if (hasChanged) {
      this.tops = new Float64Array(this.heights.length + 1);
      for (let position = 0; position < this.heights.length; position++) {
        this.tops[position + 1] = this.top(position) + (this.heights[position] ?? 0);
      }
      this.canvas.style.height = `${this.top(this.heights.length)}px`;
    }
    for (const [key, row] of this.drawn) {
      row.style.top = `${Math.round(this.top(this.positionOf(key) ?? 0))}px`;
    }
  }

  private top(position: number): number {
    return this.tops[position] ?? 0;
  }

  /** The position of the row at a height. */
  private at(height: number): number {
    let [low, high] = [0, this.keys.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      [low, high] = this.top(middle) <= height ? [middle, high] : [low, middle - 1];
    }
    return low;
  }
}
