/**
 * A cell: one text of a row, or a piece of it. Where there is a cursor, a real text area lies over a drawing
 * of the marks. So input methods, right-to-left text and screen readers work as they do everywhere.
 */

import type { MarkedText, Note, Offsets, TextColumn } from "../../table/messages";
import { drawNote, drawText, element, script } from "./host";
import { spliceBetween } from "../../table/shifting";

const MOST_NOTES = 12;

export class Cell {
  readonly element: HTMLElement;
  readonly area?: HTMLTextAreaElement;
  /** The cell's own text, and where that starts in the segment's. */
  text = "";
  start = 0;

  private readonly drawing = element("div", { className: "text" });
  private readonly notes = element("div", { className: "more" });
  private drawn = "";

  constructor(readonly column: TextColumn) {
    const { kind, label } = column;
    if (kind === "draft" || kind === "source") {
      this.area = element("textarea", { rows: 1, spellcheck: false, tabIndex: -1, ariaLabel: label });
      this.drawing.ariaHidden = "true";
    }
    const field = element("div", { className: "field" }, this.drawing, this.area);
    this.element = element("div", { className: `cell ${kind}`, role: "gridcell" }, field, this.notes);
    this.element.dataset.label = label;
  }

  /** In the segment's text. */
  get selection(): Offsets {
    return [this.start + (this.area?.selectionStart ?? 0), this.start + (this.area?.selectionEnd ?? 0)];
  }

  /** The cell's text with what has been typed. A text area would turn each CR into a line feed. */
  get typed(): string {
    const { start, end, text } = spliceBetween(shown(this.text), this.area?.value ?? "");
    return this.text.slice(0, start) + text + this.text.slice(end);
  }

  draw(piece: (MarkedText & { start: number }) | null, hits: RegExp | null, inFull: boolean): void {
    const { start, ...marked } = piece ?? { text: "", marks: {}, start: 0 };
    [this.text, this.start] = [marked.text, start];
    if (this.area && this.area.value !== shown(marked.text)) {
      this.area.value = shown(marked.text);
    }
    const drawn = JSON.stringify([marked, hits?.source, inFull && marked.notes?.length]);
    if (drawn !== this.drawn) {
      this.drawn = drawn;
      Object.assign(this.drawing.parentElement ?? {}, script(marked));
      this.drawing.replaceChildren(...drawText({ ...marked, text: shown(marked.text) }, hits));
      this.notes.replaceChildren(...(inFull ? inList : asTags)(marked.notes ?? []));
    }
  }

  /** Gives the text area room for what an input method is composing, and touches nothing else. */
  fit(): void {
    this.drawn = "";
    this.drawing.textContent = this.area?.value ?? "";
  }

  /** Where a stretch of the segment's text is drawn in this cell. */
  ranges([from, to]: Offsets): Range[] {
    const [walker, ranges] = [document.createTreeWalker(this.drawing, NodeFilter.SHOW_TEXT), [] as Range[]];
    for (let node = walker.nextNode(), at = this.start; node instanceof Text; node = walker.nextNode()) {
      if (from < at + node.length && at < to) {
        const range = new Range();
        range.setStart(node, Math.max(0, from - at));
        range.setEnd(node, Math.min(node.length, to - at));
        ranges.push(range);
      }
      at += node.length;
    }
    return ranges;
  }

  /** Whether the cursor is on the first line of the cell as it is wrapped, or on the last. */
  isAtEdge(last: boolean): boolean {
    const [walker, range] = [document.createTreeWalker(this.drawing, NodeFilter.SHOW_TEXT), new Range()];
    let offset = this.area?.selectionEnd ?? 0;
    for (let node = walker.nextNode(); node instanceof Text; node = walker.nextNode()) {
      if (offset < node.length) {
        range.setStart(node, offset);
        range.setEnd(node, offset + 1);
        const [own, all] = [range.getBoundingClientRect(), this.drawing.getBoundingClientRect()];
        return (last ? all.bottom - own.bottom : own.top - all.top) < own.height;
      }
      offset -= node.length;
    }
    return last || this.drawing.offsetHeight < 2 * parseFloat(getComputedStyle(this.drawing).lineHeight);
  }
}

function shown(text: string): string {
  return text.replaceAll("\r", "␍");
}

function inList(notes: Note[]): HTMLElement[] {
  const more = notes.length > MOST_NOTES && element("li", {}, `${notes.length - MOST_NOTES} more`);
  const items = notes.slice(0, MOST_NOTES).map(drawNote);
  return notes.length ? [element("ul", { className: "notes" }, items, more)] : [];
}

function asTags(notes: Note[]): HTMLElement[] {
  const distinct = new Map(notes.filter(({ tone }) => tone !== "hint").map((note) => [note.title, note]));
  return [...distinct.values()].map(({ title, tone, message, comment }) =>
    element("b", { className: `tag ${tone}`, title: message ?? comment ?? "" }, title),
  );
}
