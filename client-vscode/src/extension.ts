/** The extension's entry point. */

import * as vscode from "vscode";

import { SideBySide } from "./commands/openReference";
import { choosePartner, offerToChoose } from "./commands/choosePartner";
import { openExample, openWalkthrough } from "./commands/example";
import { WorkspaceCheck } from "./commands/checkWorkspace";
import { PairTracker } from "./pairs/tracker";
import { startReview } from "./review";
import { Drafts } from "./review/drafts";
import { LinePanel } from "./review/linePanel";
import { Connection } from "./server/connection";
import { showModelProblems } from "./server/modelProblems";
import { SystemsView } from "./systems/view";
import { startTable } from "./table";
import { showDifference } from "./view/difference";
import { showStatusBar } from "./view/statusBar";
import { reportVisibleRanges } from "./view/visibleRanges";
import { registerCommands } from "./view/workbench";

let active: Connection | undefined;

export function activate(context: vscode.ExtensionContext): void {
  locateSchema(context);
  const connection = (active = new Connection(context));
  const tracker = new PairTracker(connection);
  const sideBySide = new SideBySide(connection, tracker);
  const drafts = new Drafts(connection, tracker);
  const panel = new LinePanel(drafts, context.extensionUri);
  const workspaceCheck = new WorkspaceCheck(connection, tracker);
  const commands: Record<string, (argument?: unknown) => unknown> = {
    "hypref.getStarted": () => openWalkthrough(context),
    "hypref.openExample": (where) => openExample(context, "hyp.en.txt", where),
    "hypref.reviewExample": (where) => openExample(context, "review/draft.en.xlf", where),
    "hypref.chooseReference": () => choosePartner("reference", connection, tracker),
    "hypref.chooseSource": () => choosePartner("source", connection, tracker),
    "hypref.openReference": () => sideBySide.open(),
    "hypref.checkWorkspace": () => workspaceCheck.run(),
    "hypref.restart": () => connection.restart(),
    "hypref.showLog": () => connection.log.show(),
  };
  context.subscriptions.push(
    connection,
    tracker,
    sideBySide,
    workspaceCheck,
    showStatusBar(connection, tracker),
    drafts,
    panel,
    startReview(context, drafts, panel),
    startTable(context, drafts),
    new SystemsView(drafts),
    showDifference(connection, panel),
    reportVisibleRanges(connection),
    offerToChoose(connection, tracker),
    showModelProblems(connection),
    registerCommands(commands),
  );
}

export async function deactivate(): Promise<void> {
  await active?.stop();
}

interface Manifest {
  contributes: { tomlValidation: { url: string }[] };
}

/**
 * Makes the address of the settings' schema absolute. TOML extensions read our `tomlValidation` as they start,
 * and take no other kind, but package.json cannot know where the extension is installed.
 */
function locateSchema({ extension, extensionUri }: vscode.ExtensionContext): void {
  for (const rule of (extension.packageJSON as Manifest).contributes.tomlValidation) {
    rule.url = String(vscode.Uri.joinPath(extensionUri, rule.url));
  }
}
