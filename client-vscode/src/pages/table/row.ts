/** A row of the table. It holds what the user has typed in it until the server's text has caught up. */

import { trimmed, wordAt } from "../../review/words";
import type { CellPlace, MarkedText, Offsets, RowData, TextColumn } from "../../table/messages";
import { Cell } from "./cell";
import { element, piecesOf, tell } from "./host";
import { shiftedOffset, spliceBetween, withText } from "../../table/shifting";

const SIGNS: Record<string, [sign: string, meaning: string] | undefined> = {
  reviewed: ["✓", "Reviewed"],
  outdated: ["↻", "Changed since review"],
  untranslated: ["○", "Untranslated"],
  "needs-review": ["?", "Needs review"],
  "signed-off": ["◆", "Signed off"],
  locked: ["⊘", "Locked"],
  changed: ["✎", "Changed"],
  new: ["+", "New"],
};

/** What all rows share. */
export interface Sheet {
  columns: TextColumn[];
  scores: string[];
  hidden: string[];
  hits: RegExp | null;
  /** How many edits the page has sent. */
  edits: number;
  /** By row: typing that the file has refused. */
  unwritten: Map<number, string>;
}

interface Piece {
  element: HTMLElement;
  cells: Cell[];
}

export class Row {
  readonly element = element("div", { className: "segment", role: "rowgroup" });
  isComposing = false;
  /** The segment's text after the latest of our edits. */
  written?: string;

  private readonly state = element("div", { className: "state", role: "rowheader" });
  private figures: HTMLElement[] = [];
  private pieces: Piece[] = [];
  private layout = "";
  private draft: MarkedText = { text: "", marks: {} }; // as the user sees it
  private lastEdit = 0;
  private isSelected = false;

  constructor(
    public data: RowData,
    private readonly sheet: Sheet,
  ) {
    this.update(data, sheet.edits);
  }

  /** The segment's text in the file, as last heard of. */
  get fileText(): string {
    return this.data.texts[this.draftColumn]?.text ?? "";
  }

  get shownDraft(): MarkedText {
    return this.draft;
  }

  /** The draft's cell that has the cursor, or else its first. */
  get draftCell(): Cell | undefined {
    const cells = this.column("draft");
    return cells.find(({ area }) => area === document.activeElement) ?? cells[0];
  }

  /** The cell that has the cursor, also while the window has no focus. */
  get focused(): Cell | undefined {
    return this.element.contains(document.activeElement) ? this.cellOf(document.activeElement) : undefined;
  }

  get place(): CellPlace {
    const cell = this.focused;
    const inSource = cell?.column.kind === "source";
    const { text } = (inSource && this.data.texts[this.sheet.columns.indexOf(cell.column)]) || this.draft;
    const [start, end] = cell?.selection ?? [0, 0];
    const spans: Offsets[] = [trimmed(text.slice(start, end), start), wordAt(text, start), [0, text.length]];
    return { key: this.data.key, inSource, spans };
  }

  cellOf(area: EventTarget | null): Cell | undefined {
    return this.pieces.flatMap(({ cells }) => cells).find((cell) => cell.area === area);
  }

  /** The cells of one text, from its first piece to its last. */
  column(kind: TextColumn["kind"]): Cell[] {
    return this.pieces.flatMap(({ cells }) => cells.filter(({ column }) => column.kind === kind));
  }

  /** Takes the server's answer to a question that was asked when the page had sent so many edits. */
  update(data: RowData, edits: number): void {
    if (this.isComposing) {
      return;
    }
    this.data = data;
    const own = data.texts[this.draftColumn] ?? this.draft;
    // A file may leave out a space at the end, which must stay here until the next word has come.
    const lacksSpace = this.focused && own.text === this.written && bare(own.text) === bare(this.draft.text);
    const kept = edits < this.lastEdit || lacksSpace ? this.draft.text : this.sheet.unwritten.get(data.key);
    this.draw(withText(own, kept ?? own.text));
    this.drawFigures();
  }

  /** Takes what has been typed in a cell, and sends it on. */
  takeTyping(cell: Cell): void {
    const seen = this.draft.text;
    const typed = seen.slice(0, cell.start) + cell.typed + seen.slice(cell.start + cell.text.length);
    if (cell.column.kind !== "draft" || typed === seen || this.isLocked) {
      this.draw();
      return;
    }
    this.lastEdit = ++this.sheet.edits;
    tell({ type: "typed", typing: { key: this.data.key, seen, typed } });
    this.draw(withText(this.draft, typed), cell.selection);
  }

  select(isSelected: boolean): void {
    this.isSelected = isSelected;
    this.draw();
  }

  focus(kind: TextColumn["kind"], [start, end]: Offsets): void {
    const cells = this.column(kind);
    const holds = (cell: Cell): boolean => cell.start <= start && end <= cell.start + cell.text.length;
    const cell = cells.find((each) => each === this.focused && holds(each));
    const { area, start: from = 0 } = cell ?? cells.findLast((each) => each.start <= start) ?? {};
    area?.focus({ preventScroll: true });
    if (area && (area.selectionStart !== start - from || area.selectionEnd !== end - from)) {
      area.setSelectionRange(start - from, end - from);
    }
  }

