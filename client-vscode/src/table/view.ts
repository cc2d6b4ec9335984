/** One open table. It passes the page's questions on to the server, and the server's edits to the document. */

import * as vscode from "vscode";
import type { Location, Range, TextEdit } from "vscode-languageclient/node";

import { type Audio, rangeOf, type Step } from "../protocol";
import type { Drafts } from "../review/drafts";
import type { DraftView, Excerpt, Marking } from "../review/draftView";
import { notice, reasonOf } from "../view/plainText";
import type { ColumnChoice } from "./columns";
import type { CellPlace, FromPage, Heading, Offsets, PageCommand, ToPage, Typing } from "./messages";
import { type Refusal, TypingQueue } from "./typingQueue";
import { Undoing } from "./undoing";

const ATTEMPTS = 10; // at an edit, while the document changes between the server's answer and its use

type CellEdit = { version: number; edits: TextEdit[]; text: string; keptTags: boolean } | Refusal;

interface CellRanges {
  version: number;
  row: Range;
  spans: (Location & { text: string })[];
}

export class TableView implements DraftView {
  selection = new vscode.Selection(0, 0, 0, 0);
  /** The columns that the server has last given. */
  heading?: Heading;

  private readonly queue = new TypingQueue(
    (typing) => this.write(typing),
    (all) => this.post({ type: "unwritten", all }),
  );
  private readonly undoing: Undoing;
  private place?: CellPlace;
  private located?: CellRanges; // of `place`
  private order: number[] | null = null; // while the rows are sorted or filtered
  private opening?: vscode.Range; // to show once the page has loaded
  private reveals = 0; // a place that the page reports from before the latest one is out of date
  private loaded = false;

  constructor(
    readonly document: vscode.TextDocument,
    private readonly panel: vscode.WebviewPanel,
    private readonly drafts: Drafts,
    private readonly columns: ColumnChoice,
    private readonly onCommand: (name: PageCommand) => Thenable<unknown>,
  ) {
    this.undoing = new Undoing(document, (command) => vscode.commands.executeCommand(command));
    const changed = (): void => this.post({ type: "changed" });
    const listeners = vscode.Disposable.from(
      panel.webview.onDidReceiveMessage((message: FromPage) => this.receive(message)),
      panel.onDidChangeViewState(() => drafts.updateCurrent()),
      drafts.connection.onReviewChanged(changed),
      drafts.connection.onDidChangePhase(changed),
      vscode.workspace.onDidChangeTextDocument((event) => this.documentChanged(event)),
      vscode.workspace.onWillSaveTextDocument((event) => {
        if (event.document === document) {
          event.waitUntil(this.queue.drained.then(() => this.warnOfUnwritten()));
        }
      }),
      drafts.addTable(this),
    );
    panel.onDidDispose(() => {
      listeners.dispose();
      this.loaded = false;
      void this.queue.drained.then(() => this.warnOfUnwritten());
    });
  }

  get isActive(): boolean {
    return this.panel.active;
  }

  get isVisible(): boolean {
    return this.panel.visible;
  }

  caughtUp(): Promise<unknown> {
    return this.queue.run(() => this.locate());
  }

  async marking(): Promise<Marking | undefined> {
    await this.caughtUp();
    const { place, located } = this;
    const [selected, word, whole] = (located?.spans ?? []).map(({ range, text }): Excerpt => ({
      range: rangeOf(range),
      text,
    }));
    if (!located?.spans[0] || !selected || !word || !whole) {
      return undefined;
    }
    const document = await vscode.workspace.openTextDocument(vscode.Uri.parse(located.spans[0].uri));
    const version = document === this.document ? located.version : document.version;
    const deselect = (): void => {
      if (this.place === place) {
        this.post({ type: "collapse" });
      }
    };
    return { document, version, selected, word, whole, deselect };
  }

  reveal(range: vscode.Range): void {
    if (!this.loaded) {
      this.opening = range;
      return;
    }
    const reveals = ++this.reveals;
    [this.selection, this.place] = [new vscode.Selection(range.start, range.end), undefined];
    // Revealing the active panel can leave the focus in the frame around the page, where keys are lost.
    if (!this.panel.active) {
      this.panel.reveal();
    }
    void this.queue.run(async () => {
      const cell = await this.ask<{ key: number; span: Offsets } | null>("Cell", {
        range: { start: range.start, end: range.end },
      }).catch(() => null);
      this.post({ type: "reveal", cell, reveals });
      if (cell && reveals === this.reveals) {
        this.moved({ key: cell.key, inSource: false, spans: [cell.span] });
      }
    });
  }

