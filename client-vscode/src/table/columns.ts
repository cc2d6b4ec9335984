/** Which texts a draft's table shows. The choice is remembered for the workspace. */

import path from "node:path";

import * as vscode from "vscode";

import { otherSystems } from "../review/baseline";
import type { Drafts } from "../review/drafts";
import { withoutIcons } from "../view/plainText";
import type { TextColumn } from "./messages";

interface Stored {
  hidden: string[]; // the labels of the pair's own columns
  outputs: string[]; // the URIs of other systems' outputs
}

export class ColumnChoice {
  constructor(
    private readonly draft: vscode.TextDocument,
    private readonly memory: vscode.Memento,
  ) {}

  get hidden(): string[] {
    return this.stored.hidden;
  }

  get outputs(): string[] {
    return this.stored.outputs;
  }

  async ask(drafts: Drafts, columns: TextColumn[]): Promise<void> {
    const folder = path.dirname(this.draft.fileName);
    const own = columns
      .filter(({ kind }) => kind !== "draft" && kind !== "system")
      .map(({ label }) => ({
        label: withoutIcons(label),
        column: label,
        picked: !this.hidden.includes(label),
      }));
    const known = new Set([...this.outputs, ...(await otherSystems(drafts, this.draft)).map(String)]);
    const others = [...known].map((uri) => ({
      label: withoutIcons(path.relative(folder, vscode.Uri.parse(uri).fsPath)),
      description: "another system",
      uri,
      picked: this.outputs.includes(uri),
    }));
    const browse = { label: "$(folder-opened) Another file…" };
    const chosen = await vscode.window.showQuickPick<vscode.QuickPickItem>([...own, ...others, browse], {
      title: "Columns beside the draft",
      canPickMany: true,
    });
    if (chosen) {
      const options = { defaultUri: vscode.Uri.file(folder), canSelectMany: true };
      const files = (chosen.includes(browse) && (await vscode.window.showOpenDialog(options))) || [];
      await this.memory.update(this.key, {
        hidden: own.filter((item) => !chosen.includes(item)).map(({ column }) => column),
        outputs: [
          ...others.filter((item) => chosen.includes(item)).map(({ uri }) => uri),
          ...files.map(String),
        ],
      } satisfies Stored);
    }
  }

  private get key(): string {
    return `columns ${String(this.draft.uri)}`;
  }

  private get stored(): Stored {
    return this.memory.get(this.key, { hidden: [], outputs: [] });
  }
}
