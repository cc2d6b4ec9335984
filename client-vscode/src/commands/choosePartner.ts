/** Asks which files are a hypothesis's references, or its source. The server writes the answer to the settings. */

import path from "node:path";

import * as vscode from "vscode";
import { ExecuteCommandRequest } from "vscode-languageclient/node";

import { isStructured } from "../pairs/documents";
import { couldHoldSegments, namedLikeHypothesis, recipeTranscripts, roleInName } from "../pairs/detection";
import { activeDocument } from "../pairs/tabs";
import type { PairTracker } from "../pairs/tracker";
import { type Role, SET_REFERENCES, SET_SOURCE } from "../protocol";
import type { Connection } from "../server/connection";
import { withoutIcons, withoutLinks } from "../view/plainText";
import { showError } from "../view/workbench";

const MOST_NEIGHBOURS = 200;
const TITLES: Record<Role, string> = { hypothesis: "Hypothesis", reference: "Reference", source: "Source" };

export function lacksReference(document: vscode.TextDocument, tracker: PairTracker): boolean {
  const pairing = tracker.pairing(document);
  if (tracker.lostReferences(document).length) {
    return true;
  }
  if (pairing !== null) {
    return Boolean(pairing?.candidates.length);
  }
  const named = !isStructured(document.fileName) && namedLikeHypothesis(document.fileName);
  return named === "clearly" || (named === "loosely" && document.languageId === "plaintext");
}

/** Why to ask for a file's reference, if at all. A mere `output.txt` gets the status bar's offer alone. */
function reasonToOffer(document: vscode.TextDocument, tracker: PairTracker): string | undefined {
  const name = path.basename(document.fileName);
  const [lost] = tracker.lostReferences(document);
  if (lost) {
    return `${path.basename(lost.fsPath)}, the reference of ${name}, has been moved or deleted.`;
  }
  if (!lacksReference(document, tracker)) {
    return undefined;
  }
  if (tracker.pairing(document)) {
    return `More than one reference could belong to ${name}.`;
  }
  return namedLikeHypothesis(document.fileName) === "clearly"
    ? `hypref found no reference for ${name}.`
    : undefined;
}

/** Offers to choose a reference, once for each file and reason. */
export function offerToChoose(connection: Connection, tracker: PairTracker): vscode.Disposable {
  const offered = new Set<string>();
  const offer = async (): Promise<void> => {
    const document = vscode.window.activeTextEditor?.document;
    const reason = document && reasonToOffer(document, tracker);
    if (!document || !reason || offered.has(document.fileName + reason)) {
      return;
    }
    offered.add(document.fileName + reason);
    if (await vscode.window.showInformationMessage(withoutLinks(reason), "Choose Reference…")) {
      await choosePartner("reference", connection, tracker, document);
    }
  };
  return vscode.Disposable.from(tracker.onDidChange(offer), vscode.window.onDidChangeActiveTextEditor(offer));
}

export async function choosePartner(
  role: "reference" | "source",
  connection: Connection,
  tracker: PairTracker,
  document = activeDocument(),
): Promise<void> {
  if (document?.uri.scheme !== "file") {
    void vscode.window.showInformationMessage("hypref: Open the hypothesis first; it must be a saved file.");
    return;
  }
  const hypothesis = await hypothesisOf(document, tracker);
  if (!hypothesis) {
    return;
  }
  const likely = role === "reference" ? await likelyReferences(hypothesis, tracker) : [];
  const chosen = (await pickFiles(role, hypothesis, likely))?.map(String) ?? [];
  const client = chosen.length ? await connection.start() : undefined;
  const uri = String(hypothesis);
  const request =
    role === "reference"
      ? { command: SET_REFERENCES, arguments: [{ uri, references: chosen }] }
      : { command: SET_SOURCE, arguments: [{ uri, source: chosen[0] }] };
  try {
    await client?.sendRequest(ExecuteCommandRequest.type, request);
  } catch (error) {
    showError(error);
  }
  await tracker.refreshAll();
}

