/** A draft's pair and annotations follow it to a new name: on a rename, on Save As, and after a move on disk. */

import { existsSync } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import path from "node:path";

import * as vscode from "vscode";
import { hasTab } from "../pairs/tabs";
import { DidRenameFilesNotification } from "vscode-languageclient/node";

import { couldHoldSegments, roleInName } from "../pairs/detection";
import { withoutLinks } from "../view/plainText";
import type { Drafts } from "./drafts";

const SIDECAR_ENDING = ".annotations.jsonl";
const SAMPLED_RECORDS = 100;

export function watchRenames(drafts: Drafts): vscode.Disposable {
  const asked = new Set<string>();
  const offer = (editor?: vscode.TextEditor): void => {
    if (editor?.document.uri.scheme === "file" && !asked.has(editor.document.fileName)) {
      void offerLostReview(drafts, editor.document, asked);
    }
  };
  offer(vscode.window.activeTextEditor);
  return vscode.Disposable.from(
    vscode.workspace.onDidRenameFiles(({ files }) => {
      files.forEach(({ newUri }) => asked.add(newUri.fsPath));
      const reviewed = files.some(({ oldUri }) => existsSync(oldUri.fsPath + SIDECAR_ENDING));
      // A running server hears of it by itself.
      return reviewed && !drafts.connection.running ? sendRenames(drafts, files) : undefined;
    }),
    vscode.workspace.onDidSaveTextDocument((saved) => copyReviewOnSaveAs(drafts, saved)),
    vscode.window.onDidChangeActiveTextEditor(offer),
  );
}

async function sendRenames(drafts: Drafts, renames: vscode.FileRenameEvent["files"]): Promise<void> {
  const files = renames.map(({ oldUri, newUri }) => ({ oldUri: String(oldUri), newUri: String(newUri) }));
  await (await drafts.connection.start())?.sendNotification(DidRenameFilesNotification.type, { files });
  await drafts.tracker.refreshAll();
}

/** Copies a review on Save As, which has no event: VS Code saves under the new name, then swaps the tabs. */
async function copyReviewOnSaveAs(drafts: Drafts, saved: vscode.TextDocument): Promise<void> {
  const draft = vscode.window.activeTextEditor?.document;
  const isCopy =
    draft &&
    draft === drafts.current &&
    saved !== draft &&
    !hasTab(saved) &&
    saved.getText() === draft.getText();
  if (isCopy && saved.uri.scheme === "file") {
    await drafts.run("hypref.copyReview", { uri: String(saved.uri), from: String(draft.uri) });
    await drafts.tracker.refreshAll();
  }
}

/** Offers to move a sidecar whose draft is gone to this file: nobody tells us of a rename in a terminal. */
async function offerLostReview(
  drafts: Drafts,
  document: vscode.TextDocument,
  asked: Set<string>,
): Promise<void> {
  const lost = await lostDraftLike(document);
  if (!lost || asked.has(document.fileName)) {
    return;
  }
  asked.add(document.fileName);
  const [old, name] = [lost, document.fileName].map((file) => withoutLinks(path.basename(file)));
  const question = `hypref: ${old} has annotations, but is gone. Is ${name} its new name?`;
  if (await vscode.window.showInformationMessage(question, "Move the Annotations")) {
    await sendRenames(drafts, [{ oldUri: vscode.Uri.file(lost), newUri: document.uri }]);
  }
}

async function lostDraftLike(document: vscode.TextDocument): Promise<string | undefined> {
  const [folder, name] = [path.dirname(document.fileName), path.basename(document.fileName)];
  if (!couldHoldSegments(name) || (roleInName(name)?.role ?? "hypothesis") !== "hypothesis") {
    return undefined;
  }
  const names = await readdir(folder).catch((): string[] => []);
  const sidecars = names.includes(name + SIDECAR_ENDING)
    ? []
    : names.filter((each) => each.endsWith(SIDECAR_ENDING));
  for (const sidecar of sidecars) {
    const whole = sidecar.slice(0, -SIDECAR_ENDING.length);
    const draft = whole.replace(/@[^@]*$/, ""); // one system of a file that holds several
    if (!names.includes(whole) && !names.includes(draft)) {
      const [texts, now] = [await annotatedTexts(path.join(folder, sidecar)), document.getText()];
      if (texts.length && 2 * texts.filter((text) => now.includes(text)).length >= texts.length) {
        return path.join(folder, draft);
      }
    }
  }
  return undefined;
}

/** A sample of a sidecar's segments, as they were when they were annotated. */
async function annotatedTexts(sidecar: string): Promise<string[]> {
  const lines = (await readFile(sidecar, "utf8").catch(() => "")).split("\n", SAMPLED_RECORDS);
  return lines.flatMap((line) => {
    try {
      return (JSON.parse(line) as { anchor?: { text?: string } }).anchor?.text || [];
    } catch {
      return [];
    }
  });
}