  nextUnreviewed(backwards: boolean): Promise<Step | null> | undefined {
    if (!this.order) {
      return undefined;
    }
    const keys = backwards ? this.order.toReversed() : this.order;
    return this.queue.drained.then(() => {
      const after = keys.indexOf(this.place?.key ?? -1) + 1;
      return this.ask("Next", { keys: [...keys.slice(after), ...keys.slice(0, after)] });
    });
  }

  play(audio: Audio): void {
    this.post({ type: "play", audio });
  }

  post(message: ToPage): void {
    if (this.loaded) {
      void this.panel.webview.postMessage(message);
    }
  }

  private receive(message: FromPage): void {
    switch (message.type) {
      case "ready":
        [this.loaded, this.reveals] = [true, 0];
        this.post({ type: "hide", labels: this.columns.hidden });
        this.post({ type: "unwritten", all: [...this.queue.unwritten.values()] });
        if (this.opening) {
          this.reveal(this.opening);
        }
        break;
      case "ask":
        void this.answer(message);
        break;
      case "typed":
        this.queue.type(message.typing);
        break;
      case "discard":
        this.queue.discard(message.key);
        break;
      case "moved":
        if (message.reveals === this.reveals) {
          this.moved(message.place);
        }
        break;
      case "arranged":
        this.order = message.keys;
        break;
      case "history":
        void this.queue.run(() => this.undoing.run(message.command)); // it must not overtake the key before it
        break;
      case "command":
        void this.onCommand(message.name);
    }
  }

  private async answer({ id, question, params }: FromPage & { type: "ask" }): Promise<void> {
    await this.queue.drained; // so that no answer has a text from before what the page had typed
    try {
      const result = await this.ask<object | null>(question, { ...params, outputs: this.columns.outputs });
      this.heading = result && "texts" in result ? (result as Heading) : this.heading;
      this.post({ type: "answer", id, result });
    } catch (error) {
      this.post({ type: "answer", id, error: reasonOf(error) });
    }
  }

  private async ask<Answer>(question: string, params: object): Promise<Answer> {
    const client = await this.drafts.connection.start();
    if (!client) {
      throw new Error("The server is not running. Run “hypref: Restart Server”.");
    }
    return client.sendRequest(`hypref/table${question}`, { ...params, uri: String(this.document.uri) });
  }

  private async write(typing: Typing): Promise<Refusal | undefined> {
    for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
      const answer = await this.ask<CellEdit>("Edit", typing);
      if ("refusal" in answer) {
        return answer;
      }
      const edit = new vscode.WorkspaceEdit();
      answer.edits.forEach(({ range, newText }) => edit.replace(this.document.uri, rangeOf(range), newText));
      // VS Code itself refuses the edit if the document has changed in ways that we have yet to hear of.
      if (
        answer.version === this.document.version &&
        (!edit.size || (await vscode.workspace.applyEdit(edit)))
      ) {
        if (edit.size) {
          this.undoing.wrote(typing, answer.version);
        }
        this.post({ type: "written", key: typing.key, text: answer.text, keptTags: answer.keptTags });
        return undefined;
      }
    }
    return { refusal: "VS Code has not accepted the edit. The file may be read-only." };
  }

  private moved(place: CellPlace): void {
    [this.place, this.located] = [place, undefined];
    // Not through the queue, or each key would wait for the place of the one before it.
    void this.queue.drained.then(() => (this.place === place ? this.locate() : undefined));
  }

  /** Finds where in the file the page's selection is. */
  private async locate(): Promise<void> {
    const { place } = this;
    if (!place || this.located?.version === this.document.version) {
      return;
    }
    const located = await this.ask<CellRanges | null>("Ranges", place).catch(() => null);
    if (this.place === place && located) {
      const { start, end } = rangeOf((!place.inSource && located.spans[0]?.range) || located.row);
      [this.located, this.selection] = [located, new vscode.Selection(start, end)];
      this.drafts.moved.fire();
    }
  }

  private documentChanged({ document, contentChanges, reason }: vscode.TextDocumentChangeEvent): void {
    const change = contentChanges.at(-1);
    if (document !== this.document || !change) {
      return;
    }
    this.post({ type: "changed" });
    if (reason && this.isActive) {
      const end = document.positionAt(change.rangeOffset + change.text.length); // of what is undone or redone
      this.reveal(new vscode.Range(end, end));
    }
  }

  private warnOfUnwritten(): void {
    for (const { refusal, typed } of this.queue.unwritten.values()) {
      void vscode.window
        .showWarningMessage(
          notice(`A correction in the table is not in the file. ${refusal}`),
          "Copy Its Text",
        )
        .then((copy) => copy && vscode.env.clipboard.writeText(typed));
    }
  }
}
