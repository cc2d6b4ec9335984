/** Opens a hypothesis's reference beside it and keeps the two on the same segment as either scrolls. */

import * as vscode from "vscode";

import type { Tracker } from "../pairs/tracker";
import { counterpartsRequest } from "../protocol";
import type { Connection } from "../server/connection";

const ECHO_MILLISECONDS = 300; // scrolling that we cause comes back as an event, and must not be followed

export class Alongside implements vscode.Disposable {
  private linked: string[] = [];
  private follower?: { uri: string; until: number };
  private readonly mark = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new vscode.ThemeColor("editor.selectionHighlightBackground"),
  });
  private readonly listeners = [
    this.mark,
    vscode.window.onDidChangeTextEditorVisibleRanges(({ textEditor }) => void this.followScroll(textEditor)),
    vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => void this.followCursor(textEditor)),
  ];

  constructor(
    private readonly connection: Connection,
    private readonly tracker: Tracker,
  ) {}

  async open(): Promise<void> {
    const editor = vscode.window.activeTextEditor;
    const pairing = editor && this.tracker.pairing(editor.document);
    const wanted = pairing?.role === "hypothesis" ? "reference" : "hypothesis";
    const uris = pairing?.partners
      .filter(({ role }) => role === wanted)
      .map(({ uri }) => vscode.Uri.parse(uri));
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
      this.follower = { uri: chosen.uri.toString(), until: Infinity };
      this.linked = [editor.document.uri.toString(), chosen.uri.toString()];
      const options = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true, preview: false };
      await vscode.window.showTextDocument(chosen.uri, options);
      await this.followScroll(editor);
      await this.followCursor(editor);
      this.follower.until = Date.now() + ECHO_MILLISECONDS;
    }
  }

  dispose(): void {
    vscode.Disposable.from(...this.listeners).dispose();
  }

  private async followScroll(leader: vscode.TextEditor): Promise<void> {
    const isEcho = this.follower?.uri === leader.document.uri.toString() && Date.now() < this.follower.until;
    const top = leader.visibleRanges[0]?.start;
    const found = top && !isEcho ? await this.counterpart(leader, top) : undefined;
    if (found) {
      this.follower = { uri: found.editor.document.uri.toString(), until: Date.now() + ECHO_MILLISECONDS };
      found.editor.revealRange(found.range, vscode.TextEditorRevealType.AtTop);
    }
  }

  private async followCursor(leader: vscode.TextEditor): Promise<void> {
    const found = await this.counterpart(leader, leader.selection.active);
    found?.editor.setDecorations(this.mark, [found.range]);
    leader.setDecorations(this.mark, []);
  }

  private async counterpart(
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
    const locations = await client.sendRequest(counterpartsRequest, params).catch(() => []);
    const location = locations.find(({ uri }) => vscode.Uri.parse(uri).toString() === other);
    return location && { editor, range: client.protocol2CodeConverter.asRange(location.range) };
  }
}
