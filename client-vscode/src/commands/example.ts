import { cp } from "node:fs/promises";
import path from "node:path";

import * as vscode from "vscode";

/** Opens a copy that the user can edit. Their edits to it are kept. */
export async function openExample(context: vscode.ExtensionContext): Promise<void> {
  const folder = path.join(context.globalStorageUri.fsPath, "example");
  await cp(context.asAbsolutePath("bundled/example"), folder, { recursive: true, force: false });
  await vscode.window.showTextDocument(vscode.Uri.file(path.join(folder, "hyp.en.txt")), { preview: false });
}
