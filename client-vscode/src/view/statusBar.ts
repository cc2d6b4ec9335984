/** The corpus scores, their change, and the paired reference; or an offer to choose one. */

import path from "node:path";

import * as vscode from "vscode";

import { LANGUAGE } from "../pairs/documents";
import { lacksReference } from "../commands/choosePartner";
import { activeDocument, onDidChangeActiveDocument } from "../pairs/tabs";
import type { PairTracker } from "../pairs/tracker";
import type { Changes, ScoreRow, Status } from "../protocol";
import { withoutIcons } from "./plainText";
import type { Connection } from "../server/connection";

export function showStatusBar(connection: Connection, tracker: PairTracker): vscode.Disposable {
  const scores = createItem("scores", 2);
  const reference = createItem("reference", 1);
  const changes = createItem("changes", 0.5);
  const review = createItem("review", 0);

  const update = (): void => {
    const document = activeDocument();
    const status = document && statusFor(document, tracker);
    draw(scores, status ? scoresItem(status) : connectionItem(connection, document));
    draw(reference, document && lacksReference(document, tracker) ? OFFER : status && referenceItem(status));
    draw(changes, status?.display?.changes ? changesItem(status.display.changes) : undefined);
    draw(review, status?.display?.review ? reviewItem(status.display.review) : undefined);
  };
  update();
  return vscode.Disposable.from(
    scores,
    reference,
    changes,
    review,
    tracker.onDidChange(update),
    connection.onDidChangePhase(update),
    onDidChangeActiveDocument(update),
  );
}

interface ItemContent {
  text: string;
  tooltip: string | vscode.MarkdownString;
  command: string;
  warning?: boolean;
}

const OFFER: ItemContent = {
  text: "$(question) Choose reference",
  tooltip: "hypref found no reference for this file.",
  command: "hypref.chooseReference",
};

function createItem(name: string, priority: number): vscode.StatusBarItem {
  const item = vscode.window.createStatusBarItem(name, vscode.StatusBarAlignment.Left, priority);
  item.name = `hypref ${name}`;
  return item;
}

function draw(item: vscode.StatusBarItem, content: ItemContent | undefined): void {
  if (!content) {
    item.hide();
    return;
  }
  item.text = content.text;
  item.tooltip = content.tooltip;
  item.command = content.command;
  item.backgroundColor = content.warning
    ? new vscode.ThemeColor("statusBarItem.warningBackground")
    : undefined;
  item.show();
}

/** The status to show for a document. For a reference it is that of its open hypothesis. */
function statusFor(document: vscode.TextDocument, tracker: PairTracker): Status | undefined {
  const partners = (tracker.pairing(document)?.partners ?? [])
    .filter(({ role }) => role !== "peer")
    .map(({ uri }) => vscode.Uri.parse(uri).toString());
  const visible = vscode.window.visibleTextEditors.map((editor) => editor.document.uri.toString());
  const uris = [document.uri.toString(), ...partners.filter((uri) => visible.includes(uri)), ...partners];
  return uris
    .map((uri) => tracker.status(uri))
    .find(
      (status) =>
        status?.references.length ||
        status?.notices.length ||
        status?.display?.scores.length ||
        status?.display?.changes,
    );
}

function connectionItem(
  connection: Connection,
  document: vscode.TextDocument | undefined,
): ItemContent | undefined {
  if (connection.phase === "failed") {
    const tooltip = "The server is not running. Click to try again.";
    return {
      text: "$(error) hypref",
      tooltip,
      command: "hypref.restart",
      warning: document?.languageId === LANGUAGE,
    };
  }
  if (connection.phase === "starting") {
    return { text: "$(loading~spin) hypref", tooltip: "Starting the server.", command: "hypref.showLog" };
  }
  return undefined;
}

function scoresItem(status: Status): ItemContent {
  const command = "workbench.actions.view.problems";
  if (!status.display) {
    return { text: "$(error) No scores", tooltip: status.notices.join("\n"), command, warning: true };
  }
  if (!status.display.scores.length) {
    const tooltip = [...(status.reading?.summary ?? []), ...status.notices].join("\n");
    return { text: "$(check) Checks only", tooltip, command };
  }
  const figures = status.display.scores
    .filter((row) => row.headline)
    .map((row) => (row.change ? `${row.brief} (${row.change})` : row.brief));
  const state = status.pending.length ? "$(loading~spin) " : "";
  const caution = !status.complete ? "$(warning) Partial: " : status.doubtful ? "$(warning) Doubtful: " : "";
  return {
    text: state + caution + figures.join(" · "),
    tooltip: scoresTooltip(status, status.display),
    command,
    warning: status.doubtful,
  };
}

function scoresTooltip(status: Status, display: NonNullable<Status["display"]>): vscode.MarkdownString {
  const paragraphs = [
    `**${escape(path.basename(vscode.Uri.parse(status.uri).fsPath))}**: ${status.segments} segments`,
    (status.reading?.summary ?? []).map(escape).join("  \n"),
  ];
  if (status.doubtful) {
    paragraphs.push("**These figures are doubtful:** some lines seem to stand beside the wrong reference.");
  }
  if (status.pending.length) {
    paragraphs.push(pendingRemark(status.pending, display.scores));
  }
  for (const row of display.scores) {
    const change = row.change ? ` (${row.change} since ${display.since})` : "";
    paragraphs.push(`**${row.brief}**${change}  \n${escape(row.detail)}  \n\`${row.signature}\``);
  }
  return new vscode.MarkdownString([...paragraphs, ...status.notices.map(escape)].join("\n\n"));
}

/** Says what is still pending. A model's figure is "…" until it has read every line, which can take minutes. */
function pendingRemark(pending: string[], scores: ScoreRow[]): string {
  return pending.length > scores.filter(({ brief }) => brief.endsWith("…")).length
    ? "Still scoring; these figures cover the lines that are done."
    : "A figure shown as … comes when its model has read every line. The others are final.";
}

function changesItem({ name, summary, reviewed, changes }: Changes): ItemContent {
  return {
    text: `$(history) ${reviewed}/${changes} changes since ${withoutIcons(name)}`,
    tooltip: `Since ${name}: ${summary}; ${reviewed} reviewed.\nF7 goes to the next. Click to choose another version.`,
    command: "hypref.reviewChangesSince",
  };
}

function reviewItem({ brief, detail }: { brief: string; detail: string }): ItemContent {
  return { text: `$(checklist) ${brief}`, tooltip: detail, command: "hypref.review.focus" };
}

function referenceItem(status: Status): ItemContent | undefined {
  if (status.display?.blind) {
    const tooltip = "The reference, and all that it shows about a line, is hidden. Click to show it.";
    return { text: "$(eye-closed) Blind", tooltip, command: "hypref.showReference" };
  }
  if (!status.references.length) {
    return status.display?.changes ? undefined : OFFER;
  }
  const [first, ...more] = status.display?.references ?? status.references.map((file) => path.basename(file));
  return {
    text: `$(book) ${withoutIcons(first ?? "")}${more.length ? ` +${more.length}` : ""}`,
    tooltip: `Scored against\n${status.references.join("\n")}\nClick to open it alongside.`,
    command: "hypref.openReference",
  };
}

function escape(text: string): string {
  return text.replace(/[!-/:-@[-`{-~]/g, "\\$&");
}
