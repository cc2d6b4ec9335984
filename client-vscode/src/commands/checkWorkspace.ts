/**
 * Fills the Problems view with the findings of all the workspace's files. `hypref check` finds them in
 * processes of its own, so the server stays free for typing.
 */

import { execFile } from "node:child_process";
import { constants, setPriority } from "node:os";

import * as vscode from "vscode";

import type { PairTracker } from "../pairs/tracker";
import type { Connection } from "../server/connection";
import { showError } from "../view/workbench";

/** What is read of the command's SARIF log. Its columns count as VS Code's do, but from 1. */
interface Run {
  artifacts: unknown[];
  results: Result[];
}

interface Result {
  ruleId: string;
  level: "error" | "warning" | "note";
  message: { text: string };
  properties?: { projectOnly?: boolean };
  locations: [{ physicalLocation: { artifactLocation: { uri: string }; region: Region } }];
}

type Region = Record<"startLine" | "startColumn" | "endLine" | "endColumn", number>;

const SEVERITIES = {
  error: vscode.DiagnosticSeverity.Error,
  warning: vscode.DiagnosticSeverity.Warning,
  note: vscode.DiagnosticSeverity.Information,
};

/** A finding, and whether the server would not make it for the open file: one across files, say. */
type Finding = vscode.Diagnostic & { projectOnly: boolean };

/** The findings of the latest check, by file. Those of a file that is open give way to the server's. */
export class WorkspaceCheck implements vscode.Disposable {
  private readonly collection = vscode.languages.createDiagnosticCollection("hypref workspace");
  private found?: Map<string, Finding[]>;
  private readonly hidden = new Set<string>();
  private readonly saved = new Set<string>(); // since they were checked
  private running?: AbortController;
  private readonly listeners: { dispose(): unknown }[];

  constructor(
    private readonly connection: Connection,
    private readonly tracker: PairTracker,
  ) {
    this.listeners = [
      this.collection,
      tracker.onDidChange(() => this.hideOpenFiles()),
      vscode.workspace.onDidSaveTextDocument(({ uri }) => this.markSaved(uri)),
      vscode.workspace.onDidCloseTextDocument((document) => void this.restore(document)),
    ];
  }

  async run(): Promise<void> {
    const folders = (vscode.workspace.workspaceFolders ?? []).map((folder) => folder.uri.fsPath);
    if (!vscode.workspace.isTrusted || !folders.length) {
      return; // a folder's settings may run models
    }
    this.running?.abort();
    const running = (this.running = new AbortController());
    const title = "hypref: Checking the workspace";
    const options = { location: vscode.ProgressLocation.Notification, title, cancellable: true };
    try {
      const checked = await vscode.window.withProgress(options, (_, token) => {
        token.onCancellationRequested(() => running.abort());
        this.saved.clear();
        return this.check(folders, running.signal);
      });
      if (checked) {
        this.show(checked.run, checked.notes);
      }
    } catch (error) {
      if (!running.signal.aborted) {
        showError(error);
      }
    }
  }

  dispose(): void {
    this.running?.abort();
    vscode.Disposable.from(...this.listeners).dispose();
  }

  private show(run: Run, notes: number): void {
    this.found = byFile(run.results);
    this.hidden.clear();
    this.collection.clear();
    this.collection.set([...this.found].map(([uri, found]) => [vscode.Uri.parse(uri), found]));
    this.hideOpenFiles();
    const counts = `${count(run.results.length, "finding")} in ${count(run.artifacts.length, "file")}.`;
    const summary = run.artifacts.length ? counts : "No translations were found.";
    const more = notes ? ` The log has ${count(notes, "note")}.` : "";
    void vscode.window
      .showInformationMessage(`hypref: ${summary}${more}`, "Show Log")
      .then((choice) => choice && this.connection.log.show());
    if (run.results.length) {
      void vscode.commands.executeCommand("workbench.action.problems.focus");
    }
  }

  private markSaved(uri: vscode.Uri): void {
    this.saved.add(String(uri));
    if (this.hidden.has(String(uri))) {
      this.collection.delete(uri);
    }
  }

  private hideOpenFiles(): void {
    for (const document of vscode.workspace.textDocuments) {
      const uri = String(document.uri);
      if (this.found && !this.hidden.has(uri) && this.tracker.pairing(document)?.role === "hypothesis") {
        this.hidden.add(uri);
        const kept = this.found.get(uri)?.filter((finding) => finding.projectOnly);
        this.collection.set(document.uri, kept);
      }
    }
  }

  /** Shows a closed file's findings again; new ones, if it has been saved since. */
  private async restore(document: vscode.TextDocument): Promise<void> {
    const uri = String(document.uri);
    if (!document.isClosed || !this.hidden.delete(uri)) {
      return; // a change of language is announced as a close too
    }
    if (this.saved.delete(uri)) {
      const checked = await this.check([document.uri.fsPath]).catch(() => undefined);
      this.found?.set(uri, byFile(checked?.run.results ?? []).get(uri) ?? []);
    }
    if (!this.hidden.has(uri)) {
      this.collection.set(document.uri, this.found?.get(uri));
    }
  }

  private async check(
    paths: string[],
    signal?: AbortSignal,
  ): Promise<{ run: Run; notes: number } | undefined> {
    const command = await this.connection.command("check");
    if (!command) {
      return undefined;
    }
    const { launch, machine } = command;
    const args = [...launch.args, "--skip-others", "--format", "sarif", ...paths];
    const options = { cwd: machine.home, env: machine.env, signal, windowsHide: true, maxBuffer: 1 << 28 };
    return new Promise((resolve, reject) => {
      const child = execFile(launch.command, args, options, (error, stdout, stderr) => {
        machine.log(`> ${[launch.command, ...args].join(" ")}\n${stderr}`);
        const isWhole = !error || (error.code === 1 && stdout !== ""); // 1 says that there are errors
        const run = isWhole ? (JSON.parse(stdout) as { runs: Run[] }).runs[0] : undefined;
        if (run) {
          resolve({ run, notes: stderr.match(/^note: /gm)?.length ?? 0 });
        } else {
          reject(
            new Error((stderr.trim().split("\n").at(-1) ?? "").replace(/^hypref: /, "") || error?.message),
          );
        }
      });
      giveWay(child.pid);
    });
  }
}

/** Lowers a process's priority, which its own processes inherit. */
function giveWay(pid: number | undefined): void {
  try {
    if (pid !== undefined) {
      setPriority(pid, constants.priority.PRIORITY_BELOW_NORMAL);
    }
  } catch {
    // It has ended already, or is as low as that.
  }
}

function byFile(results: Result[]): Map<string, Finding[]> {
  const found = new Map<string, Finding[]>();
  for (const { ruleId, level, message, locations, properties } of results) {
    const { artifactLocation, region } = locations[0].physicalLocation;
    const start = new vscode.Position(region.startLine - 1, region.startColumn - 1);
    const end = new vscode.Position(region.endLine - 1, region.endColumn - 1);
    const text = message.text.replace(/\{\{|\}\}|\\[[\]]/g, (escaped) => escaped.slice(1));
    const diagnostic = new vscode.Diagnostic(new vscode.Range(start, end), text, SEVERITIES[level]);
    const uri = String(vscode.Uri.parse(artifactLocation.uri));
    const own = found.get(uri) ?? [];
    own.push(
      Object.assign(diagnostic, {
        source: "hypref",
        code: ruleId,
        projectOnly: properties?.projectOnly === true,
      }),
    );
    found.set(uri, own);
  }
  return found;
}

function count(number: number, noun: string): string {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}
