/** What an annotation needs from the user. Enter takes the likeliest answer; Escape gives undefined. */

import * as vscode from "vscode";

import type { Category } from "../protocol";
import { withoutIcons } from "../view/plainText";

const SEVERITIES = [
  { label: "minor", description: "noticeable, but the meaning gets across" },
  { label: "major", description: "changes the meaning, or would mislead" },
  { label: "neutral", description: "a remark; costs nothing" },
];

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

  async severity(): Promise<string | undefined> {
    return (await this.choose("Severity", SEVERITIES))?.label;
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
