/** Annotations follow a renamed draft. A running server hears of it by itself; else it is started for this. */

import { existsSync } from "node:fs";

import * as vscode from "vscode";
import { DidRenameFilesNotification } from "vscode-languageclient/node";

import type { Connection } from "../server/connection";

const SIDECAR_ENDING = ".annotations.jsonl";

export function followRenames(connection: Connection): vscode.Disposable {
  return vscode.workspace.onDidRenameFiles(async (event) => {
    const files = event.files
      .filter(({ oldUri }) => !connection.running && existsSync(oldUri.fsPath + SIDECAR_ENDING))
      .map(({ oldUri, newUri }) => ({ oldUri: String(oldUri), newUri: String(newUri) }));
    if (files.length) {
      await (await connection.start())?.sendNotification(DidRenameFilesNotification.type, { files });
    }
  });
}
