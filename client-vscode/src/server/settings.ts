/** The editor's hypref settings, as far as they may be believed. */

import * as vscode from "vscode";

import manifest from "../../package.json";

const SERVER_SETTINGS = [
  "metrics",
  "tokenize",
  "lowercase",
  "normalize",
  "thresholds",
  "checks",
  "profile",
  "rater",
];
const RESTRICTED = manifest.capabilities.untrustedWorkspaces.restrictedConfigurations;

/** Defaults are not sent: they would override `hypref.toml`. */
export function settingsSetByUser(): Record<string, unknown> {
  const values = SERVER_SETTINGS.map((key) => [key, setByUser(key)] as const);
  return Object.fromEntries(values.filter(([, value]) => value !== undefined && value !== ""));
}

export function setByUser(key: string): unknown {
  const configuration = vscode.workspace.getConfiguration("hypref");
  const { globalValue, workspaceValue } = configuration.inspect(key) ?? {};
  // VS Code restricts a setting by its full name, which a folder can avoid: `"hypref": { "metrics": … }`.
  if (!vscode.workspace.isTrusted && RESTRICTED.includes(`hypref.${key}`)) {
    return globalValue;
  }
  return (workspaceValue ?? globalValue) === undefined ? undefined : configuration.get(key);
}
