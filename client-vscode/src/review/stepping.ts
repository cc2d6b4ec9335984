/** Marking a line as reviewed, and going to the next that is worth a look. */

import * as vscode from "vscode";

import { nextRequest, rangeOf, type Step, type StepOrder } from "../protocol";
import type { Drafts } from "./drafts";
import type { DraftView } from "./draftView";
import { type Cursor, cursorIn, isSameCursor } from "./keys";
import { showError } from "../view/workbench";

const MESSAGE_MILLISECONDS = 5000;

export class Stepper {
  private order: StepOrder = "unreviewed";
  private readonly places = new WeakMap<vscode.TextDocument, Step["after"]>();

  constructor(
    private readonly drafts: Drafts,
    private readonly onStep: (view: DraftView) => void,
  ) {}

  /** Marks or scores the cursor's segment, and steps as last time. A refusal has no Try Again: the key is that. */
  async markReviewed(cursor: Cursor, score?: number): Promise<Cursor | undefined> {
    const { view, position, version } = cursor;
    const uri = String(view.document.uri);
    try {
      const command = score === undefined ? "hypref.markSegmentReviewed" : "hypref.scoreSegment";
      await this.drafts.execute(command, { uri, position, version, score });
    } catch (error) {
      showError(error);
      return undefined;
    }
    return this.step(cursor, this.order);
  }

  async step(cursor: Cursor, order: StepOrder, backwards = false): Promise<Cursor | undefined> {
    const [{ document }, client] = [cursor.view, this.drafts.connection.running];
    if (!client || !this.isStillAt(cursor)) {
      return undefined;
    }
    this.order = order;
    // Without a reference, or in a blind review, no line has a cost. Changes are gone through in their order.
    const status = this.drafts.tracker.status(String(document.uri));
    const changes = status?.display?.changes;
    const by = status?.references.length === 0 && !changes ? "unreviewed" : order;
    const here = client.code2ProtocolConverter.asTextDocumentPositionParams(document, cursor.position);
    const inViewsOrder = by === "unreviewed" ? cursor.view.nextUnreviewed?.(backwards) : undefined;
    const asked =
      inViewsOrder ??
      client.sendRequest(nextRequest, {
        ...here,
        by,
        backwards,
        after: this.places.get(document),
      });
    vscode.window.setStatusBarMessage("$(loading~spin) Ranking lines", asked);
    const step = await asked;
    if (!this.isStillAt(cursor)) {
      return undefined; // a long file was still being scored, and the user has gone on without waiting
    }
    if (by === "cost") {
      this.places.set(document, step?.after); // past either end, the next step starts from the top
    }
    const ofLines = by === "cost" ? "No further costly line." : "Every line has been reviewed.";
    const ofChanges = changes?.changes ? "Every change has been reviewed." : "Nothing has changed.";
    const atEnd = inViewsOrder ? "Every row here has been reviewed." : changes ? ofChanges : ofLines;
    const nowhere = status && !status.display ? "This file cannot be read. See Problems." : atEnd;
    vscode.window.setStatusBarMessage(step ? (step.message ?? "") : nowhere, MESSAGE_MILLISECONDS);
    if (!step) {
      return undefined;
    }
    cursor.view.reveal(rangeOf(step.range));
    this.onStep(cursor.view);
    return cursorIn(cursor.view);
  }

  private isStillAt(cursor: Cursor): boolean {
    const view = this.drafts.view;
    return view !== undefined && isSameCursor(cursorIn(view), cursor);
  }
}
