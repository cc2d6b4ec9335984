/** The table view: a custom editor on a draft's text document, its commands, and the offer to use it. */

import path from "node:path";

import * as vscode from "vscode";

import { isStructured } from "../pairs/documents";
import { TABLE } from "../pairs/tabs";
import type { Drafts } from "../review/drafts";
import { TextView } from "../review/draftView";
import { notice } from "../view/plainText";
import { ColumnChoice } from "./columns";
import { goToFinding, offerQuickFixes } from "./findings";
import type { PageCommand } from "./messages";
import { TableView } from "./view";
import { hasRightToLeft } from "../review/words";
import { browseBeside, loadPage, registerCommands } from "../view/workbench";

const SAMPLE_LINES = 20;
const LONG_LINE = 2000; // characters
const DECLINED = "declinedTable";

export function startTable(context: vscode.ExtensionContext, drafts: Drafts): vscode.Disposable {
  const tables = new Map<vscode.TextDocument, TableView>();
  const inTable = (action: (view: TableView) => unknown) => (): unknown => {
    const view = [...tables.values()].find(({ isActive }) => isActive);
    return view && action(view);
  };

  const resolveCustomTextEditor = (document: vscode.TextDocument, panel: vscode.WebviewPanel): void => {
    const columns = new ColumnChoice(document, context.workspaceState);
    const view: TableView = new TableView(document, panel, drafts, columns, (name) =>
      runForPage(name, view, columns, drafts),
    );
    tables.set(document, view);
    panel.onDidDispose(() => tables.get(document) === view && tables.delete(document));
    loadPage(panel.webview, context.extensionUri, { script: "dist/table.js", styles: ["dist/table.css"] });
  };

  const open = async (uri = drafts.current?.uri): Promise<void> => {
    const editor = vscode.window.visibleTextEditors.find(
      ({ document }) => String(document.uri) === String(uri),
    );
    if (uri) {
      await vscode.commands.executeCommand("vscode.openWith", uri, TABLE, editor?.viewColumn);
    }
    if (editor) {
      tables.get(editor.document)?.reveal(editor.selection);
    }
  };

  const commands: Record<string, (uri?: vscode.Uri) => unknown> = {
    "hypref.openTable": open,
    "hypref.openText": inTable(openAsText),
    "hypref.quickFix": inTable(offerQuickFixes),
    "hypref.nextFinding": inTable((view) => goToFinding(view, false)),
    "hypref.previousFinding": inTable((view) => goToFinding(view, true)),
  };
  return vscode.Disposable.from(
    vscode.window.registerCustomEditorProvider(
      TABLE,
      { resolveCustomTextEditor },
      { webviewOptions: { retainContextWhenHidden: true } },
    ),
    offerTable(drafts, context.globalState, () => tables.size > 0),
    registerCommands(commands),
  );
}

async function runForPage(
  name: PageCommand,
  view: TableView,
  columns: ColumnChoice,
  drafts: Drafts,
): Promise<void> {
  if (name === "columns") {
    await columns.ask(drafts, view.heading?.texts ?? []);
    view.post({ type: "hide", labels: columns.hidden });
  } else if (name === "labels") {
    const file = await browseBeside(view.document, { title: "A table with a label for each segment" });
    view.post({ type: "arrange", change: { by: file?.fsPath ?? "", group: "" } });
  } else if (name === "since") {
    await vscode.commands.executeCommand("hypref.reviewChangesSince");
    view.post({ type: "arrange", change: { changed: true } });
  } else {
    await openAsText(view);
  }
}

async function openAsText(view: TableView): Promise<void> {
  await view.caughtUp();
  TextView.of(await vscode.window.showTextDocument(view.document)).reveal(view.selection);
}

/** Offers the table once in a window, for the first draft whose segments are hard to see as text. */
function offerTable(drafts: Drafts, memory: vscode.Memento, isInUse: () => boolean): vscode.Disposable {
  let offered = false;
  return drafts.onDidChange(async () => {
    const draft = drafts.current;
    offered ||= isInUse() || memory.get(DECLINED, false);
    if (offered || !draft || !isHardToSee(draft)) {
      return;
    }
    offered = true;
    const [accept, decline] = ["Open as Table", "Don't Offer Again"];
    const message = notice(`${path.basename(draft.fileName)} is easier to read and correct as a table.`);
    const answer = await vscode.window.showInformationMessage(message, accept, decline);
    if (answer === accept) {
      await vscode.commands.executeCommand("hypref.openTable", draft.uri);
    } else if (answer) {
      await memory.update(DECLINED, true);
    }
  });
}

function isHardToSee(draft: vscode.TextDocument): boolean {
  const lines = draft
    .getText(new vscode.Range(0, 0, SAMPLE_LINES, 0))
    .split("\n")
    .filter(Boolean);
  const hard = lines.filter((line) => line.length > LONG_LINE || hasRightToLeft(line));
  return isStructured(draft.fileName) || 2 * hard.length > lines.length;
}
