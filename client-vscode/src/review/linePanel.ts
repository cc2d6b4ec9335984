/** The hover of the cursor's line, in a panel: always in view, and right-to-left text reads correctly. */

import * as vscode from "vscode";

import { type Audio, cardRequest } from "../protocol";
import type { Drafts } from "./drafts";
import { findingsIn, loadPage } from "../view/workbench";

const VIEW = "hypref.line";
const SEVERITIES = ["error", "warning", "information", "hint"];

export class LinePanel implements vscode.WebviewViewProvider, vscode.Disposable {
  private readonly toggled = new vscode.EventEmitter<void>();
  readonly onDidToggle = this.toggled.event;

  private view?: vscode.WebviewView;
  private loaded = false;
  private waiting?: Audio; // to play once the page has loaded
  private introduced = false;
  private updating = false;
  private outdated = false;
  private readonly listeners: { dispose(): unknown }[];

  constructor(
    private readonly drafts: Drafts,
    private readonly root: vscode.Uri,
  ) {
    const update = (): void => void this.update();
    this.listeners = [
      this.toggled,
      vscode.window.registerWebviewViewProvider(VIEW, this),
      vscode.commands.registerCommand("hypref.introduceLine", () => this.introduce()),
      vscode.window.onDidChangeTextEditorSelection(update),
      vscode.languages.onDidChangeDiagnostics(update),
      drafts.moved.event(update),
      drafts.onDidChange(update),
      drafts.connection.onReviewChanged(update),
    ];
  }

  get visible(): boolean {
    return this.view?.visible ?? false;
  }

  resolveWebviewView(view: vscode.WebviewView): void {
    const { webview } = (this.view = view);
    webview.onDidReceiveMessage((message: "loaded" | "play") => this.receive(message));
    view.onDidChangeVisibility(() => {
      this.loaded &&= view.visible; // a page that is hidden is dropped
      this.toggled.fire();
    });
    view.onDidDispose(() => {
      [this.view, this.loaded] = [undefined, false];
      this.toggled.fire();
    });
    this.toggled.fire();
    const styles = ["media/line.css", "media/player.css"];
    loadPage(webview, this.root, { script: "dist/line.js", styles, body: "<aside></aside><main></main>" });
  }

  /** Opens the panel when a review first begins. After that, whether it is open is the user's choice. */
  async introduce(): Promise<void> {
    if (!this.introduced) {
      this.introduced = true;
      await vscode.commands.executeCommand(`${VIEW}.focus`, { preserveFocus: true });
    }
  }

  async play(audio: Audio): Promise<void> {
    this.waiting = audio;
    await (this.loaded
      ? this.playWaiting()
      : vscode.commands.executeCommand(`${VIEW}.focus`, { preserveFocus: true }));
  }

  dispose(): void {
    vscode.Disposable.from(...this.listeners).dispose();
  }

  private async receive(message: "loaded" | "play"): Promise<void> {
    if (message === "play") {
      await vscode.commands.executeCommand("hypref.playSegment");
    } else {
      this.loaded = true;
      await this.update();
      await this.playWaiting();
    }
  }

  private async playWaiting(): Promise<void> {
    const audio = this.waiting;
    this.waiting = undefined;
    await (audio && this.view?.webview.postMessage({ audio }));
  }

  /** Redraws the panel, with one request at a time however fast the cursor moves. */
  private async update(): Promise<void> {
    this.outdated = true;
    if (this.updating) {
      return;
    }
    this.updating = true;
    try {
      while (this.outdated && this.view?.visible) {
        this.outdated = false;
        await this.view.webview.postMessage(await this.content());
      }
    } finally {
      this.updating = false;
    }
  }

  private async content(): Promise<object> {
    const [view, client] = [this.drafts.view, this.drafts.connection.running];
    if (!view || !client) {
      return { card: null, findings: [] };
    }
    const cursor = view.selection.start;
    const params = client.code2ProtocolConverter.asTextDocumentPositionParams(view.document, cursor);
    const card = await client.sendRequest(cardRequest, params).catch(() => null);
    const findings = findingsIn(view.document)
      .filter(({ code, range }) => code !== "annotation" && range.start.line === cursor.line)
      .map(({ message, severity }) => ({ message, severity: SEVERITIES[severity] }));
    return { line: cursor.line + 1, card, findings };
  }
}
