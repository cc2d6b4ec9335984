/** Puts the review's views and commands together. */

import * as vscode from "vscode";

import type { Which } from "../protocol";
import { annotateSelection, editAnnotation, markReviewed, removeAnnotation } from "./annotate";
import { chooseBaseline } from "./baseline";
import type { Drafts } from "./drafts";
import { exportAnnotations } from "./exporting";
import type { LinePanel } from "./linePanel";
import { outlineAnnotations } from "./outlines";
import { dropPeers, setLikelyErrors, takePeers } from "./peers";
import { followRenames } from "./renames";
import { Stepper } from "./stepping";
import { ReviewTree } from "./tree";

export function startReview(
  context: vscode.ExtensionContext,
  drafts: Drafts,
  panel: LinePanel,
): vscode.Disposable {
  const { connection } = drafts;
  const stepper = new Stepper(drafts, () => void panel.introduce());
  const setBlind = async (blind: boolean): Promise<void> => {
    await context.workspaceState.update("blind", blind);
    await vscode.commands.executeCommand("setContext", "hypref.blind", blind);
    if (connection.running) {
      await drafts.run("hypref.setBlind", { blind });
    }
  };
  void vscode.commands.executeCommand(
    "setContext",
    "hypref.blind",
    context.workspaceState.get("blind", false),
  );

  // Each press of a key starts from the line that the one before it ends on.
  let pending: Promise<unknown> = Promise.resolve();
  const inTurn = (task: () => Promise<unknown>) => () => (pending = pending.then(task, task));

  const commands: Record<string, (which: Which) => unknown> = {
    "hypref.annotateSelection": () => annotateSelection(drafts),
    "hypref.editAnnotation": (which) => editAnnotation(drafts, which),
    "hypref.removeAnnotation": (which) => removeAnnotation(drafts, which),
    "hypref.showAgain": (which) => removeAnnotation(drafts, which, "The finding is shown again."),
    "hypref.markReviewed": inTurn(async () => (await markReviewed(drafts)) && stepper.step()),
    "hypref.nextCostly": inTurn(() => stepper.step("cost")),
    "hypref.previousCostly": inTurn(() => stepper.step("cost", true)),
    "hypref.nextUnreviewed": inTurn(() => stepper.step("unreviewed")),
    "hypref.previousUnreviewed": inTurn(() => stepper.step("unreviewed", true)),
    "hypref.chooseBaseline": () => chooseBaseline(drafts),
    "hypref.takePeers": () => takePeers(drafts),
    "hypref.dropPeers": () => dropPeers(drafts),
    "hypref.markLikelyErrors": () => setLikelyErrors(drafts, context.workspaceState, true),
    "hypref.unmarkLikelyErrors": () => setLikelyErrors(drafts, context.workspaceState, false),
    "hypref.export": () => exportAnnotations(drafts),
    "hypref.hideReference": () => setBlind(true),
    "hypref.showReference": () => setBlind(false),
  };
  return vscode.Disposable.from(
    new ReviewTree(drafts),
    outlineAnnotations(),
    followRenames(connection),
    ...Object.entries(commands).map(([name, command]) => vscode.commands.registerCommand(name, command)),
  );
}
