/** The documents that tabs show, as text or as a table. A table is no text editor to VS Code. */

import * as vscode from "vscode";

export const TABLE = "hypref.table";

export function hasTab(document: vscode.TextDocument): boolean {
  return vscode.window.tabGroups.all.flatMap((group) => group.tabs).some((tab) => shows(tab, document));
}

/** The document of the active text editor or table. */
export function activeDocument(): vscode.TextDocument | undefined {
  const tab = vscode.window.tabGroups.activeTabGroup.activeTab;
  return tab && isTable(tab.input)
    ? vscode.workspace.textDocuments.find((document) => shows(tab, document))
    : vscode.window.activeTextEditor?.document;
}

export function onDidChangeActiveDocument(listener: () => unknown): vscode.Disposable {
  return vscode.Disposable.from(
    vscode.window.onDidChangeActiveTextEditor(listener),
    vscode.window.tabGroups.onDidChangeTabs(listener),
    vscode.window.tabGroups.onDidChangeTabGroups(listener),
  );
}

function shows({ input }: vscode.Tab, document: vscode.TextDocument): boolean {
  return (
    (input instanceof vscode.TabInputText || isTable(input)) && String(input.uri) === String(document.uri)
  );
}

function isTable(input: unknown): input is vscode.TabInputCustom {
  return input instanceof vscode.TabInputCustom && input.viewType === TABLE;
}
