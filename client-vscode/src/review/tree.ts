/** The review view. The server makes the rows; only those that are unfolded are asked for. */

import path from "node:path";

import * as vscode from "vscode";

import { rangeOf, reviewRequest, type TreeRow, type Which } from "../protocol";
import { withoutIcons } from "../view/plainText";
import type { Drafts } from "./drafts";

const REFRESH_MILLISECONDS = 250;
const FIRST_ROWS = 20;

const ICONS: Record<string, [icon: string, colour?: string]> = {
  scores: ["dashboard"],
  costliest: ["flame"],
  findings: ["search"],
  baseline: ["git-compare"],
  "no-baseline": ["git-compare"],
  annotations: ["comment"],
  line: ["circle-large-outline", "disabledForeground"],
  reviewed: ["pass", "charts.green"],
  error: ["error", "problemsErrorIcon.foreground"],
  warning: ["warning", "problemsWarningIcon.foreground"],
  information: ["info", "problemsInfoIcon.foreground"],
  lost: ["arrow-down", "charts.red"],
  won: ["arrow-up", "charts.green"],
  speakers: ["person"],
  confusions: ["arrow-swap"],
  why: ["question"],
  "annotation-major": ["circle-filled", "charts.red"],
  "annotation-minor": ["circle-filled", "charts.yellow"],
  "annotation-neutral": ["circle-outline"],
  "annotation-fixed": ["check", "charts.green"],
  "annotation-orphaned": ["debug-disconnect", "disabledForeground"],
  more: ["ellipsis"],
};
const STATES = {
  none: vscode.TreeItemCollapsibleState.None,
  collapsed: vscode.TreeItemCollapsibleState.Collapsed,
  expanded: vscode.TreeItemCollapsibleState.Expanded,
};

/** For an annotation or a dismissal, `id` is the one that the server's commands take. */
interface Node extends Which {
  parent: string[];
  row: TreeRow;
}

export class ReviewTree implements vscode.TreeDataProvider<Node>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;

  private readonly view = vscode.window.createTreeView("hypref.review", { treeDataProvider: this });
  private readonly limits = new Map<string, number>();
  private readonly listeners: { dispose(): unknown }[];
  private loading = 0;
  private timer?: NodeJS.Timeout;

  constructor(private readonly drafts: Drafts) {
    this.listeners = [
      this.changed,
      this.view,
      drafts.onDidChange(() => {
        this.limits.clear();
        this.refresh();
      }),
      drafts.connection.onDidChangePhase(() => this.refresh()),
      drafts.connection.onReviewChanged(() => this.refreshSoon()),
      vscode.commands.registerCommand("hypref.openRow", (node: Node) => this.open(node)),
    ];
  }

  async getChildren(node?: Node): Promise<Node[]> {
    const [draft, client] = [this.drafts.current, this.drafts.connection.running];
    if (!draft || !client) {
      return [];
    }
    const [uri, parent] = [String(draft.uri), node ? [...node.parent, node.row.key] : []];
    this.loading += 1;
    const listing = await client
      .sendRequest(reviewRequest, { uri, node: parent, limit: this.limit(parent) })
      .finally(() => (this.loading -= 1));
    const more = listing?.more ? [moreRow(listing.more)] : [];
    // VS Code refuses a row whose id it has seen.
    const rows = new Map([...(listing?.rows ?? []), ...more].map((row) => [row.key, row]));
    return [...rows.values()].map((row) => ({ uri, id: row.key, parent, row }));
  }

  getTreeItem(node: Node): vscode.TreeItem {
    const { row } = node;
    const item = new vscode.TreeItem(withoutIcons(row.label), STATES[row.children]);
    const [icon, colour] = ICONS[row.kind] ?? [];
    item.id = JSON.stringify([...node.parent, row.key]);
    item.description = withoutIcons(row.description);
    item.tooltip = withoutIcons(row.tooltip);
    item.contextValue = row.kind;
    item.iconPath = icon && new vscode.ThemeIcon(icon, colour ? new vscode.ThemeColor(colour) : undefined);
    if (row.range || ["more", "no-baseline"].includes(row.kind)) {
      item.command = { title: "Open", command: "hypref.openRow", arguments: [node] };
    }
    return item;
  }

  dispose(): void {
    clearTimeout(this.timer);
    vscode.Disposable.from(...this.listeners).dispose();
  }

  private limit(node: string[]): number {
    return this.limits.get(JSON.stringify(node)) ?? FIRST_ROWS;
  }

  private async open({ parent, row }: Node): Promise<void> {
    if (row.range) {
      await this.drafts.reveal(rangeOf(row.range));
      await vscode.commands.executeCommand("hypref.introduceLine");
    } else if (row.kind === "more") {
      this.limits.set(JSON.stringify(parent), this.limit(parent) * 5);
      this.refresh();
    } else {
      await vscode.commands.executeCommand("hypref.chooseBaseline");
    }
  }

  /** Not while rows are on their way: VS Code would drop them, and under a stream of changes show none. */
  private refreshSoon(): void {
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      if (this.loading) {
        this.refreshSoon();
      } else {
        this.refresh();
      }
    }, REFRESH_MILLISECONDS);
  }

  private refresh(): void {
    this.view.description = this.drafts.current && path.basename(this.drafts.current.fileName);
    this.changed.fire();
  }
}

function moreRow(count: number): TreeRow {
  const description = `${count.toLocaleString("en")} more`;
  return {
    key: "\0more",
    label: "",
    description,
    tooltip: "Show more",
    kind: "more",
    children: "none",
    range: null,
  };
}
