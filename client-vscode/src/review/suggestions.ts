/** Going through suggestions and likely errors, and making one of them, or any finding, an annotation. */

import * as vscode from "vscode";

import { nextRequest, rangeOf, type Step } from "../protocol";
import { withoutIcons } from "../view/plainText";
import type { Drafts } from "./drafts";
import { type Cursor, cursorIn, isSameCursor } from "./keys";
import { showError } from "../view/workbench";

const MESSAGE_MILLISECONDS = 10_000;

interface Decided {
  id: string;
  message?: string;
  dismissed?: boolean;
}

export class Suggestions {
  /** The last step in each draft. While the cursor stays, it tells which of those that start there is meant. */
  private readonly steps = new WeakMap<vscode.TextDocument, { step: Step; cursor: Cursor }>();
  private message?: vscode.Disposable;

  constructor(private readonly drafts: Drafts) {}

  async step(cursor: Cursor, backwards: boolean): Promise<Cursor | undefined> {
    const [{ view }, client] = [cursor, this.drafts.connection.running];
    if (!client) {
      return undefined;
    }
    const here = client.code2ProtocolConverter.asTextDocumentPositionParams(view.document, cursor.position);
    const after = this.steps.get(view.document)?.step.after;
    const step = await client.sendRequest(nextRequest, { ...here, by: "confidence", backwards, after });
    if (!isSameCursor(cursorIn(view), cursor)) {
      return undefined; // a long file was still being scored, and the user has gone on without waiting
    }
    if (!step) {
      this.steps.delete(view.document); // past either end, the next step starts again
      this.say(`No ${after ? "further " : ""}suggestion or likely error.`);
      return undefined;
    }
    view.reveal(rangeOf(step.range));
    this.steps.set(view.document, { step, cursor: cursorIn(view) });
    this.say(step.message ?? "");
    return cursorIn(view);
  }

  /** Accepts or rejects what is at the cursor, which stays there so that F2 can edit it. */
  async decideAt(cursor: Cursor, accept: boolean): Promise<Cursor | undefined> {
    const { view, position, version } = cursor;
    const last = this.steps.get(view.document);
    const id = last && isSameCursor(last.cursor, cursor) ? last.step.id : undefined;
    if (last) {
      last.step.id = undefined;
    }
    const isDone = await this.decide(String(view.document.uri), { id, position, version }, accept);
    return isDone ? cursor : undefined;
  }

  async decide(uri: string, which: object, accept: boolean): Promise<boolean> {
    try {
      const command = accept ? "hypref.acceptSuggestion" : "hypref.rejectSuggestion";
      const answer = (await this.drafts.execute(command, { uri, ...which })) as Decided;
      this.say(answer.message ?? "");
      if (!accept) {
        this.offerUndo(uri, answer);
      }
      return true;
    } catch (error) {
      showError(error);
      return false;
    }
  }

  private offerUndo(uri: string, { id, dismissed }: Decided): void {
    const command = dismissed ? "hypref.deleteAnnotation" : "hypref.restoreSuggestion";
    void vscode.window
      .showInformationMessage(dismissed ? "Finding dismissed." : "Suggestion rejected.", "Undo")
      .then((undo) => undo && this.drafts.run(command, { uri, id }));
  }

  private say(text: string): void {
    this.message?.dispose();
    this.message = vscode.window.setStatusBarMessage(withoutIcons(text), MESSAGE_MILLISECONDS);
  }
}