  /** Draws the texts, and keeps the cursor among its words unless it is given. */
  draw(draft = this.draft, cursor?: Offsets): void {
    if (this.isComposing) {
      return;
    }
    const [{ columns, hidden, hits, unwritten }, focused] = [this.sheet, this.focused];
    const splice = spliceBetween(this.draft.text, draft.text);
    const moved = (at: number): number => (focused?.column.kind === "draft" ? shiftedOffset(splice, at) : at);
    const selection = cursor ?? (focused?.selection.map(moved) as Offsets | undefined);
    this.draft = draft;
    const shown = columns.filter(({ label }) => !hidden.includes(label));
    const texts = shown.map((each) =>
      each.kind === "draft" ? draft : (this.data.texts[columns.indexOf(each)] ?? null),
    );
    const pieces = piecesOf(texts);
    this.arrange(shown, pieces.length);
    this.pieces.forEach(({ cells }, number) =>
      cells.forEach((cell, at) => cell.draw(pieces[number]?.[at] ?? null, hits, this.isSelected)),
    );
    this.element.classList.toggle("selected", this.isSelected);
    this.element.classList.toggle("unwritten", unwritten.has(this.data.key));
    if (focused && selection) {
      this.focus(focused.column.kind, selection);
    }
    this.describe();
  }

  setPosition(position: number): void {
    for (const { element } of this.pieces) {
      element.ariaRowIndex = String(position + 2);
    }
  }

  private get draftColumn(): number {
    return this.sheet.columns.findIndex(({ kind }) => kind === "draft");
  }

  private get isLocked(): boolean {
    return this.data.states.includes("locked");
  }

  /** Makes or removes cells, if the columns or the number of pieces are new. */
  private arrange(columns: TextColumn[], count: number): void {
    if (this.layout !== JSON.stringify(columns)) {
      [this.layout, this.pieces] = [JSON.stringify(columns), []];
      this.element.replaceChildren();
    }
    this.pieces.splice(count).forEach(({ element }) => element.remove());
    while (this.pieces.length < count) {
      const cells = columns.map((column) => new Cell(column));
      const first = this.pieces.length ? element("div", { role: "rowheader" }) : this.state;
      const piece = element(
        "div",
        { className: "piece", role: "row" },
        first,
        cells.map((cell) => cell.element),
      );
      piece.append(...(this.pieces.length ? [] : this.figures));
      this.pieces.push({ element: piece, cells });
      this.element.append(piece);
    }
  }

  private drawFigures(): void {
    const { number, id, states, rating, scores } = this.data;
    const signs = states.flatMap((state) => {
      const [sign, title] = SIGNS[state] ?? [];
      return sign ? [element("span", { className: state, role: "img", title, ariaLabel: title }, sign)] : [];
    });
    const score = rating !== null && element("span", { title: "Your score" }, String(rating));
    this.state.replaceChildren(element("span", {}, String(number)), element("small", {}, signs, score));
    this.state.title = id ?? "";
    this.figures.forEach((figure) => figure.remove());
    this.figures = scores.map(([figure, change]) =>
      element(
        "div",
        { className: "figure", role: "gridcell" },
        figure,
        change && element("small", { title: "Against the baseline" }, change),
      ),
    );
    this.pieces[0]?.element.append(...this.figures);
  }

  /** Tells a screen reader what stands beside the cursor's cell, and lets Tab reach only this row. */
  private describe(): void {
    const current = (this.focused ?? this.draftCell)?.element.parentElement;
    for (const { element, cells } of this.pieces) {
      element.ariaSelected = String(this.isSelected);
      const isCurrent = this.isSelected && element === current;
      for (const { area, column } of cells) {
        if (area) {
          area.tabIndex = isCurrent ? 0 : -1;
          area.ariaDescription = isCurrent && column.kind === "draft" ? this.inWords(cells) : null;
          area.ariaLabel = `${column.label} ${this.data.number}`;
          area.ariaReadOnly = String(column.kind !== "draft" || this.isLocked);
          area.ariaInvalid = String(column.kind === "draft" && this.sheet.unwritten.has(this.data.key));
        }
      }
    }
  }

  private inWords(cells: Cell[]): string {
    const { states, scores } = this.data;
    return [
      ...states.flatMap((state) => SIGNS[state]?.[1] ?? []),
      ...cells.flatMap(({ column, text }) => (column.kind === "draft" ? [] : `${column.label}: ${text}`)),
      ...cells.flatMap(({ element }) => [...element.querySelectorAll("li")].map((note) => note.textContent)),
      ...scores.map(([figure], at) => `${this.sheet.scores[at] ?? ""} ${figure}`),
    ].join(". ");
  }
}

function bare(text: string): string {
  return text.replace(/ +/g, " ").trim();
}
