/** What an annotation needs from the user. Enter takes the likeliest answer; Escape gives undefined. */

import * as vscode from "vscode";

import type { Category, Rating } from "../protocol";
import { withoutIcons } from "../view/plainText";

const SEVERITIES = [
  { label: "minor", description: "noticeable, but the meaning gets across" },
  { label: "major", description: "changes the meaning, or would mislead" },
  { label: "critical", description: "could do harm, or makes the text unusable" },
  { label: "neutral", description: "a remark; costs nothing" },
];

const ESA_SEVERITIES = SEVERITIES.slice(0, 2);
const SCALE = "0 no meaning kept, 33 some, 66 most, 100 perfect";

/** One box for all of an annotation's questions. Between two boxes, a quick typist would hit the draft. */
export class AnnotationPrompt {
  private readonly box = vscode.window.createQuickPick();
  private answer?: (accepted: boolean) => void;
  private closed = false;

  static async ask<T>(title: string, dialogue: (prompt: AnnotationPrompt) => Promise<T>): Promise<T> {
    const prompt = new AnnotationPrompt(title);
    try {
      return await dialogue(prompt);
    } finally {
      prompt.box.dispose();
    }
  }

  private constructor(title: string) {
    Object.assign(this.box, { title, ignoreFocusOut: true, busy: true });
    this.box.onDidAccept(
      () => (this.box.activeItems.length || !this.box.items.length) && this.answer?.(true),
    );
    this.box.onDidHide(() => {
      this.closed = true;
      this.answer?.(false);
    });
    this.box.show();
  }

  retitle(title: string): void {
    this.box.title = title;
  }

  async choose<T extends vscode.QuickPickItem>(placeholder: string, items: T[]): Promise<T | undefined> {
    const accepted = await this.show(placeholder, items);
    const chosen = items.find((item) => item === this.box.activeItems[0]);
    this.box.value = "";
    return accepted ? chosen : undefined;
  }

  async category(categories: Category[]): Promise<Category | undefined> {
    const items = categories.map((category) => ({
      label: category.name,
      description: category.help,
      category,
    }));
    return (await this.choose("Category", items))?.category;
  }

  async severity(mode: Rating["mode"]): Promise<string | undefined> {
    return (await this.choose("Severity", mode === "esa" ? ESA_SEVERITIES : SEVERITIES))?.label;
  }

  /** ESA's one question about a span: its severity and, if that `mayBeMissing`, whether words are left out. */
  async esaMark(mayBeMissing: boolean): Promise<{ severity: string; missing: boolean } | undefined> {
    const wrong = ESA_SEVERITIES.map((item) => ({ ...item, severity: item.label, missing: false }));
    const missing = wrong.map(({ severity }) => ({
      label: `omission, ${severity}`,
      description: "something is missing at the cursor",
      severity,
      missing: true,
    }));
    return this.choose("Severity", mayBeMissing ? [...wrong, ...missing] : wrong);
  }

  /** Asks until the answer is a score. Enter alone keeps an `earlier` one. */
  async score(earlier: number | null): Promise<number | undefined> {
    const question = earlier === null ? `Score: ${SCALE}` : `Score from 0 to 100. Enter keeps ${earlier}`;
    while (await this.show(question, [])) {
      const typed = this.box.value.normalize("NFKC").trim().replace(",", ".");
      const score = /^\d+(\.\d+)?$/.test(typed) ? Number(typed) : typed ? null : earlier;
      if (score !== null && score <= 100) {
        return score;
      }
      Object.assign(this.box, { title: "A score is a number from 0 to 100", value: "" });
    }
    return undefined;
  }

  async ownership(count: number): Promise<boolean | undefined> {
    const answers = [
      { label: "They are somebody else's", description: "you count as another rater", mine: false },
      { label: "They are mine", description: "your new marks add to them", mine: true },
    ];
    return (await this.choose(`Who made the earlier annotations without a rater (${count})?`, answers))?.mine;
  }

  async comment(earlier = ""): Promise<string | undefined> {
    this.box.value = earlier;
    return (await this.show("Comment, if any. Enter saves the annotation", [])) ? this.box.value : undefined;
  }

  private async show(placeholder: string, items: vscode.QuickPickItem[]): Promise<boolean> {
    Object.assign(this.box, { placeholder, items, busy: false });
    return !this.closed && new Promise<boolean>((resolve) => (this.answer = resolve));
  }
}

export function quoted(text: string): string {
  const characters = Array.from(text.replace(/\s+/g, " "));
  return withoutIcons(`“${characters.slice(0, 50).join("")}${characters.length > 50 ? "…" : ""}”`);
}
