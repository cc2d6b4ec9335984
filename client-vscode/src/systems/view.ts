/** The Systems view. The server looks at the disk only while the view is shown, and words the rows. */

import path from "node:path";

import * as vscode from "vscode";

import {
  type SystemRow,
  type SystemsListing,
  systemsNotification,
  type TestSetRow,
  watchSystemsNotification,
} from "../protocol";
import type { Drafts } from "../review/drafts";
import { withoutIcons } from "../view/plainText";
import { compareSystems, openSystem } from "./opening";
import { type Icon, registerCommands, themeIcon } from "../view/workbench";

const MOST_UNFOLDED = 3; // test sets; more start folded

const ICONS: Record<SystemRow["state"], Icon> = {
  best: ["star-full", "charts.yellow"],
  "near-best": ["star-empty", "charts.yellow"],
  scored: ["circle-small-filled", "disabledForeground"],
  doubtful: ["warning", "problemsWarningIcon.foreground"],
  waiting: ["ellipsis", "disabledForeground"],
  unfinished: ["watch", "charts.blue"],
  broken: ["error", "problemsErrorIcon.foreground"],
};

/** A test set, or one of its systems. */
export interface SystemNode {
  set: TestSetRow;
  row?: SystemRow;
}

export class SystemsView implements vscode.TreeDataProvider<SystemNode>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;

  private readonly view = vscode.window.createTreeView("hypref.systems", {
    treeDataProvider: this,
    canSelectMany: true,
  });
  private readonly listeners: { dispose(): unknown }[];
  private listening?: { dispose(): unknown };
  private sets: TestSetRow[] = [];
  private byName = false;

  constructor(private readonly drafts: Drafts) {
    const watch = (): void => this.watch();
    const commands: Record<string, (node?: SystemNode, selected?: SystemNode[]) => unknown> = {
      "hypref.openSystem": (node) => node?.row && openSystem(drafts, node.set, node.row),
      "hypref.compareSystems": (node, selected) =>
        compareSystems(drafts, this.sets, node ? startingWith(node, selected) : this.view.selection),
      "hypref.sortSystemsByName": () => this.sort(true),
      "hypref.sortSystemsByRank": () => this.sort(false),
    };
    this.listeners = [
      this.changed,
      this.view,
      this.view.onDidChangeVisibility(watch),
      drafts.connection.onDidChangePhase(watch),
      vscode.workspace.onDidChangeWorkspaceFolders(watch),
      vscode.workspace.onDidChangeConfiguration(
        (event) => event.affectsConfiguration("hypref.systems") && watch(),
      ),
      registerCommands(commands),
    ];
    if (this.view.visible) {
      watch();
    }
  }

  getChildren(node?: SystemNode): SystemNode[] {
    if (!node) {
      return this.sets.map((set) => ({ set }));
    }
    const rows = this.byName ? [...node.set.systems].sort((a, b) => a.place - b.place) : node.set.systems;
    return rows.map((row) => ({ set: node.set, row }));
  }

  getTreeItem(node: SystemNode): vscode.TreeItem {
    const { set, row } = node;
    const { name, description, tooltip } = row ?? set;
    const item = new vscode.TreeItem(withoutIcons(name));
    item.id = JSON.stringify([set.key, row?.uri, row?.system]);
    item.description = withoutIcons(description);
    item.tooltip = withoutIcons(tooltip);
    if (row) {
      item.iconPath = themeIcon(ICONS[row.state]);
      item.contextValue = row.corpus ? "scored" : "unscored";
      item.accessibilityInformation = { label: `${name}, ${description}` };
      item.command = { title: "Open", command: "hypref.openSystem", arguments: [node] };
    } else {
      const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
      item.collapsibleState = this.sets.length > MOST_UNFOLDED ? Collapsed : Expanded;
    }
    return item;
  }

  dispose(): void {
    this.listening?.dispose();
    vscode.Disposable.from(...this.listeners).dispose();
  }

  /** Tells the server which folders to follow: none while the view is hidden. */
  private watch(): void {
    const { connection } = this.drafts;
    const [client, folders] = [connection.running, this.view.visible ? foldersToSearch() : []];
    if (this.view.visible && !folders.length) {
      this.show({ testSets: [], problems: [], busy: false });
    } else if (this.view.visible && !this.sets.length) {
      const failed = connection.phase === "failed";
      this.view.message = failed ? "The server is not running." : "Looking for systems' outputs…";
    }
    if (client && (folders.length || this.listening)) {
      this.listening?.dispose();
      this.listening = folders.length
        ? client.onNotification(systemsNotification, (listing) => this.show(listing))
        : undefined;
      void client.sendNotification(watchSystemsNotification, { folders: folders.map(String) });
    } else if (folders.length && connection.phase === "idle") {
      void connection.start();
    }
  }

  private show({ testSets, problems, busy }: SystemsListing): void {
    const [known, before] = [new Map(this.sets.map((set) => [set.key, set])), JSON.stringify(this.sets)];
    this.sets = testSets.flatMap((set) => (typeof set === "string" ? (known.get(set) ?? []) : set));
    this.view.message = problems.join("\n") || undefined;
    this.view.description = busy ? "scoring…" : undefined;
    void vscode.commands.executeCommand("setContext", "hypref.hasSystems", this.sets.length > 0);
    // While VS Code draws the rows anew, it forgets which one a click is on.
    if (JSON.stringify(this.sets) !== before) {
      this.changed.fire();
    }
  }

  private sort(byName: boolean): void {
    this.byName = byName;
    void vscode.commands.executeCommand("setContext", "hypref.systemsByName", byName);
    this.changed.fire();
  }
}

/** The row that a command was run on, and the rest of the selection if that holds it. */
function startingWith(node: SystemNode, selected: SystemNode[] = []): SystemNode[] {
  return [node, ...selected.filter((each) => each !== node)];
}

function foldersToSearch(): vscode.Uri[] {
  const roots = (vscode.workspace.workspaceFolders ?? []).filter(({ uri }) => uri.scheme === "file");
  return roots.flatMap(({ uri }) => {
    const chosen = vscode.workspace.getConfiguration("hypref", uri).get<string[]>("systems.folders", []);
    return chosen.length ? chosen.map((name) => vscode.Uri.file(path.resolve(uri.fsPath, name))) : [uri];
  });
}
