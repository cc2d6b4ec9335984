/** Undo by words, as in a text editor. To VS Code each key that is typed in the table is a step of its own. */

import type { Typing } from "./messages";
import { spliceBetween } from "./shifting";

export class Undoing {
  /** How many steps each word takes, for as far back as all steps are known to be ours. */
  private words = { undo: [] as number[], redo: [] as number[] };
  private version = 0; // of the document, after our latest step
  private last?: { key: number; cursor: number; deletes: boolean };

  constructor(
    private readonly document: { readonly version: number },
    private readonly step: (command: "undo" | "redo") => PromiseLike<unknown>,
  ) {}

  /** Notes that typing has been written to the document, which had version `before` until then. */
  wrote({ key, seen, typed }: Typing, before: number): void {
    this.forgetUnlessAt(before);
    const [{ start, end, text }, { last }] = [spliceBetween(seen, typed), this];
    // Among equal letters the splice may lie one off the cursor.
    const goesOn = last?.key === key && last.deletes === !text && Math.abs(last.cursor - end) <= 1;
    this.words.undo.push(1 + ((goesOn && !/\s/.test(text) && this.words.undo.pop()) || 0));
    [this.words.redo, this.version] = [[], before + 1];
    this.last = { key, cursor: start + text.length, deletes: !text };
  }

  async run(command: "undo" | "redo"): Promise<void> {
    this.forgetUnlessAt(this.document.version);
    const [steps, before] = [this.words[command].pop(), this.document.version];
    for (let done = 0; done < (steps ?? 1); done++) {
      await this.step(command);
    }
    this.words[command === "undo" ? "redo" : "undo"].push(steps ?? 1);
    [this.version, this.last] = [before + (steps ?? 1), undefined];
  }

  private forgetUnlessAt(version: number): void {
    if (version !== this.version) {
      [this.words, this.last] = [{ undo: [], redo: [] }, undefined];
    }
  }
}
