/** Opens a system of the Systems view as a draft, alone or with another as its baseline. */

import path from "node:path";

import * as vscode from "vscode";

import { pairingRequest, type SystemRow, type TestSetRow } from "../protocol";
import type { Drafts } from "../review/drafts";
import { notice, withoutIcons } from "../view/plainText";
import type { SystemNode } from "./view";

const OPENING_MILLISECONDS = 60_000;

/** Opening writes nothing unasked: what the editor lacks to score the file is offered. */
export async function openSystem(drafts: Drafts, set: TestSetRow, row: SystemRow): Promise<void> {
  await vscode.commands.executeCommand("vscode.open", vscode.Uri.parse(row.uri), { preserveFocus: true });
  const unpaired = await lacksPair(drafts, set, row);
  if (unpaired || row.system !== null) {
    const references = set.references.map((uri) => path.basename(vscode.Uri.parse(uri).fsPath)).join(", ");
    const question = unpaired
      ? `The name of ${row.name} pairs with no reference. Score it against ${references}?`
      : `This file holds several systems. Score ${row.name} in it?`;
    if (await vscode.window.showInformationMessage(notice(question), "Save in hypref.toml")) {
      await makeDraft(drafts, set, row);
    }
  }
}

/** Of two selected systems, the second is the baseline. What is not selected is asked for. */
export async function compareSystems(
  drafts: Drafts,
  sets: TestSetRow[],
  selected: readonly SystemNode[],
): Promise<void> {
  const scored = (set: TestSetRow): SystemNode[] =>
    set.systems.flatMap((row) => (row.corpus ? { set, row } : []));
  const [first, ...others] = selected.filter(({ row }) => row?.corpus);
  const { set, row } = first ?? (await pick("Compare which system?", sets.flatMap(scored))) ?? {};
  if (!set || !row) {
    return;
  }
  // A baseline is another file.
  const fits = (node: SystemNode): boolean =>
    node.set.key === set.key && node.row?.uri !== row.uri && node.row?.system === null;
  const candidates = scored(set).filter(fits);
  if (!candidates.length) {
    const reason =
      row.system === null
        ? "No other system of this test set has a score."
        : "For two systems of one file, run hypref compare with --system.";
    void vscode.window.showInformationMessage(notice(reason));
    return;
  }
  const chosen = others.length === 1 ? others.find(fits) : undefined;
  const baseline = (chosen ?? (await pick(`Baseline for ${row.name}`, candidates)))?.row;
  if (baseline && (await makeDraft(drafts, set, row))) {
    const uri = String(vscode.Uri.parse(row.uri));
    if (await drafts.run("hypref.setBaseline", { uri, baseline: baseline.uri })) {
      await vscode.commands.executeCommand("hypref.review.focus");
    }
  }
}

async function pick(title: string, nodes: SystemNode[]): Promise<SystemNode | undefined> {
  const items = nodes.map((node) => ({
    label: withoutIcons(node.row?.name ?? ""),
    description: withoutIcons(`${node.set.name} · ${node.row?.description ?? ""}`),
    node,
  }));
  const placeHolder = "The comparison is saved in hypref.toml";
  return (await vscode.window.showQuickPick(items, { title, placeHolder, matchOnDescription: true }))?.node;
}

/** Whether the file has its references only from its neighbours, as `step2000.txt` does. */
async function lacksPair(drafts: Drafts, set: TestSetRow, { uri }: SystemRow): Promise<boolean> {
  const pairing = await drafts.connection.running?.sendRequest(pairingRequest, { uri });
  return set.references.length > 0 && pairing === null;
}

/** Opens the file, saves what it takes to score it, and waits until the server has it. */
async function makeDraft(drafts: Drafts, set: TestSetRow, row: SystemRow): Promise<boolean> {
  const uri = String((await vscode.window.showTextDocument(vscode.Uri.parse(row.uri))).document.uri);
  if (await lacksPair(drafts, set, row)) {
    if (!(await drafts.run("hypref.setReferences", { uri, references: set.references }))) {
      return false;
    }
    await drafts.tracker.refreshAll();
  }
  await new Promise<void>((resolve) => {
    const finish = (): void => {
      clearTimeout(timer);
      listener.dispose();
      resolve();
    };
    const timer = setTimeout(finish, drafts.tracker.status(uri) ? 0 : OPENING_MILLISECONDS);
    const listener = drafts.tracker.onDidChange(() => drafts.tracker.status(uri) && finish());
  });
  return row.system === null || drafts.run("hypref.setSystem", { uri, system: row.system });
}
