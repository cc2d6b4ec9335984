/** The interpreter that is selected in Microsoft's Python extension, which need not be installed. */

import path from "node:path";

import * as vscode from "vscode";

interface PythonApi {
  environments: {
    getActiveEnvironmentPath(resource?: vscode.Uri): { path: string };
    resolveEnvironment(environment: {
      path: string;
    }): Promise<{ executable: { uri?: vscode.Uri } } | undefined>;
    onDidChangeActiveEnvironmentPath: vscode.Event<unknown>;
  };
}

export class SelectedPython implements vscode.Disposable {
  private listener?: vscode.Disposable;

  constructor(private readonly onChange: () => void) {}

  /** The interpreter's path; none in an untrusted folder, whose settings or `.venv` would make the choice. */
  async find(): Promise<string | undefined> {
    if (!vscode.workspace.isTrusted) {
      return undefined;
    }
    const folder = vscode.workspace.workspaceFolders?.[0]?.uri;
    const extension = vscode.extensions.getExtension<PythonApi>("ms-python.python");
    if (!extension) {
      const written = vscode.workspace
        .getConfiguration("python", folder)
        .get<string>("defaultInterpreterPath");
      const python = written?.replace("${workspaceFolder}", () => folder?.fsPath ?? "");
      return python && /[\\/]/.test(python) ? path.resolve(folder?.fsPath ?? "", python) : undefined;
    }
    const { environments } = await extension.activate();
    this.listener ??= environments.onDidChangeActiveEnvironmentPath(this.onChange);
    const environment = await environments.resolveEnvironment(environments.getActiveEnvironmentPath(folder));
    return environment?.executable.uri?.fsPath;
  }

  dispose(): void {
    this.listener?.dispose();
  }
}
