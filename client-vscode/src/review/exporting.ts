/** Writes a draft's annotations to a file for others. */

import path from "node:path";

import * as vscode from "vscode";
import { ExecuteCommandRequest, ResponseError } from "vscode-languageclient/node";

import { withoutLinks } from "../view/plainText";
import type { Drafts } from "./drafts";

const COMMAND = "hypref.exportAnnotations";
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
  if (target && (await write(drafts, argument))) {
    const message = `Annotations written to ${withoutLinks(path.basename(target.fsPath))}.`;
    void vscode.window
      .showInformationMessage(message, "Open")
      .then((open) => open && vscode.window.showTextDocument(target));
  }
}

/** Has the server write an export, and asks again if the file holds other work, which only it can tell. */
async function write(drafts: Drafts, argument: object): Promise<boolean> {
  const client = drafts.connection.running;
  try {
    if (client) {
      await client.sendRequest(ExecuteCommandRequest.type, { command: COMMAND, arguments: [argument] });
      return true;
    }
  } catch (error) {
    if (error instanceof ResponseError && (error.data as { canForce?: boolean } | undefined)?.canForce) {
      const options = { modal: true, detail: `${withoutLinks(error.message)} What it holds will be lost.` };
      const confirmed = await vscode.window.showWarningMessage("Replace this file?", options, "Replace");
      return confirmed !== undefined && drafts.run(COMMAND, { ...argument, force: true });
    }
  }
  return drafts.run(COMMAND, argument); // which says what is wrong, and offers another try
}
