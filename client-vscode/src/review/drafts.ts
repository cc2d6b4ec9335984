/** The hypothesis under review, and the server's commands on it. */

import * as vscode from "vscode";
import { ExecuteCommandRequest } from "vscode-languageclient/node";

import { isSent } from "../pairs/documents";
import { activeDocument, hasTab, onDidChangeActiveDocument } from "../pairs/tabs";
import type { PairTracker } from "../pairs/tracker";
import type { Connection } from "../server/connection";
import { notice } from "../view/plainText";
import { type DraftView, TextView } from "./draftView";

type Table = DraftView & { isVisible: boolean };

export class Drafts implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  /** Fires when the cursor has moved in a table. */
  readonly moved = new vscode.EventEmitter<void>();
  /** The draft last looked at. It stays while the user looks at its reference or at something else. */
  current?: vscode.TextDocument;

  private readonly tables = new Set<Table>();
  private readonly listeners: { dispose(): unknown }[];

  constructor(
    readonly connection: Connection,
    readonly tracker: PairTracker,
  ) {
    const update = (): void => this.updateCurrent();
    this.listeners = [
      this.changed,
      tracker.onDidChange(update),
      this.moved,
      onDidChangeActiveDocument(update),
    ];
  }

  /** The text editor or table of the current draft, if it is on screen. */
  get view(): DraftView | undefined {
    const views = this.visibleViews.filter(({ document }) => document === this.current);
    return views.find(({ isActive }) => isActive) ?? views[0];
  }

  /** The active editor, if it shows the current draft's source in a file of its own. */
  get sourceView(): DraftView | undefined {
    const editor = vscode.window.activeTextEditor;
    const partners = (this.current && this.tracker.pairing(this.current)?.partners) ?? [];
    const sources = partners.filter(({ role }) => role === "source").map(({ uri }) => vscode.Uri.parse(uri));
    const isSource = sources.map(String).includes(String(editor?.document.uri));
    return editor && isSource && editor.document !== this.current ? TextView.of(editor) : undefined;
  }

  /** Shows a range of the current draft, in its table if that is the view in use. */
  async show(range: vscode.Range): Promise<void> {
    const table = [...this.tables].find(({ document }) => document === this.current);
    const open = async (draft: vscode.TextDocument): Promise<DraftView> =>
      TextView.of(await vscode.window.showTextDocument(draft));
    (this.view ?? table ?? (this.current && (await open(this.current))))?.reveal(range);
  }

  addTable(table: Table): vscode.Disposable {
    this.tables.add(table);
    return new vscode.Disposable(() => this.tables.delete(table));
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

  updateCurrent(): void {
    const [active, visible] = [activeDocument(), this.visibleViews.map(({ document }) => document)];
    const next = [active, this.current, ...visible].find((document) => document && this.isDraft(document));
    if (next !== this.current) {
      this.current = next;
      this.changed.fire();
      // The panel stays from then on, so that it does not come and go between files.
      void vscode.commands.executeCommand("setContext", "hypref.hasHadDraft", true);
    }
    const paths = visible.filter((document) => this.isDraft(document)).map(({ uri }) => uri.fsPath);
    void vscode.commands.executeCommand("setContext", "hypref.drafts", paths);
    void vscode.commands.executeCommand("setContext", "hypref.hasDraft", Boolean(next));
    void vscode.commands.executeCommand("setContext", "hypref.inDraft", Boolean(next && next === active));
    void vscode.commands.executeCommand("setContext", "hypref.inSource", Boolean(this.sourceView));
  }

  private get visibleViews(): DraftView[] {
    const editors = [vscode.window.activeTextEditor, ...vscode.window.visibleTextEditors];
    const tables = [...this.tables].filter(({ isVisible }) => isVisible);
    return [...tables, ...editors.flatMap((editor) => (editor ? TextView.of(editor) : []))];
  }

  private isDraft(document: vscode.TextDocument): boolean {
    return hasTab(document) && isSent(document) && this.tracker.pairing(document)?.role === "hypothesis";
  }
}
