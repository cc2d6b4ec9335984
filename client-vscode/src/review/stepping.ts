/** Going from one line to the next that is worth a look. */

import * as vscode from "vscode";

import { nextRequest, rangeOf, type Step, type StepOrder } from "../protocol";
import type { Drafts } from "./drafts";

const MESSAGE_MILLISECONDS = 5000;

export class Stepper {
  private order: StepOrder = "unreviewed";
  private readonly places = new WeakMap<vscode.TextDocument, Step["after"]>();

  constructor(
    private readonly drafts: Drafts,
    private readonly onStep: () => void,
  ) {}

  /** Without an order it goes on as it did last. */
  async step(by = this.order, backwards = false): Promise<void> {
    const [editor, client] = [this.drafts.editor, this.drafts.connection.running];
    if (!editor || !client) {
      return;
    }
    this.order = by;
    const { document, selection } = editor;
    const here = client.code2ProtocolConverter.asTextDocumentPositionParams(document, selection.active);
    const asked = client.sendRequest(nextRequest, {
      ...here,
      by,
      backwards,
      after: this.places.get(document),
    });
    vscode.window.setStatusBarMessage("$(loading~spin) Ranking lines", asked);
    const step = await asked;
    if (!editor.selection.isEqual(selection)) {
      return; // a long file was still being scored, and the user has gone on without waiting
    }
    if (by === "cost") {
      this.places.set(document, step?.after); // past either end, the next step starts from the top
    }
    if (step) {
      await this.drafts.reveal(rangeOf(step.range));
      this.onStep();
    }
    const atEnd = by === "cost" ? "No further costly line." : "Every line has been reviewed.";
    vscode.window.setStatusBarMessage(step ? (step.message ?? "") : atEnd, MESSAGE_MILLISECONDS);
  }
}
