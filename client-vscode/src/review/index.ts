/** Puts the review's views and commands together. */

import * as vscode from "vscode";

import type { StepOrder, AnnotationRef } from "../protocol";
import { annotateSelection, editAnnotation, removeAnnotation } from "./annotate";
import { chooseBaseline } from "./baseline";
import { coverReferences, setBlind } from "./blind";
import type { Drafts } from "./drafts";
import { TextView } from "./draftView";
import { exportAnnotations, exportScorecard } from "./exporting";
import { importAnnotations } from "./importing";
import { type Cursor, cursorIn, type KeyAction, KeyQueue } from "./keys";
import type { LinePanel } from "./linePanel";
import { playSegment } from "./listening";
import { outlineAnnotations } from "./outlines";
import { dropPeers, setLikelyErrors, takePeers } from "./peers";
import { askVerdict, claimAnnotations, ratingOf, switchMode, toggleOtherRaters } from "./rating";
import { watchRenames } from "./renames";
import { Revisions } from "./revisions";
import { Stepper } from "./stepping";
import { Suggestions } from "./suggestions";
import { ReviewTree } from "./tree";
import { registerCommands } from "../view/workbench";

export function startReview(
  context: vscode.ExtensionContext,
  drafts: Drafts,
  panel: LinePanel,
): vscode.Disposable {
  // A table shows by itself all that the panel would.
  const stepper = new Stepper(drafts, (view) => void (view instanceof TextView && panel.introduce()));
  void vscode.commands.executeCommand(
    "setContext",
    "hypref.blind",
    context.workspaceState.get("blind", false),
  );

  const revisions = new Revisions(drafts, context.workspaceState);
  const keys = new KeyQueue();
  const findCursor = async (): Promise<Cursor | undefined> => {
    const view = drafts.view;
    await view?.caughtUp();
    return view && cursorIn(view);
  };
  const onKey = async (action: KeyAction): Promise<void> => {
    const cursor = await findCursor();
    return cursor && keys.press(cursor, action);
  };
  const step = (order: StepOrder, backwards: boolean) => () =>
    onKey((cursor) => stepper.step(cursor, order, backwards));
  // The keys' context lags behind a change of editor, and a draft that is merely visible must not be marked.
  const inDraft = (): boolean => drafts.view?.isActive ?? false;
  const markReviewed = async (): Promise<void> => {
    const [cursor, rating] = [await findCursor(), ratingOf(drafts)];
    const verdict =
      cursor && (rating?.mode === "esa" || rating?.unclaimed) ? await askVerdict(drafts, cursor) : {};
    if (cursor && verdict) {
      await keys.press(cursor, (at) => stepper.markReviewed(at, verdict.score));
    }
  };
  const suggestions = new Suggestions(drafts);
  // From a row of the review view, or else at the cursor.
  const decide = (accept: boolean) => async (row?: AnnotationRef) =>
    (!accept || (await claimAnnotations(drafts))) &&
    (row?.id
      ? suggestions.decide(row.uri, { id: row.id }, accept)
      : inDraft() && onKey((cursor) => suggestions.decideAt(cursor, accept)));

  const commands: Record<string, (ref: AnnotationRef) => unknown> = {
    "hypref.annotateSelection": () => annotateSelection(drafts),
    "hypref.editAnnotation": (ref) => editAnnotation(drafts, ref),
    "hypref.removeAnnotation": (ref) => removeAnnotation(drafts, ref),
    "hypref.showAgain": (ref) => removeAnnotation(drafts, ref, "The finding is shown again."),
    "hypref.markReviewed": () => inDraft() && markReviewed(),
    "hypref.confirmFixed": ({ uri, id }) => drafts.run("hypref.verifyAnnotation", { uri, id }),
    "hypref.claim": () => claimAnnotations(drafts),
    "hypref.switchMode": () => switchMode(drafts),
    "hypref.toggleOtherRaters": () => toggleOtherRaters(drafts),
    "hypref.writeScorecard": () => exportScorecard(drafts),
    "hypref.nextCostly": step("cost", false),
    "hypref.previousCostly": step("cost", true),
    "hypref.nextUnreviewed": step("unreviewed", false),
    "hypref.previousUnreviewed": step("unreviewed", true),
    "hypref.nextSuggestion": () => onKey((cursor) => suggestions.step(cursor, false)),
    "hypref.previousSuggestion": () => onKey((cursor) => suggestions.step(cursor, true)),
    "hypref.accept": decide(true),
    "hypref.reject": decide(false),
    "hypref.import": () => importAnnotations(drafts),
    "hypref.playSegment": () => playSegment(drafts, panel),
    "hypref.chooseBaseline": () => chooseBaseline(drafts),
    "hypref.reviewChangesSince": () => revisions.choose(),
    "hypref.takePeers": () => takePeers(drafts),
    "hypref.dropPeers": () => dropPeers(drafts),
    "hypref.markLikelyErrors": () => setLikelyErrors(drafts, context.workspaceState, true),
    "hypref.unmarkLikelyErrors": () => setLikelyErrors(drafts, context.workspaceState, false),
    "hypref.export": () => exportAnnotations(drafts),
    "hypref.hideReference": () => setBlind(drafts, context.workspaceState, true),
    "hypref.showReference": () => setBlind(drafts, context.workspaceState, false),
  };
  return vscode.Disposable.from(
    new ReviewTree(drafts),
    revisions,
    outlineAnnotations(drafts),
    coverReferences(drafts, context.workspaceState),
    watchRenames(drafts),
    registerCommands(commands),
  );
}