/** The hypothesis that a choice is for. In a reference or a source that is never the file itself. */
async function hypothesisOf(
  document: vscode.TextDocument,
  tracker: PairTracker,
): Promise<vscode.Uri | undefined> {
  const pairing = tracker.pairing(document);
  const named = roleInName(path.basename(document.fileName));
  if (pairing ? pairing.role === "hypothesis" : !named?.clear || named.role === "hypothesis") {
    return document.uri;
  }
  const all = (pairing?.partners ?? [])
    .filter(({ role }) => role === "hypothesis")
    .map(({ uri }) => vscode.Uri.parse(uri));
  const shown = vscode.window.visibleTextEditors.map((editor) => String(editor.document.uri));
  const inView = all.filter((uri) => shown.includes(String(uri)));
  const meant = inView.length ? inView : all;
  const groups = meant.map((uri) => [uri]);
  return meant.length === 1 ? meant[0] : (await pickFiles("hypothesis", document.uri, groups))?.[0];
}

/** Sets of references that tie, files named as one that has moved, and a Kaldi recipe's transcripts. */
async function likelyReferences(hypothesis: vscode.Uri, tracker: PairTracker): Promise<vscode.Uri[][]> {
  const document = vscode.workspace.textDocuments.find(({ uri }) => String(uri) === String(hypothesis));
  const tied = (document && tracker.pairing(document)?.candidates) ?? [];
  const [lost] = document ? tracker.lostReferences(document) : [];
  const pattern = lost && `**/${path.basename(lost.fsPath).replace(/[[\]{}*]/g, "?")}`;
  const namesakes = pattern ? await vscode.workspace.findFiles(pattern, undefined, MOST_NEIGHBOURS) : [];
  const transcripts = (await recipeTranscripts(hypothesis.fsPath)).map((file) => vscode.Uri.file(file));
  const distance = ({ fsPath }: vscode.Uri): number =>
    path.relative(hypothesis.fsPath, fsPath).split(path.sep).length;
  return [
    ...tied.map((group) => group.map((uri) => vscode.Uri.parse(uri))),
    ...[...namesakes.sort((one, other) => distance(one) - distance(other)), ...transcripts].map((uri) => [
      uri,
    ]),
  ];
}

/** Asks for the files that have this role for `file`: the `likely` ones, its neighbours, or any others. */
async function pickFiles(
  role: Role,
  file: vscode.Uri,
  likely: vscode.Uri[][],
): Promise<vscode.Uri[] | undefined> {
  const folder = vscode.Uri.joinPath(file, "..");
  const listed = [file, ...likely.flat()].map(String);
  const others = (await neighbours(folder, role)).filter((uri) => !listed.includes(String(uri)));
  const items = [...likely, ...others.map((uri) => [uri])].map((uris) => ({
    label: withoutIcons(uris.map((uri) => path.relative(folder.fsPath, uri.fsPath)).join(", ")),
    uris,
  }));
  const canSelectMany = role === "reference";
  const label = `$(folder-opened) ${canSelectMany ? "Browse, or choose several" : "Browse"}…`;
  const browse = { label, uris: [], alwaysShow: true };
  const title = `${TITLES[role]} for ${path.basename(file.fsPath)}`;
  const placeHolder =
    role === "hypothesis" ? "Which output is the choice for?" : "The choice is saved in hypref.toml";
  const chosen = await vscode.window.showQuickPick([...items, browse], { title, placeHolder });
  return chosen === browse
    ? vscode.window.showOpenDialog({ title, defaultUri: folder, canSelectMany })
    : chosen?.uris;
}

/** A folder's files that could hold segments, first those that are named for this role. */
async function neighbours(folder: vscode.Uri, role: Role): Promise<vscode.Uri[]> {
  const rank = (name: string): number => Number(roleInName(name)?.role !== role);
  return (await vscode.workspace.fs.readDirectory(folder))
    .filter(([name, type]) => type & vscode.FileType.File && couldHoldSegments(name))
    .map(([name]) => name)
    .sort((one, other) => rank(one) - rank(other) || one.localeCompare(other))
    .slice(0, MOST_NEIGHBOURS)
    .map((name) => vscode.Uri.joinPath(folder, name));
}
