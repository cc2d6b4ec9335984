/** Writes a draft's annotations, or its scorecard, to a file for others. */

import path from "node:path";

import * as vscode from "vscode";
import { ResponseError } from "vscode-languageclient/node";

import { withoutLinks } from "../view/plainText";
import type { Drafts } from "./drafts";

/** The answer to an export, with what its format could not hold. */
type Written = { notices: string[] } | null;

const FORMATS = [
  { label: "MQM TSV", description: "as WMT exchanges it", format: "tsv" },
  { label: "CSV", description: "for a spreadsheet", format: "csv" },
  { label: "JSON Lines", description: "for scripts", format: "jsonl" },
  { label: "Marot", description: "its ten columns", format: "marot" },
  { label: "Pearmut", description: "a campaign, with the open errors filled in", format: "pearmut" },
];
const SCORECARDS = [
  { label: "Workbook", description: "xlsx, with every error", format: "xlsx", suffix: "xlsx" },
  { label: "Text", description: "for a message", format: "text", suffix: "txt" },
  { label: "JSON", description: "for scripts", format: "json", suffix: "json" },
];

export async function exportAnnotations(drafts: Drafts): Promise<void> {
  const [draft, title] = [drafts.current, "Export annotations"];
  const format = draft && (await vscode.window.showQuickPick(FORMATS, { title }))?.format;
  if (!draft || !format) {
    return;
  }
  const names = await drafts.ask<Record<string, string>>("hypref.nameExports", { uri: String(draft.uri) });
  if (!names) {
    return;
  }
  const defaultUri = vscode.Uri.joinPath(draft.uri, "..", names[format] ?? "");
  const target = await vscode.window.showSaveDialog({ title, defaultUri });
  const argument = { uri: String(draft.uri), target: String(target), format };
  const answer = target && (await write(drafts, "hypref.exportAnnotations", argument));
  if (target && answer !== undefined) {
    const said = [`Annotations written to ${path.basename(target.fsPath)}.`, ...(answer?.notices ?? [])];
    void vscode.window
      .showInformationMessage(withoutLinks(said.join(" ")), "Open")
      .then((open) => open && vscode.window.showTextDocument(target));
  }
}

export async function exportScorecard(drafts: Drafts): Promise<void> {
  const [draft, title] = [drafts.current, "Write the scorecard"];
  const chosen = draft && (await vscode.window.showQuickPick(SCORECARDS, { title }));
  if (!draft || !chosen) {
    return;
  }
  // Only a workbook is named for its draft. Text would be taken for another system's output.
  const name = chosen.format === "xlsx" ? `${path.basename(draft.fileName)}.scorecard` : "scorecard";
  const defaultUri = vscode.Uri.joinPath(draft.uri, "..", `${name}.${chosen.suffix}`);
  const target = await vscode.window.showSaveDialog({ title, defaultUri });
  const argument = { uri: String(draft.uri), target: String(target), format: chosen.format };
  if (target && (await write(drafts, "hypref.exportScorecard", argument)) !== undefined) {
    const message = `Scorecard written to ${withoutLinks(path.basename(target.fsPath))}.`;
    const show = (): Thenable<unknown> =>
      chosen.format === "xlsx" ? vscode.env.openExternal(target) : vscode.window.showTextDocument(target);
    // A remote machine's workbook cannot be opened by a program on this one.
    const offers = chosen.format === "xlsx" && vscode.env.remoteName ? [] : ["Open"];
    void vscode.window.showInformationMessage(message, ...offers).then((open) => open && show());
  }
}

/** Has the server write an export, and asks again if the file holds other work, which only it can tell. */
async function write(drafts: Drafts, command: string, argument: object): Promise<Written | undefined> {
  try {
    return (await drafts.execute(command, argument)) as Written;
  } catch (error) {
    if (error instanceof ResponseError && (error.data as { canForce?: boolean } | undefined)?.canForce) {
      const options = { modal: true, detail: `${withoutLinks(error.message)} What it holds will be lost.` };
      const confirmed = await vscode.window.showWarningMessage("Replace this file?", options, "Replace");
      return confirmed && drafts.ask<Written>(command, { ...argument, force: true });
    }
  }
  return drafts.ask<Written>(command, argument); // which says what is wrong, and offers another try
}
