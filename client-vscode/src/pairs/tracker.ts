/**
 * Gives the files that the server pairs a language of their own. That sends them, and no others, to the
 * server, and frees `out.cs` or `sys.pl` from the colours and errors of C# and Perl.
 */

import * as vscode from "vscode";

import { isSent, keepsLanguage, LANGUAGE } from "./documents";
import { type Pairing, pairingRequest, type Status } from "../protocol";
import type { Connection } from "../server/connection";
import { exists, namedLikeHypothesis, suggestsPair } from "./detection";

const RECHECK_MILLISECONDS = 1000;

/** Each open file's pairing and latest status. */
export class PairTracker implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;

  private readonly pairings = new Map<string, Pairing | null>();
  private readonly statuses = new Map<string, Status>();
  private readonly lost = new Map<string, string[]>();
  private readonly originalLanguages = new Map<string, string>();
  private readonly listeners: { dispose(): unknown }[];
  private readonly timer = setInterval(() => this.recheckLoneHypotheses(), RECHECK_MILLISECONDS);

  constructor(private readonly connection: Connection) {
    const settings = vscode.workspace.createFileSystemWatcher("**/{hypref,pyproject}.toml");
    const all = (): void => void this.refreshAll();
    this.listeners = [
      this.changed,
      settings,
      settings.onDidCreate(all),
      settings.onDidChange(all),
      vscode.workspace.onDidOpenTextDocument((document) => void this.refresh(document)),
      vscode.workspace.onDidCloseTextDocument((document) => this.forget(document)),
      vscode.window.onDidChangeActiveTextEditor((editor) => void (editor && this.refresh(editor.document))),
      connection.onStatus((status) => this.storeStatus(status)),
      connection.onDidChangePhase(() => {
        this.statuses.clear();
        if (connection.running) {
          all();
        }
      }),
    ];
    all();
  }

  /** A file's pairing: null if it has no pair, undefined while that is not known. */
  pairing(document: vscode.TextDocument): Pairing | null | undefined {
    return this.pairings.get(document.uri.toString());
  }

  /** The references that a file has or had, and that are no longer where they were. */
  lostReferences(document: vscode.TextDocument): vscode.Uri[] {
    return (this.lost.get(document.uri.toString()) ?? []).map((uri) => vscode.Uri.parse(uri));
  }

  status(uri: string): Status | undefined {
    return this.statuses.get(uri);
  }

  async refreshAll(): Promise<void> {
    await Promise.all(vscode.workspace.textDocuments.map((document) => this.refresh(document)));
  }

  dispose(): void {
    clearInterval(this.timer);
    vscode.Disposable.from(...this.listeners).dispose();
  }

  private async refresh(document: vscode.TextDocument): Promise<void> {
    if (document.uri.scheme !== "file") {
      return;
    }
    const uri = document.uri.toString();
    try {
      const pairing = await this.ask(document);
      if (pairing === undefined || document.isClosed) {
        return;
      }
      const known = JSON.stringify([this.pairings.get(uri), this.lost.get(uri)]);
      const lost = await this.findLost(uri, pairing);
      this.pairings.set(uri, pairing);
      this.lost.set(uri, lost);
      if (!keepsLanguage(document) || this.originalLanguages.has(uri)) {
        await this.setLanguage(document, pairing !== null && !pairing.candidates.length);
      }
      if (known !== JSON.stringify([pairing, lost])) {
        this.changed.fire();
      }
    } catch (error) {
      this.connection.log.warn(`Pairing ${uri}: ${String(error)}`);
    }
  }

  /** Settings go on naming a reference that has moved, and pairing by name just ceases to find it. */
  private async findLost(uri: string, pairing: Pairing | null): Promise<string[]> {
    const earlier = [...referencesIn(this.pairings.get(uri)), ...(this.lost.get(uri) ?? [])];
    const now = referencesIn(pairing);
    const wanted = [...new Set(now.length ? now : earlier)];
    const found = await Promise.all(wanted.map((each) => exists(vscode.Uri.parse(each).fsPath)));
    return wanted.filter((_, index) => !found[index]);
  }

  private async ask(document: vscode.TextDocument): Promise<Pairing | null | undefined> {
    const worthAsking =
      this.connection.running ??
      (document.languageId === LANGUAGE || (await suggestsPair(document.uri.fsPath)));
    if (!worthAsking) {
      return null;
    }
    const client = await this.connection.start();
    return client?.sendRequest(pairingRequest, { uri: document.uri.toString() });
  }

  private async setLanguage(document: vscode.TextDocument, paired: boolean): Promise<void> {
    const uri = document.uri.toString();
    const original = this.originalLanguages.get(uri);
    if (paired && original === undefined) {
      // Only once: if the user then picks another language, that stands.
      this.originalLanguages.set(uri, document.languageId === LANGUAGE ? "plaintext" : document.languageId);
      await vscode.languages.setTextDocumentLanguage(document, LANGUAGE);
    } else if (!paired && original !== undefined) {
      this.originalLanguages.delete(uri);
      if (document.languageId === LANGUAGE) {
        await vscode.languages.setTextDocumentLanguage(document, original);
      }
    }
  }

  private storeStatus(status: Status): void {
    const earlier = this.statuses.get(status.uri);
    this.statuses.set(status.uri, status);
    const hasOthers = earlier?.references.join("\n") !== status.references.join("\n");
    if (hasOthers || Boolean(earlier.display) !== Boolean(status.display)) {
      void this.refreshAll();
    }
    this.changed.fire();
  }

  /** Asks again about hypotheses that lack a reference: the server watches only the files that it was sent. */
  private recheckLoneHypotheses(): void {
    for (const { document } of vscode.window.visibleTextEditors) {
      const waiting = !isSent(document) && this.pairing(document) !== undefined;
      if (waiting && namedLikeHypothesis(document.uri.fsPath)) {
        void this.refresh(document);
      }
    }
  }

  private forget(document: vscode.TextDocument): void {
    const uri = document.uri.toString();
    this.statuses.delete(uri);
    // A change of language is announced as a close too.
    if (document.isClosed) {
      this.pairings.delete(uri);
      this.lost.delete(uri);
      this.originalLanguages.delete(uri);
    }
  }
}

function referencesIn(pairing: Pairing | null | undefined): string[] {
  const partners = pairing?.role === "hypothesis" ? pairing.partners : [];
  return partners.filter(({ role }) => role === "reference").map(({ uri }) => uri);
}
