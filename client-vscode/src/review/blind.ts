/** Switching a blind review on and off. The server withholds the reference; here its open panes are closed. */

import * as vscode from "vscode";

import { pairingRequest } from "../protocol";
import { withoutLinks } from "../view/plainText";
import type { Drafts } from "./drafts";

export async function setBlind(drafts: Drafts, memory: vscode.Memento, blind: boolean): Promise<void> {
  const { connection, current, tracker } = drafts;
  const own = current && tracker.status(String(current.uri))?.references.includes(current.fileName);
  await memory.update("blind", blind);
  await vscode.commands.executeCommand("setContext", "hypref.blind", blind);
  // A server that is starting may have been given the old value.
  if (connection.phase === "idle" || !(await connection.start())) {
    return;
  }
  if ((await drafts.run("hypref.setBlind", { blind })) && blind) {
    await closeReferences(drafts);
    if (own) {
      const name = withoutLinks(vscode.workspace.asRelativePath(current.uri));
      void vscode.window.showWarningMessage(
        `hypref: ${name} holds its own references, which stay in view. Review a copy without them.`,
      );
    }
  }
}

/** Also in the background, and in comparisons. VS Code asks about one that has unsaved edits. */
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
