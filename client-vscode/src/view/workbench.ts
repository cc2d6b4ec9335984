/** The calls to VS Code that several views and commands make in the same way. */
import * as vscode from "vscode";
import { notice } from "./plainText";

export type Icon = [name: string, colour?: string];

export function themeIcon([name, colour]: Icon): vscode.ThemeIcon {
  return new vscode.ThemeIcon(name, colour ? new vscode.ThemeColor(colour) : undefined);
}

export function registerCommands(commands: Record<string, (...args: never[]) => unknown>): vscode.Disposable {
  return vscode.Disposable.from(
    ...Object.entries(commands).map(([name, command]) => vscode.commands.registerCommand(name, command)),
  );
}

/** Shows a message, or an error's, without waiting for the user to close it. */
export function showError(cause: unknown): void {
  void vscode.window.showErrorMessage(notice(cause));
}

/** Asks for one file, starting in a draft's folder. */
export async function browseBeside(
  draft: vscode.TextDocument,
  options: vscode.OpenDialogOptions,
): Promise<vscode.Uri | undefined> {
  const defaultUri = vscode.Uri.joinPath(draft.uri, "..");
  return (await vscode.window.showOpenDialog({ ...options, defaultUri }))?.[0];
}

/** Our diagnostics in a document, less the hints. */
export function findingsIn(document: vscode.TextDocument): vscode.Diagnostic[] {
  return vscode.languages
    .getDiagnostics(document.uri)
    .filter(({ source, severity }) => source === "hypref" && severity !== vscode.DiagnosticSeverity.Hint);
}

/** Gives a webview one of our pages. It can load nothing but the extension's files, and data. */
export function loadPage(
  webview: vscode.Webview,
  root: vscode.Uri,
  { script, styles, body = "" }: { script: string; styles: string[]; body?: string },
): void {
  const file = (name: string): string => String(webview.asWebviewUri(vscode.Uri.joinPath(root, name)));
  const policy = `default-src 'none'; img-src data:; media-src data:; script-src ${webview.cspSource}; style-src ${webview.cspSource}`;
  webview.options = { enableScripts: true, localResourceRoots: [root] };
  webview.html = `<!doctype html>
    <html lang="en">
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    ${styles.map((name) => `<link rel="stylesheet" href="${file(name)}">`).join("")}
    <body>${body}<script src="${file(script)}"></script></body>`;
}
