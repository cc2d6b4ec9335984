/** Adds another file's annotations or suggestions to a draft's review. */

import * as vscode from "vscode";

import { withoutIcons, withoutLinks } from "../view/plainText";
import type { Drafts } from "./drafts";
import { browseBeside } from "../view/workbench";

/** What an import did, or else what the user must decide first. */
interface Imported {
  systems?: string[];
  refusal?: string;
  summary?: string[];
  notices?: string[];
  missing?: number;
}

export async function importAnnotations(drafts: Drafts): Promise<void> {
  const draft = drafts.current;
  if (!draft) {
    return;
  }
  const file = await browseBeside(draft, { title: "Import annotations or suggestions", openLabel: "Import" });
  if (file) {
    await importFile(drafts, { uri: String(draft.uri), file: String(file) });
  }
}

async function importFile(drafts: Drafts, argument: object): Promise<void> {
  const answer = await drafts.ask<Imported>("hypref.importAnnotations", argument);
  const choice = answer && (await tell(answer));
  if (choice) {
    await importFile(drafts, { ...argument, ...choice });
  }
}

/** Tells the user of an answer. Returns their choice, if the file is to be imported again with one. */
async function tell(answer: Imported): Promise<object | undefined> {
  const { systems, refusal, summary = [], notices = [], missing } = answer;
  if (systems) {
    const items = systems.map((system) => ({ label: withoutIcons(system), system }));
    const title = "Which system is this draft? The likeliest comes first";
    const chosen = await vscode.window.showQuickPick(items, { title });
    return chosen && { system: chosen.system };
  }
  if (refusal) {
    const options = { modal: true, detail: withoutLinks(refusal) };
    const forced = await vscode.window.showWarningMessage("Nothing was imported.", options, "Import Anyway");
    return forced && { force: true };
  }
  const said = withoutLinks([...summary, ...notices].join(" "));
  const deleting = `Delete ${missing === 1 ? "It" : "Them"} Too`;
  // Without a button, only a message's first line is shown.
  const offers = missing ? [deleting] : summary.length + notices.length > 1 ? ["OK"] : [];
  const shown = notices.length
    ? vscode.window.showWarningMessage(said, ...offers)
    : vscode.window.showInformationMessage(said, ...offers);
  return (await shown) === deleting ? { deleteMissing: true } : undefined;
}
