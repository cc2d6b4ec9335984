import * as vscode from "vscode";

interface Manifest {
  contributes: { tomlValidation: { url: string }[] };
}

/**
 * TOML extensions read our `tomlValidation` as they start, and take only absolute addresses. Where the
 * extension is installed cannot be known in package.json, so it is filled in here.
 */
export function locateSchema({ extension, extensionUri }: vscode.ExtensionContext): void {
  for (const rule of (extension.packageJSON as Manifest).contributes.tomlValidation) {
    rule.url = String(vscode.Uri.joinPath(extensionUri, rule.url));
  }
}
