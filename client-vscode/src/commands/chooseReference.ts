/** Asks which files are a hypothesis's references. The server writes the answer to the settings file. */

import path from "node:path";

import * as vscode from "vscode";
import { ExecuteCommandRequest } from "vscode-languageclient/node";

import { isStructured } from "../pairs/documents";
import { couldHoldSegments, namedLikeHypothesis, roleInName } from "../pairs/detection";
import type { PairTracker } from "../pairs/tracker";
import { SET_REFERENCES } from "../protocol";
import type { Connection } from "../server/connection";
import { notice, withoutLinks } from "../view/plainText";

const MOST_NEIGHBOURS = 200;

export function lacksReference(document: vscode.TextDocument, tracker: PairTracker): boolean {
  const pairing = tracker.pairing(document);
  if (pairing !== null) {
    return Boolean(pairing?.candidates.length);
  }
  const named = !isStructured(document.fileName) && namedLikeHypothesis(document.fileName);
  return named === "clearly" || (named === "loosely" && document.languageId === "plaintext");
}

/** Offers to choose a reference, once for each file. A mere `output.txt` gets the status bar's offer alone. */
export function offerToChoose(connection: Connection, tracker: PairTracker): vscode.Disposable {
  const offered = new Set<string>();
  const offer = async (): Promise<void> => {
    const document = vscode.window.activeTextEditor?.document;
    if (!document || offered.has(document.fileName) || !lacksReference(document, tracker)) {
      return;
    }
    const name = withoutLinks(path.basename(document.fileName));
    const tied = Boolean(tracker.pairing(document));
    if (tied || namedLikeHypothesis(document.fileName) === "clearly") {
      offered.add(document.fileName);
      const message = tied
        ? `More than one reference could belong to ${name}.`
        : `hypref found no reference for ${name}.`;
      if (await vscode.window.showInformationMessage(message, "Choose Reference…")) {
        await chooseReference(connection, tracker, document);
      }
    }
  };
  return vscode.Disposable.from(tracker.onDidChange(offer), vscode.window.onDidChangeActiveTextEditor(offer));
}

export async function chooseReference(
  connection: Connection,
  tracker: PairTracker,
  document = vscode.window.activeTextEditor?.document,
): Promise<void> {
  if (document?.uri.scheme !== "file") {
    void vscode.window.showInformationMessage("hypref: Open the hypothesis first; it must be a saved file.");
    return;
  }
  const references = await pickReferences(document, tracker);
  const client = references?.length ? await connection.start() : undefined;
  if (!client || !references) {
    return;
  }
  const choice = { uri: document.uri.toString(), references: references.map(String) };
  try {
    await client.sendRequest(ExecuteCommandRequest.type, { command: SET_REFERENCES, arguments: [choice] });
  } catch (error) {
    void vscode.window.showErrorMessage(notice(error));
  }
  await tracker.refreshAll();
}

async function pickReferences(
  document: vscode.TextDocument,
  tracker: PairTracker,
): Promise<vscode.Uri[] | undefined> {
  const folder = vscode.Uri.joinPath(document.uri, "..");
  const tied =
    tracker.pairing(document)?.candidates.map((group) => group.map((uri) => vscode.Uri.parse(uri))) ?? [];
  const others = (await neighbours(folder)).filter(
    (uri) => ![document.uri, ...tied.flat()].map(String).includes(String(uri)),
  );
  const items = [...tied, ...others.map((uri) => [uri])].map((uris) => ({
    label: uris.map((uri) => path.relative(folder.fsPath, uri.fsPath)).join(", "),
    uris,
  }));
  const browse = { label: "$(folder-opened) Browse, or choose several…", uris: [], alwaysShow: true };
  const title = `Reference for ${path.basename(document.fileName)}`;
  const placeHolder = "The choice is saved in hypref.toml";
  const chosen = await vscode.window.showQuickPick([...items, browse], { title, placeHolder });
  return chosen === browse
    ? vscode.window.showOpenDialog({ title, defaultUri: folder, canSelectMany: true })
    : chosen?.uris;
}

/** A folder's files that could be references, first those that are named like one. */
async function neighbours(folder: vscode.Uri): Promise<vscode.Uri[]> {
  const rank = (name: string): number => Number(roleInName(name)?.role !== "reference");
  return (await vscode.workspace.fs.readDirectory(folder))
    .filter(([name, type]) => type & vscode.FileType.File && couldHoldSegments(name))
    .map(([name]) => name)
    .sort((one, other) => rank(one) - rank(other) || one.localeCompare(other))
    .slice(0, MOST_NEIGHBOURS)
    .map((name) => vscode.Uri.joinPath(folder, name));
}
