/** The review view. The server makes the rows; only those that are unfolded are asked for. */

import path from "node:path";

import * as vscode from "vscode";

import { type Listing, rangeOf, reviewRequest, type TreeRow, type AnnotationRef } from "../protocol";
import { withoutIcons } from "../view/plainText";
import type { Drafts } from "./drafts";
import { TextView } from "./draftView";
import { ListingCache } from "./listings";
import { type Icon, themeIcon } from "../view/workbench";

const FIRST_ROWS = 20;

const ICONS: Record<string, Icon> = {
  scores: ["dashboard"],
  changes: ["history"],
  "segment-changed": ["edit", "charts.blue"],
  "segment-new": ["diff-added", "charts.green"],
  "segment-removed": ["diff-removed", "charts.red"],
  costliest: ["flame"],
  findings: ["search"],
  baseline: ["git-compare"],
  "no-baseline": ["git-compare"],
  peers: ["organization"],
  "no-peers": ["organization"],
  annotations: ["comment"],
  suggestions: ["lightbulb"],
  suggestion: ["circle-large-outline", "charts.purple"],
  line: ["circle-large-outline", "disabledForeground"],
  reviewed: ["pass", "charts.green"],
  changed: ["diff-modified", "charts.yellow"],
  error: ["error", "problemsErrorIcon.foreground"],
  warning: ["warning", "problemsWarningIcon.foreground"],
  information: ["info", "problemsInfoIcon.foreground"],
  hint: ["ellipsis", "disabledForeground"],
  lost: ["arrow-down", "charts.red"],
  won: ["arrow-up", "charts.green"],
  speakers: ["person"],
  confusions: ["arrow-swap"],
  forms: ["case-sensitive"],
  why: ["question"],
  claim: ["question", "problemsWarningIcon.foreground"],
  scorecard: ["checklist"],
  "scorecard-pass": ["pass-filled", "charts.green"],
  "scorecard-fail": ["error", "charts.red"],
  "annotation-critical": ["flame", "charts.red"],
  "annotation-changed": ["diff-modified", "charts.yellow"],
  "annotation-major": ["circle-filled", "charts.red"],
  "annotation-minor": ["circle-filled", "charts.yellow"],
  "annotation-neutral": ["circle-outline"],
  "annotation-fixed": ["check", "charts.green"],
  "annotation-orphaned": ["debug-disconnect", "disabledForeground"],
  more: ["ellipsis"],
};
/** What a click on a row of each kind does. */
const COMMANDS: Record<string, string> = {
  "no-baseline": "hypref.chooseBaseline",
  "no-peers": "hypref.takePeers",
  claim: "hypref.claim",
  "others-on": "hypref.toggleOtherRaters",
  "others-off": "hypref.toggleOtherRaters",
  "likely-on": "hypref.unmarkLikelyErrors",
  "likely-off": "hypref.markLikelyErrors",
};
const SWITCHES: Record<string, vscode.TreeItemCheckboxState> = {
  "others-on": vscode.TreeItemCheckboxState.Checked,
  "others-off": vscode.TreeItemCheckboxState.Unchecked,
  "likely-on": vscode.TreeItemCheckboxState.Checked,
  "likely-off": vscode.TreeItemCheckboxState.Unchecked,
};
const STATES = {
  none: vscode.TreeItemCollapsibleState.None,
  collapsed: vscode.TreeItemCollapsibleState.Collapsed,
  expanded: vscode.TreeItemCollapsibleState.Expanded,
};

/** A row in the view. For an annotation or a dismissal, `id` is the one that the server's commands take. */
interface Node extends AnnotationRef {
  parent: string[];
  row: TreeRow;
}

export class ReviewTree implements vscode.TreeDataProvider<Node>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;

  private readonly view = vscode.window.createTreeView("hypref.review", { treeDataProvider: this });
  private readonly limits = new Map<string, number>();
  private readonly listeners: { dispose(): unknown }[];
  private readonly listings = new ListingCache(
    (node) => this.fetch(node),
    () => this.changed.fire(),
  );

  constructor(private readonly drafts: Drafts) {
    this.listeners = [
      this.changed,
      this.view,
      this.listings,
      this.view.onDidChangeVisibility(() => this.invalidate()),
      drafts.onDidChange(() => {
        this.limits.clear();
        this.refresh();
      }),
      drafts.connection.onDidChangePhase(() => this.refresh()),
      drafts.connection.onReviewChanged(() => this.invalidate()),
      this.view.onDidChangeCheckboxState(({ items }) => items.forEach(([node]) => void this.open(node))),
      vscode.commands.registerCommand("hypref.openRow", (node: Node) => this.open(node)),
    ];
  }

  async getChildren(node?: Node): Promise<Node[]> {
    const draft = this.drafts.current;
    if (!draft) {
      return [];
    }
    const [uri, parent] = [String(draft.uri), node ? [...node.parent, node.row.key] : []];
    const listing = await this.listings.get(parent);
    const more = listing?.more ? [moreRow(listing.more)] : [];
    // VS Code refuses a row whose id it has seen.
    const rows = new Map([...(listing?.rows ?? []), ...more].map((row) => [row.key, row]));
    return [...rows.values()].map((row) => ({ uri, id: row.key, parent, row }));
  }

  getTreeItem(node: Node): vscode.TreeItem {
    const { row } = node;
    const item = new vscode.TreeItem(withoutIcons(row.label), STATES[row.children]);
    const icon = ICONS[row.kind];
    item.id = JSON.stringify([...node.parent, row.key]);
    item.description = withoutIcons(row.description);
    item.tooltip = withoutIcons(row.tooltip);
    item.contextValue = row.kind;
    item.iconPath = icon && themeIcon(icon);
    item.checkboxState = SWITCHES[row.kind];
    if (row.range || row.kind === "more" || row.kind in COMMANDS) {
      item.command = { title: "Open", command: "hypref.openRow", arguments: [node] };
    }
    return item;
  }

  dispose(): void {
    vscode.Disposable.from(...this.listeners).dispose();
  }

  private limit(node: string[]): number {
    return this.limits.get(JSON.stringify(node)) ?? FIRST_ROWS;
  }

  private async open({ parent, row }: Node): Promise<void> {
    const command = COMMANDS[row.kind];
    if (row.range && this.drafts.current) {
      await this.drafts.show(rangeOf(row.range));
      if (this.drafts.view instanceof TextView) {
        await vscode.commands.executeCommand("hypref.introduceLine");
      }
    } else if (row.kind === "more") {
      this.limits.set(JSON.stringify(parent), this.limit(parent) * 5);
      this.refresh();
    } else if (command) {
      await vscode.commands.executeCommand(command);
      this.refresh(); // a box shows the click even if the command has failed
    }
  }

  private async fetch(node: string[]): Promise<Listing | null> {
    const [draft, client] = [this.drafts.current, this.drafts.connection.running];
    return draft && client
      ? client.sendRequest(reviewRequest, { uri: String(draft.uri), node, limit: this.limit(node) })
      : null;
  }

  private invalidate(): void {
    if (this.view.visible) {
      this.listings.invalidate();
    }
  }

  private refresh(): void {
    this.view.description = this.drafts.current && path.basename(this.drafts.current.fileName);
    this.listings.reset();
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
