import * as vscode from "vscode";

import { Alongside } from "./commands/alongside";
import { chooseReference, offerToChoose } from "./commands/chooseReference";
import { openExample, openWalkthrough } from "./commands/example";
import { Tracker } from "./pairs/tracker";
import { startReview } from "./review";
import { Drafts } from "./review/drafts";
import { LinePanel } from "./review/linePanel";
import { locateSchema } from "./schema";
import { Connection } from "./server/connection";
import { tellOfModelProblems } from "./server/modelProblems";
import { showDifference } from "./view/difference";
import { showStatusBar } from "./view/statusBar";
import { reportVisibleRanges } from "./view/visibleRanges";

let active: Connection | undefined;

export function activate(context: vscode.ExtensionContext): void {
  locateSchema(context);
  const connection = (active = new Connection(context));
  const tracker = new Tracker(connection);
  const alongside = new Alongside(connection, tracker);
  const drafts = new Drafts(connection, tracker);
  const panel = new LinePanel(drafts, context.extensionUri);
  const commands: Record<string, (argument?: unknown) => unknown> = {
    "hypref.getStarted": () => openWalkthrough(context),
    "hypref.openExample": (where) => openExample(context, where),
    "hypref.chooseReference": () => chooseReference(connection, tracker),
    "hypref.openReference": () => alongside.open(),
    "hypref.restart": () => connection.restart(),
    "hypref.showLog": () => connection.log.show(),
  };
  context.subscriptions.push(
    connection,
    tracker,
    alongside,
    showStatusBar(connection, tracker),
    drafts,
    panel,
    startReview(context, drafts, panel),
    showDifference(connection, panel),
    reportVisibleRanges(connection),
    offerToChoose(connection, tracker),
    tellOfModelProblems(connection),
    ...Object.entries(commands).map(([name, command]) => vscode.commands.registerCommand(name, command)),
  );
}

export async function deactivate(): Promise<void> {
  await active?.stop();
}
