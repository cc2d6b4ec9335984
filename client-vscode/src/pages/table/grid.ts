/** The table's rows: which are drawn, which is selected, and what to ask the server for next. */

import type { Heading, Offsets, RowData, TextColumn, Unwritten } from "../../table/messages";
import { reasonOf } from "../../view/plainText";
import { button, command, Controls } from "./controls";
import { ExplanationPane } from "./explanation";
import { ask, element, escaped, oneAtATime, tell } from "./host";
import { LinkedWords } from "./linkedWords";
import { Row, type Sheet } from "./row";
import { Scroller } from "./scroller";

const PAUSE_MILLISECONDS = 200; // after a key, for so long only its own row is fetched

/** Where the cursor is to go, once that row has been fetched. */
export interface Target {
  key: number;
  kind: TextColumn["kind"];
  span: Offsets;
  /** Without it, the row is selected but the cursor stays where it is, if it is anywhere. */
  takesFocus: boolean;
  /** Whether `span` is of the text in the file, which the row may not have yet, as after an undo. */
  isInFile?: boolean;
}

export class Grid {
  readonly controls = new Controls(() => void this.reorder(true));
  readonly scroller = new Scroller(() => this.refresh());
  readonly rows = new Map<number, Row>();
  readonly element: HTMLElement;
  selected?: Row;
  target?: Target;
  /** While the mouse is selecting words, no row may open or close under it. */
  isHeld = false;

  private readonly sheet: Sheet = {
    columns: [],
    scores: [],
    hidden: [],
    hits: null,
    edits: 0,
    unwritten: new Map(),
  };
  private readonly explanation = new ExplanationPane(this.scroller);
  private readonly linkedWords = new LinkedWords();
  private heading?: Heading;
  private headed = -1; // the count of changes that `heading` is current for
  private readonly fresh = new Set<number>();
  private readonly gone = new Set<number>();
  private changes = 0;
  private layout?: number; // that the order is of
  private orders = { asked: 0, answered: 0 };
  private pause?: number;
  private isStuck = false; // until something changes, asking again would only give the same problem

  constructor() {
    const head = element("div", { className: "head", role: "rowgroup" }, this.controls.headings);
    this.element = element("div", { role: "grid", ariaLabel: "Segments" }, head, this.scroller.element);
    this.controls.explains.onchange = () => this.refresh();
  }

  /** Notes that any row may have changed. */
  changed(): void {
    [this.changes, this.isStuck] = [this.changes + 1, false];
    this.fresh.clear();
    this.controls.resultsChanged();
    this.refresh();
  }

  /** Notes that a key has been typed in the selected row. */
  typed(): void {
    clearTimeout(this.pause);
    this.target = undefined;
    this.pause = window.setTimeout(() => {
      this.pause = undefined;
      this.refresh();
    }, PAUSE_MILLISECONDS);
    this.changed();
  }

  hide(labels: string[]): void {
    this.sheet.hidden = labels;
    this.heading = undefined;
    this.changed();
  }

  setUnwritten(all: Unwritten[]): void {
    this.sheet.unwritten = new Map(all.map(({ key, typed }) => [key, typed]));
    this.controls.showUnwritten(all, ({ key, typed }, keep) => {
      const row = this.rows.get(key);
      if (keep && !row) {
        this.go({ key, kind: "draft", span: [0, 0], takesFocus: true }); // to see what would be overwritten
        return;
      }
      tell({ type: "discard", key });
      if (keep && row) {
        tell({ type: "typed", typing: { key, seen: row.fileText, typed } });
      }
      this.selected?.draftCell?.area?.focus();
    });
    this.changed();
  }

  /** Goes to a row. One that the filters leave out is put below the selected one. */
  go(target: Target): void {
    this.target = target;
    this.refresh();
  }

  select(row: Row | undefined): void {
    if (row !== this.selected) {
      const earlier = this.selected;
      this.selected = row;
      earlier?.select(false);
      row?.select(true);
    }
    this.refresh();
  }

  /** Brings what is drawn up to date with the view, and starts to fetch what is missing. */
  refresh(): void {
    const { scroller, target } = this;
    const arrived = target && this.layout !== undefined && this.rows.get(target.key);
    if (arrived && (!target.isInFile || this.fresh.has(target.key))) {
      this.arrive(arrived, target);
    }
    scroller.place(this.selected?.data.key);
    const near = new Set([...scroller.near(), this.selected?.data.key, this.target?.key]);
    for (const [key, row] of this.rows) {
      row.setPosition(scroller.positionOf(key) ?? 0);
      if (!near.has(key) && !row.isComposing) {
        this.remove(key);
      }
    }
    this.fetchRows();
    this.showLinkedWords();
    if (!this.isHeld && this.pause === undefined) {
      this.explanation.open(this.controls.explains.checked ? this.selected : undefined, this.changes);
    }
  }

  showLinkedWords(): void {
    const hasLinks = this.pause === undefined && this.heading?.scores.some(({ name }) => name === "coverage");
    this.linkedWords.follow(hasLinks ? this.selected : undefined, this.changes);
  }

  private arrive(row: Row, { key, kind, span, takesFocus }: Target): void {
    const { scroller } = this;
    this.target = undefined;
    if (scroller.positionOf(key) === undefined) {
      const below = (scroller.positionOf(this.selected?.data.key) ?? -1) + 1;
      this.setKeys(scroller.keys.toSpliced(below, 0, key), this.selected?.data.key);
    }
    if (takesFocus || (document.hasFocus() && document.activeElement === document.body)) {
      row.focus(row.column(kind).length ? kind : "draft", span);
    }
    this.select(row);
    const cell = row.focused ?? row.draftCell;
    scroller.show(cell?.element ?? row.element);
  }

