/** The keys that VS Code has only in a text editor: quick fixes, and going to the next finding. */

import * as vscode from "vscode";

import type { DraftView } from "../review/draftView";
import { withoutIcons } from "../view/plainText";
import { findingsIn, showError } from "../view/workbench";

const MESSAGE_MILLISECONDS = 5000;

export async function offerQuickFixes(view: DraftView): Promise<void> {
  await view.caughtUp();
  const [{ document, selection }, { version }] = [view, view.document];
  const actions = await vscode.commands.executeCommand<vscode.CodeAction[]>(
    "vscode.executeCodeActionProvider",
    document.uri,
    selection,
    vscode.CodeActionKind.QuickFix.value,
  );
  const items = actions.map((action) => ({ label: withoutIcons(action.title), action }));
  const { edit, command } =
    (await vscode.window.showQuickPick(items, { placeHolder: "Quick fix" }))?.action ?? {};
  if ((edit ?? command) && document.version !== version) {
    showError("The text has changed meanwhile. Ask for the fixes again.");
  } else if (edit) {
    await vscode.workspace.applyEdit(edit);
  } else if (command) {
    await vscode.commands.executeCommand(command.command, ...((command.arguments ?? []) as unknown[]));
  }
}

export async function goToFinding(view: DraftView, backwards: boolean): Promise<void> {
  await view.caughtUp();
  const sign = backwards ? -1 : 1;
  const findings = findingsIn(view.document)
    .filter(({ code }) => code !== "left-out")
    .sort((one, other) => sign * one.range.start.compareTo(other.range.start));
  const next =
    findings.find(({ range }) => sign * range.start.compareTo(view.selection.start) > 0) ?? findings[0];
  vscode.window.setStatusBarMessage(withoutIcons(next?.message ?? "No findings."), MESSAGE_MILLISECONDS);
  if (next) {
    view.reveal(new vscode.Range(next.range.start, next.range.start));
  }
}
