/** Highlights the word at the cursor, and the words that it is linked to in the source or the draft. */

import type { LinkedSpans } from "../../table/messages";
import { ask, oneAtATime } from "./host";
import type { Row } from "./row";

export class LinkedWords {
  private row?: Row;
  private wanted = "";
  private found?: { place: string; spans: LinkedSpans | null };

  /** `changes` is a count that rises whenever the row's links may have changed. */
  follow(row: Row | undefined, changes: number): void {
    const cell = row?.focused;
    this.row = cell && row;
    this.wanted = JSON.stringify([row?.data.key, cell?.column.kind, cell?.selection[0], changes]);
    this.paint();
    this.fetch();
  }

  private readonly fetch = oneAtATime(async () => {
    const [{ row, wanted }, cell] = [this, this.row?.focused];
    if (row && cell && wanted !== this.found?.place) {
      const at = { key: row.data.key, offset: cell.selection[0], inSource: cell.column.kind === "source" };
      this.found = { place: wanted, spans: await ask("Links", at).catch(() => null) };
      this.paint();
    }
  });

  /** A highlight changes no element, so it cannot disturb typing; but it is lost when a cell is drawn anew. */
  private paint(): void {
    const spans = this.found?.place === this.wanted ? this.found.spans : null;
    const ranges = (["draft", "source"] as const).flatMap((kind) =>
      (this.row?.column(kind) ?? []).flatMap((cell) =>
        (spans?.[kind] ?? []).flatMap((span) => cell.ranges(span)),
      ),
    );
    CSS.highlights.set("linked", new Highlight(...ranges));
  }
}
