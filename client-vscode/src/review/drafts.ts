/** The hypothesis under review, and the server's commands on it. */

import * as vscode from "vscode";
import { ExecuteCommandRequest } from "vscode-languageclient/node";

import { isSent } from "../pairs/documents";
import type { PairTracker } from "../pairs/tracker";
import type { Connection } from "../server/connection";
import { notice } from "../view/plainText";

const CONTEXT_CHARACTERS = 400; // the line above is shown too, unless it would installPackages the screen

export class Drafts implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  /** The draft last looked at. It stays while the user looks at its reference or at something else. */
  current?: vscode.TextDocument;

  private readonly listeners: { dispose(): unknown }[];

  constructor(
    readonly connection: Connection,
    readonly tracker: PairTracker,
  ) {
    const update = (): void => this.updateCurrent();
    this.listeners = [
      this.changed,
      tracker.onDidChange(update),
      vscode.window.onDidChangeActiveTextEditor(update),
      vscode.window.tabGroups.onDidChangeTabs(update),
    ];
  }

  /** The editor of the current draft, if it is on screen. */
  get editor(): vscode.TextEditor | undefined {
    const editors = [vscode.window.activeTextEditor, ...vscode.window.visibleTextEditors];
    return editors.find((editor) => editor && editor.document === this.current);
  }

  /** The active editor, if it shows the current draft's source in a file of its own. */
  get sourceEditor(): vscode.TextEditor | undefined {
    const editor = vscode.window.activeTextEditor;
    const partners = (this.current && this.tracker.pairing(this.current)?.partners) ?? [];
    const sources = partners.filter(({ role }) => role === "source").map(({ uri }) => vscode.Uri.parse(uri));
    const isSource = sources.map(String).includes(String(editor?.document.uri));
    return isSource && editor?.document !== this.current ? editor : undefined;
  }

  /** Runs a server's command as `ask` does, and returns whether it succeeded. */
  async run(command: string, argument: object): Promise<boolean> {
    return (await this.ask(command, argument)) !== undefined;
  }

  /** A server's command's answer; undefined if it failed, and the user, told why, would not try again. */
  async ask<Answer>(command: string, argument: object): Promise<Answer | undefined> {
    for (;;) {
      try {
        return (await this.execute(command, argument)) as Answer;
      } catch (error) {
        if (!(await vscode.window.showErrorMessage(notice(error), "Try Again"))) {
          return undefined;
        }
      }
    }
  }

  /** Runs a server's command once, and throws its refusal. */
  async execute(command: string, argument: object): Promise<unknown> {
    const client = this.connection.running;
    if (!client) {
      throw new Error("The server is not running. Run “hypref: Restart Server”, and then try again.");
    }
    return client.sendRequest(ExecuteCommandRequest.type, { command, arguments: [argument] });
  }

  dispose(): void {
    vscode.Disposable.from(...this.listeners).dispose();
  }

  private updateCurrent(): void {
    const shown = [vscode.window.activeTextEditor, ...vscode.window.visibleTextEditors];
    const [active, ...visible] = shown.map((editor) => editor?.document);
    const next = [active, this.current, ...visible].find((document) => document && this.isDraft(document));
    if (next !== this.current) {
      this.current = next;
      this.changed.fire();
      // The panel stays from then on, so that it does not come and go between files.
      void vscode.commands.executeCommand("setContext", "hypref.hasHadDraft", true);
    }
    void vscode.commands.executeCommand("setContext", "hypref.hasDraft", Boolean(next));
    void vscode.commands.executeCommand("setContext", "hypref.inDraft", Boolean(next && next === active));
    void vscode.commands.executeCommand("setContext", "hypref.inSource", Boolean(this.sourceEditor));
  }

  private isDraft(document: vscode.TextDocument): boolean {
    return hasTab(document) && isSent(document) && this.tracker.pairing(document)?.role === "hypothesis";
  }
}

export function hasTab(document: vscode.TextDocument): boolean {
  return vscode.window.tabGroups.all
    .flatMap((group) => group.tabs)
    .some(({ input }) => input instanceof vscode.TabInputText && String(input.uri) === String(document.uri));
}

/** Selects the range, and scrolls to it. */
export function reveal(editor: vscode.TextEditor, range: vscode.Range): void {
  editor.selection = new vscode.Selection(range.start, range.end);
  // Hints arrive later and make lines wrap. Only a line near the top is sure to stay on screen.
  const shown = editor.visibleRanges[0] ?? range;
  const middle = (shown.start.line + shown.end.line) / 2;
  if (range.start.isBefore(shown.start) || range.start.line > middle) {
    const above = editor.document.lineAt(Math.max(0, range.start.line - 1));
    const top = above.text.length < CONTEXT_CHARACTERS ? above.range : range;
    editor.revealRange(top, vscode.TextEditorRevealType.AtTop);
  }
}
