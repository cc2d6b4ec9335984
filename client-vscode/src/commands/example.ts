/** The commands for newcomers: the examples and the walkthrough. */

import { cp } from "node:fs/promises";
import path from "node:path";

import * as vscode from "vscode";

/** Opens a copy of an example, which keeps the user's edits. The walkthrough asks for it "beside". */
export async function openExample(
  context: vscode.ExtensionContext,
  file: string,
  where?: unknown,
): Promise<void> {
  const folder = path.join(context.globalStorageUri.fsPath, "example");
  await cp(context.asAbsolutePath("bundled/example"), folder, { recursive: true, force: false });
  const viewColumn = where === "beside" ? vscode.ViewColumn.Beside : undefined;
  await vscode.window.showTextDocument(vscode.Uri.file(path.join(folder, file)), {
    preview: false,
    viewColumn,
  });
}

export async function openWalkthrough(context: vscode.ExtensionContext): Promise<void> {
  const open = (): Thenable<unknown> =>
    vscode.commands.executeCommand("workbench.action.openWalkthrough", `${context.extension.id}#start`);
  await open();
  // VS Code reads the extensions' walkthroughs only once the page is open, and shows its own meanwhile.
  await open();
}
