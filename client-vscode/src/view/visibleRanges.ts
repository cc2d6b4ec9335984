/** Tells the server what is on screen, which it scores first and keeps its diagnostics around. */

import * as vscode from "vscode";

import { isSent } from "../pairs/documents";
import { visibleRangesNotification } from "../protocol";
import type { Connection } from "../server/connection";

export function reportVisibleRanges(connection: Connection): vscode.Disposable {
  const report = (document: vscode.TextDocument): void => {
    const client = connection.running;
    const editors = vscode.window.visibleTextEditors.filter((editor) => editor.document === document);
    if (client && editors.length && isSent(document)) {
      const ranges = editors
        .flatMap((editor) => editor.visibleRanges)
        .map((range) => client.code2ProtocolConverter.asRange(range));
      void client.sendNotification(visibleRangesNotification, { uri: document.uri.toString(), ranges });
    }
  };
  const reportAll = (): void => vscode.window.visibleTextEditors.forEach((editor) => report(editor.document));
  return vscode.Disposable.from(
    vscode.window.onDidChangeTextEditorVisibleRanges(({ textEditor }) => report(textEditor.document)),
    vscode.window.onDidChangeVisibleTextEditors(reportAll),
    // The server cannot take the ranges of a file until it has been sent the file, as a status shows.
    connection.onStatus(reportAll),
  );
}
