/** Writes a draft's annotations to a file for others. */

import path from "node:path";

import * as vscode from "vscode";

import { withoutLinks } from "../view/plainText";
import type { Drafts } from "./drafts";

const FORMATS = [
  { label: "MQM TSV", description: "as WMT exchanges it", format: "tsv" },
  { label: "CSV", description: "for a spreadsheet", format: "csv" },
  { label: "JSON Lines", description: "for scripts", format: "jsonl" },
];

export async function exportAnnotations(drafts: Drafts): Promise<void> {
  const [draft, title] = [drafts.current, "Export annotations"];
  const format = draft && (await vscode.window.showQuickPick(FORMATS, { title }))?.format;
  if (!draft || !format) {
    return;
  }
  // Not named like the draft, or it would be taken for another system's output.
  const defaultUri = vscode.Uri.joinPath(draft.uri, "..", `annotations.${format}`);
  const target = await vscode.window.showSaveDialog({ title, defaultUri });
  const argument = { uri: String(draft.uri), target: String(target), format };
  if (target && (await drafts.run("hypref.exportAnnotations", argument))) {
    const message = `Annotations written to ${withoutLinks(path.basename(target.fsPath))}.`;
    void vscode.window
      .showInformationMessage(message, "Open")
      .then((open) => open && vscode.window.showTextDocument(target));
  }
}
