/** Outlines the text of open annotations, in a draft and in its source. A squiggle alone is like any finding's. */

import * as vscode from "vscode";

import { annotationsRequest, rangeOf } from "../protocol";
import type { Drafts } from "./drafts";
import { findingsIn } from "../view/workbench";

const PAUSE_MILLISECONDS = 250;

export function outlineAnnotations(drafts: Drafts): vscode.Disposable {
  const [inDraft, inSource] = [outline("solid"), outline("dashed")];
  const drawDrafts = (): void => {
    for (const editor of vscode.window.visibleTextEditors) {
      const ranges = findingsIn(editor.document)
        .filter(({ code }) => code === "annotation")
        .map(({ range }) => range);
      editor.setDecorations(inDraft, ranges);
    }
  };
  let timer: NodeJS.Timeout | undefined;
  const drawSourceSoon = (): void => {
    clearTimeout(timer);
    timer = setTimeout(() => void drawSource(drafts, inSource).catch(() => undefined), PAUSE_MILLISECONDS);
  };
  return vscode.Disposable.from(
    inDraft,
    inSource,
    { dispose: () => clearTimeout(timer) },
    vscode.languages.onDidChangeDiagnostics(drawDrafts),
    vscode.window.onDidChangeVisibleTextEditors(drawDrafts),
    vscode.window.onDidChangeVisibleTextEditors(drawSourceSoon),
    drafts.onDidChange(drawSourceSoon),
    drafts.connection.onReviewChanged(drawSourceSoon),
  );
}

function outline(style: string): vscode.TextEditorDecorationType {
  return vscode.window.createTextEditorDecorationType({
    border: `1px ${style}`,
    borderColor: new vscode.ThemeColor("charts.purple"),
    borderRadius: "3px",
    rangeBehavior: vscode.DecorationRangeBehavior.ClosedClosed,
  });
}

/** Draws the current draft's marks in its source. They are no diagnostics, since drafts can share a source. */
async function drawSource(drafts: Drafts, type: vscode.TextEditorDecorationType): Promise<void> {
  const uri = drafts.current && String(drafts.current.uri);
  const client = drafts.connection.running;
  const known = uri ? await client?.sendRequest(annotationsRequest, { uri, inSource: true }) : undefined;
  for (const editor of vscode.window.visibleTextEditors) {
    const marks = (known?.annotations ?? []).flatMap(({ source, state, category, severity, rater }) => {
      const said = `${category}, ${severity}${rater ? ` by ${rater}` : ""}`;
      const isHere = source && String(vscode.Uri.parse(source.uri)) === String(editor.document.uri);
      return isHere && state === "open"
        ? [{ range: rangeOf(source.range), hoverMessage: new vscode.MarkdownString().appendText(said) }]
        : [];
    });
    editor.setDecorations(type, marks);
  }
}
