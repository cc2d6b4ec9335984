/** Opens a hypothesis's reference beside it and keeps the two on the same segment as either scrolls. */

import * as vscode from "vscode";

import type { PairTracker } from "../pairs/tracker";
import { counterpartsRequest } from "../protocol";
import type { Connection } from "../server/connection";
import { ScrollOrigin } from "./scrollOrigin";

/** Two editors that are kept on the same segment: a hypothesis and its reference. */
export class SideBySide implements vscode.Disposable {
  private linked: string[] = [];
  private readonly origins = new WeakMap<vscode.TextEditor, ScrollOrigin>();
  /** The latest request of each kind. The answer to an earlier one is out of date. */
  private readonly asked: { scroll?: object; cursor?: object } = {};
  private readonly mark = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new vscode.ThemeColor("editor.selectionHighlightBackground"),
  });
  private readonly listeners = [
    this.mark,
    vscode.window.onDidChangeTextEditorVisibleRanges(({ textEditor }) => this.scrolled(textEditor)),
    vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => void this.syncCursor(textEditor)),
  ];

  constructor(
    private readonly connection: Connection,
    private readonly tracker: PairTracker,
  ) {}

  async open(): Promise<void> {
    const editor = vscode.window.activeTextEditor;
    const pairing = editor && this.tracker.pairing(editor.document);
    const wanted = pairing?.role === "hypothesis" ? "reference" : "hypothesis";
    const uris = pairing?.partners
      .filter(({ role }) => role === wanted)
      .map(({ uri }) => vscode.Uri.parse(uri));
    if (editor && this.tracker.status(String(editor.document.uri))?.display?.blind) {
      void vscode.window.showInformationMessage("hypref: The reference is hidden in a blind review.");
      return;
    }
    if (editor && !uris?.length && this.tracker.status(String(editor.document.uri))?.references.length) {
      void vscode.window.showInformationMessage("hypref: This file holds its own references.");
      return;
    }
    if (!editor || !uris?.length) {
      await vscode.commands.executeCommand("hypref.chooseReference");
      return;
    }
    const items = uris.map((uri) => ({ label: vscode.workspace.asRelativePath(uri), uri }));
    const chosen =
      items.length > 1 ? await vscode.window.showQuickPick(items, { title: "Open alongside" }) : items[0];
    if (chosen) {
      this.linked = [];
      const options = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true, preview: false };
      const other = await vscode.window.showTextDocument(chosen.uri, options);
      await windowIdle(); // it first scrolls to where the file was last left
      this.linked = [editor.document.uri.toString(), chosen.uri.toString()];
      for (const each of [editor, other]) {
        this.origins.set(each, new ScrollOrigin(each.visibleRanges[0]?.start));
      }
      await Promise.all([this.syncScroll(editor), this.syncCursor(editor)]);
    }
  }

  dispose(): void {
    vscode.Disposable.from(...this.listeners).dispose();
  }

  private scrolled(editor: vscode.TextEditor): void {
    const top = editor.visibleRanges[0]?.start;
    if (top && this.originOf(editor).isUserScroll(top)) {
      void this.syncScroll(editor);
    }
  }

  private originOf(editor: vscode.TextEditor): ScrollOrigin {
    const origin = this.origins.get(editor) ?? new ScrollOrigin();
    this.origins.set(editor, origin);
    return origin;
  }

  private async syncScroll(leader: vscode.TextEditor): Promise<void> {
    const top = leader.visibleRanges[0]?.start;
    const found = top && (await this.counterpart("scroll", leader, top));
    if (found) {
      const { editor, range } = found;
      await this.originOf(editor).during(range.start.line, paddingIn(editor), () => {
        editor.revealRange(range, vscode.TextEditorRevealType.AtTop);
        return windowIdle();
      });
    }
  }

  private async syncCursor(leader: vscode.TextEditor): Promise<void> {
    leader.setDecorations(this.mark, []);
    const found = await this.counterpart("cursor", leader, leader.selection.active);
    found?.editor.setDecorations(this.mark, [found.range]);
  }

  private async counterpart(
    kind: "scroll" | "cursor",
    leader: vscode.TextEditor,
    position: vscode.Position,
  ): Promise<{ editor: vscode.TextEditor; range: vscode.Range } | undefined> {
    const own = leader.document.uri.toString();
    const other = this.linked.includes(own) ? this.linked.find((uri) => uri !== own) : undefined;
    const editor = vscode.window.visibleTextEditors.find(({ document }) => document.uri.toString() === other);
    const client = this.connection.running;
    if (!editor || !client) {
      return undefined;
    }
    const params = client.code2ProtocolConverter.asTextDocumentPositionParams(leader.document, position);
    this.asked[kind] = params;
    const locations = await client.sendRequest(counterpartsRequest, params).catch(() => []);
    const location = locations.find(({ uri }) => vscode.Uri.parse(uri).toString() === other);
    return location && this.asked[kind] === params
      ? { editor, range: client.protocol2CodeConverter.asRange(location.range) }
      : undefined;
  }
}

/** Waits until the window has reported all that our earlier messages caused: it takes them in order. */
function windowIdle(): Thenable<unknown> {
  return vscode.commands.executeCommand("noop");
}

/** The lines that VS Code keeps above one that it scrolls to the top. */
function paddingIn({ document }: vscode.TextEditor): number {
  const settings = vscode.workspace.getConfiguration("editor", document);
  const sticky = settings.get("stickyScroll.enabled") ? settings.get("stickyScroll.maxLineCount", 5) : 0;
  return Math.max(sticky, settings.get("cursorSurroundingLines", 0));
}