  private remove(key: number): void {
    this.scroller.remove(key);
    this.rows.delete(key);
    this.fresh.delete(key);
  }

  private wanted(): number[] {
    const first = [this.target?.key, this.selected?.data.key].filter((key) => key !== undefined);
    const others = this.scroller.near().filter((key) => this.pause === undefined || !this.rows.has(key));
    return [...new Set([...first, ...others])].filter((key) => !this.fresh.has(key) && !this.gone.has(key));
  }

  private readonly fetchRows = oneAtATime(async () => {
    const [keys, { edits }, changes] = [this.wanted(), this.sheet, this.changes];
    if (this.isStuck || (!keys.length && this.headed === changes)) {
      return;
    }
    const answer = await ask("Rows", { keys }).catch((error: unknown) => ({ problem: reasonOf(error) }));
    this.element.hidden = "problem" in answer && !this.selected?.isComposing;
    if ("problem" in answer) {
      this.isStuck = changes === this.changes;
      this.controls.say(
        [answer.problem],
        button("Open as Text", () => command("text")),
      );
      return;
    }
    const { rows, ...heading } = answer;
    this.headed = changes;
    this.takeHeading(heading);
    rows.forEach((data) => this.takeRow(data, edits, changes === this.changes));
    // Long rows make an answer short, but the first that was asked for is always in it.
    if (keys[0] !== undefined && rows[0]?.key !== keys[0]) {
      this.gone.add(keys[0]);
    }
    if (heading.layout !== this.layout && this.orders.asked === this.orders.answered) {
      void this.reorder(false);
    }
    this.leaveGoneRow();
    this.refresh();
  });

  private takeHeading(heading: Heading): void {
    const outline = (own?: Heading): string =>
      JSON.stringify([own?.texts, own?.scores, own?.since, own?.blind]);
    const earlier = this.heading;
    this.heading = heading;
    if (outline(earlier) === outline(heading)) {
      this.controls.say(heading.notices);
      return;
    }
    // Nothing of the old columns may stay, not even their order: a blind review may just have begun.
    const kept = this.selected?.data.key;
    [...this.rows.keys()].forEach((key) => key === kept || this.remove(key));
    this.explanation.close();
    [this.sheet.columns, this.sheet.scores] = [heading.texts, heading.scores.map(({ label }) => label)];
    this.controls.setHeading(heading, this.sheet.hidden);
    if (this.controls.isArranged) {
      void this.reorder(false);
    }
  }

  private takeRow(data: RowData, edits: number, isCurrent: boolean): void {
    const known = this.rows.get(data.key);
    if (known) {
      known.update(data, edits);
    } else {
      const row = new Row(data, this.sheet);
      this.rows.set(data.key, row);
      this.scroller.add(data.key, row.element);
    }
    if (isCurrent) {
      this.fresh.add(data.key);
    }
  }

  /** Asks for the order. If the user has not chosen a new one, the selected row stays in it. */
  private async reorder(isChosen: boolean): Promise<void> {
    const [{ controls, scroller }, turn] = [this, ++this.orders.asked];
    const { arrangement } = controls;
    controls.count.value = "Scoring…";
    const order = await ask("Order", arrangement).catch(reasonOf);
    if (turn !== this.orders.asked) {
      return;
    }
    this.orders.answered = turn;
    if (!order || typeof order === "string") {
      [controls.count.value, this.layout] = [order ?? "", this.heading?.layout];
      return;
    }
    const { keys, total, layout } = order;
    const part = keys.length < total ? `${keys.length.toLocaleString()} of ` : "";
    controls.count.value = `${part}${total.toLocaleString()} ${total === 1 ? "row" : "rows"}`;
    controls.again.hidden = true;
    // Typing may have begun while the server was sorting, and must go on in the same row.
    const stays = !isChosen || !controls.isArranged || this.pause !== undefined || this.selected?.focused;
    const kept = stays ? this.selected?.data.key : undefined;
    if (kept !== undefined && !keys.includes(kept)) {
      keys.splice(scroller.positionOf(kept) ?? 0, 0, kept);
    }
    const searched = escaped(arrangement.text.trim());
    this.sheet.hits = searched ? new RegExp(searched, "giu") : null;
    this.layout = layout;
    if (kept === undefined) {
      this.selected?.select(false);
      this.selected = undefined;
      [...this.rows.keys()].forEach((key) => this.remove(key));
    }
    this.setKeys(keys, kept);
    this.rows.forEach((row) => row.draw());
    if (kept === undefined && keys[0] !== undefined) {
      this.target ??= { key: keys[0], kind: "draft", span: [0, 0], takesFocus: false };
    }
    this.leaveGoneRow();
    this.refresh();
  }

  private setKeys(keys: number[], kept: number | undefined): void {
    this.scroller.setKeys(keys, kept);
    this.element.ariaRowCount = String(keys.length + 1);
    tell({ type: "arranged", keys: this.controls.isArranged ? keys : null });
  }

  /** Selects the next row if the selected one has left the file. The keys being typed must not follow. */
  private leaveGoneRow(): void {
    const { selected, scroller } = this;
    const key = selected?.data.key ?? NaN;
    if (!selected || selected.isComposing || !this.gone.has(key) || this.layout !== this.heading?.layout) {
      return;
    }
    const [position, keys] = [scroller.positionOf(key) ?? 0, scroller.keys.filter((other) => other !== key)];
    const next = keys[Math.min(position, keys.length - 1)];
    if (selected.focused) {
      scroller.element.focus();
    }
    this.selected = undefined;
    this.remove(key);
    this.setKeys(keys, next);
    this.target =
      next === undefined ? undefined : { key: next, kind: "draft", span: [0, 0], takesFocus: false };
  }
}
