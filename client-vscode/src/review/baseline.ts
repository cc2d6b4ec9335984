/** Asks what to compare a draft with. The server writes the answer to the settings file. */

import path from "node:path";

import * as vscode from "vscode";

import { pairingRequest } from "../protocol";
import { withoutIcons } from "../view/plainText";
import type { Drafts } from "./drafts";
import { browseBeside } from "../view/workbench";

interface Choice extends vscode.QuickPickItem {
  choice?: { baseline: string | null } | { snapshot: "now" | "opened" };
}

export async function chooseBaseline(drafts: Drafts): Promise<void> {
  const draft = drafts.current;
  if (!draft) {
    return;
  }
  const uri = String(draft.uri);
  const title = `Baseline for ${path.basename(draft.fileName)}`;
  const kept = "a copy is kept beside it";
  const items: Choice[] = [
    ...(await otherSystems(drafts, draft)).map((other) => ({
      label: withoutIcons(path.relative(path.dirname(draft.fileName), other.fsPath)),
      choice: { baseline: String(other) },
    })),
    { label: "", kind: vscode.QuickPickItemKind.Separator },
    { label: "$(history) This draft as it was opened", description: kept, choice: { snapshot: "opened" } },
    { label: "$(device-camera) This draft as it is now", description: kept, choice: { snapshot: "now" } },
    { label: "$(folder-opened) Browse…" },
  ];
  if (drafts.tracker.status(uri)?.display?.baseline) {
    items.push({ label: "$(close) No baseline", choice: { baseline: null } });
  }
  const chosen = await vscode.window.showQuickPick(items, {
    title,
    placeHolder: "The choice is saved in hypref.toml",
  });
  const choice = chosen && (chosen.choice ?? (await browse(title, draft)));
  if (choice) {
    await drafts.run("hypref.setBaseline", { uri, ...choice });
  }
}

async function browse(title: string, draft: vscode.TextDocument): Promise<Choice["choice"]> {
  const file = await browseBeside(draft, { title });
  return file && { baseline: String(file) };
}

/** The outputs that pair with the same reference. */
export async function otherSystems(drafts: Drafts, draft: vscode.TextDocument): Promise<vscode.Uri[]> {
  const reference = drafts.tracker.pairing(draft)?.partners.find(({ role }) => role === "reference");
  const pairing =
    reference && (await drafts.connection.running?.sendRequest(pairingRequest, { uri: reference.uri }));
  return (pairing?.partners ?? [])
    .filter(({ role }) => role === "hypothesis")
    .map(({ uri }) => vscode.Uri.parse(uri))
    .filter((uri) => String(uri) !== String(draft.uri));
}
