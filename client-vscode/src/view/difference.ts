/** Draws the word difference on the cursor's line. On every line it would cover half of a translation. */

import * as vscode from "vscode";

import { type Change, differenceRequest, LANGUAGE } from "../protocol";
import type { Connection } from "../server/connection";

const MOST_CHANGES = 300; // around the cursor, on a very long line

export function showDifference(connection: Connection): vscode.Disposable {
  const rangeBehavior = vscode.DecorationRangeBehavior.ClosedClosed;
  const differing = vscode.window.createTextEditorDecorationType({
    backgroundColor: new vscode.ThemeColor("diffEditor.removedTextBackground"),
    borderRadius: "3px",
    rangeBehavior,
  });
  const wanted = vscode.window.createTextEditorDecorationType({
    after: {
      backgroundColor: new vscode.ThemeColor("diffEditor.insertedTextBackground"),
      margin: "0 0 0 2px",
    },
    rangeBehavior,
  });
  let latest = 0;

  const update = async (): Promise<void> => {
    const turn = ++latest;
    const active = vscode.window.activeTextEditor;
    const style = vscode.workspace.getConfiguration("hypref").get<string>("difference");
    const changes = active && style !== "off" ? await fetchChanges(connection, active) : [];
    if (turn !== latest) {
      return;
    }
    for (const editor of vscode.window.visibleTextEditors) {
      const own = editor === active ? changes : [];
      editor.setDecorations(
        differing,
        own.map(rangeOf).filter((range) => !range.isEmpty),
      );
      editor.setDecorations(
        wanted,
        own.flatMap((change) => ghost(change, style === "words")),
      );
    }
  };
  const ifActive = (document: vscode.TextDocument): void => {
    if (document.languageId === LANGUAGE && document === vscode.window.activeTextEditor?.document) {
      void update();
    }
  };
  return vscode.Disposable.from(
    differing,
    wanted,
    vscode.window.onDidChangeActiveTextEditor(update),
    vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => ifActive(textEditor.document)),
    vscode.workspace.onDidChangeTextDocument(({ document }) => ifActive(document)),
    vscode.workspace.onDidChangeConfiguration(update),
    connection.onStatus(update),
    connection.onDidChangePhase(update),
  );
}

async function fetchChanges(connection: Connection, editor: vscode.TextEditor): Promise<Change[]> {
  const client = connection.running;
  if (!client || editor.document.languageId !== LANGUAGE) {
    return [];
  }
  const cursor = editor.selection.active;
  const params = client.code2ProtocolConverter.asTextDocumentPositionParams(editor.document, cursor);
  const changes = (await client.sendRequest(differenceRequest, params).catch(() => null)) ?? [];
  const before = changes.filter((change) => rangeOf(change).end.isBefore(cursor)).length;
  const first = Math.max(0, before - MOST_CHANGES / 2);
  return changes.slice(first, first + MOST_CHANGES);
}

function rangeOf({ range: { start, end } }: Change): vscode.Range {
  return new vscode.Range(start.line, start.character, end.line, end.character);
}

function ghost(change: Change, withWords: boolean): vscode.DecorationOptions[] {
  const range = rangeOf(change);
  const contentText = withWords ? change.reference : range.isEmpty ? "‸" : "";
  return contentText ? [{ range, renderOptions: { after: { contentText } } }] : [];
}
