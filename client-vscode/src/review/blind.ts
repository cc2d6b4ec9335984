/** Switching a blind review on and off. The server withholds the reference; here its panes are closed or covered. */

import * as vscode from "vscode";

import { isSent, isStructured } from "../pairs/documents";
import { pairingRequest, rangeOf } from "../protocol";
import type { Drafts } from "./drafts";

export async function setBlind(drafts: Drafts, memory: vscode.Memento, blind: boolean): Promise<void> {
  const { connection } = drafts;
  await memory.update("blind", blind);
  await vscode.commands.executeCommand("setContext", "hypref.blind", blind);
  // A server that is starting may have been given the old value.
  if (connection.phase === "idle" || !(await connection.start())) {
    return;
  }
  if ((await drafts.run("hypref.setBlind", { blind })) && blind) {
    await closeReferences(drafts);
  }
}

/** Covers, in a blind review, the references that a draft's own file holds, as JSON Lines often do. */
export function coverReferences({ connection, tracker }: Drafts, memory: vscode.Memento): vscode.Disposable {
  const cover = vscode.window.createTextEditorDecorationType({
    color: "transparent",
    backgroundColor: new vscode.ThemeColor("editorInlayHint.background"),
  });
  const veil = vscode.window.createTextEditorDecorationType({ color: "transparent" });
  // Until the server has said where in a file the references are, any of its text may be one.
  const isUnknown = (document: vscode.TextDocument): boolean => {
    const pairing = tracker.pairing(document);
    const mayBeDraft =
      pairing === undefined || (pairing?.role === "hypothesis" && !pairing.candidates.length);
    return isSent(document) && mayBeDraft && !tracker.status(String(document.uri));
  };
  const draw = (): void => {
    const isBlind = memory.get<boolean>("blind", false) && connection.phase !== "failed";
    for (const editor of vscode.window.visibleTextEditors) {
      const isVeiled = isBlind && isStructured(editor.document.fileName) && isUnknown(editor.document);
      editor.setDecorations(veil, isVeiled ? [new vscode.Range(0, 0, editor.document.lineCount, 0)] : []);
      const display = tracker.status(String(editor.document.uri))?.display;
      // While the server restarts, or the file cannot be read, the covers stay as they are.
      if (display) {
        editor.setDecorations(cover, display.covered?.map(rangeOf) ?? []);
      }
    }
  };
  draw();
  return vscode.Disposable.from(
    cover,
    veil,
    connection.onDidChangePhase(draw),
    tracker.onDidChange(draw),
    vscode.window.onDidChangeVisibleTextEditors(draw),
  );
}

/** Closes every tab that shows a reference, diffs too. VS Code asks about one that has unsaved edits. */
async function closeReferences({ connection }: Drafts): Promise<void> {
  await vscode.commands.executeCommand("closeReferenceSearch"); // Peek Definition
  const isReference = async (uri: vscode.Uri): Promise<boolean> => {
    const file = uri.with({ scheme: "file", query: "" }); // Git shows earlier versions under its own scheme
    return (
      (await connection.running?.sendRequest(pairingRequest, { uri: String(file) }))?.role === "reference"
    );
  };
  const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
  const shown = await Promise.all(tabs.map((tab) => Promise.all(filesIn(tab).map(isReference))));
  await vscode.window.tabGroups.close(
    tabs.filter((_, index) => shown[index]?.includes(true)),
    true,
  );
}

function filesIn({ input }: vscode.Tab): vscode.Uri[] {
  if (input instanceof vscode.TabInputTextDiff) {
    return [input.original, input.modified];
  }
  return input instanceof vscode.TabInputText || input instanceof vscode.TabInputCustom ? [input.uri] : [];
}
