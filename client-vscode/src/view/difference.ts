/**
 * Draws the word difference on the cursor's line. On every line it would cover half of a translation.
 *
 * The reference's words are inlay hints. Text added by a decoration is not wrapped, and would push the
 * user's own words off the screen. A line with right-to-left text gets none: VS Code sets the parts between
 * hints from left to right, which puts a sentence in the wrong order.
 */

import * as vscode from "vscode";

import { isSent, LANGUAGE, SELECTOR } from "../pairs/documents";
import { type Change, differenceRequest, rangeOf } from "../protocol";
import type { LinePanel } from "../review/linePanel";
import type { Connection } from "../server/connection";
import { hasRightToLeft } from "../review/words";

export function showDifference(connection: Connection, panel: LinePanel): vscode.Disposable {
  // With the reference in view below, its words in the line would only make the draft hard to read.
  // In another language than ours, VS Code gives all the hints of a line just 43 characters.
  const withWords = (): boolean =>
    style() === "words" && !panel.visible && vscode.window.activeTextEditor?.document.languageId === LANGUAGE;
  const differing = highlight("diffEditor.removedTextBackground");
  const written = highlight("diffEditor.insertedTextBackground"); // since the earlier version
  const gap = vscode.window.createTextEditorDecorationType({
    borderColor: new vscode.ThemeColor("editorGutter.addedBackground"),
    borderStyle: "solid",
    borderWidth: "0 0 0 2px",
  });
  const hintsChanged = new vscode.EventEmitter<void>();
  let current: Promise<Change[]> = Promise.resolve([]);
  let drawn = "";

  const update = async (): Promise<void> => {
    const active = vscode.window.activeTextEditor;
    const own = (current =
      active && style() !== "off" ? fetchChanges(connection, active) : Promise.resolve([]));
    const changes = await own;
    if (own !== current) {
      return;
    }
    const places = changes.map((change) => rangeOf(change.range));
    const ranges = places.filter((range) => !range.isEmpty);
    const gaps = places.filter((range) => range.isEmpty && active && !takesHints(active.document, range));
    const used = changes[0]?.earlier === undefined ? differing : written;
    for (const editor of vscode.window.visibleTextEditors) {
      for (const type of [differing, written]) {
        editor.setDecorations(type, editor === active && type === used ? ranges : []);
      }
      editor.setDecorations(gap, editor === active ? gaps : []);
    }
    const drawing = JSON.stringify([changes, withWords(), active?.document.fileName]);
    if (drawing !== drawn) {
      drawn = drawing;
      hintsChanged.fire();
    }
  };
  const ifActive = (document: vscode.TextDocument): void => {
    if (isSent(document) && document === vscode.window.activeTextEditor?.document) {
      void update();
    }
  };
  // They join the server's hints, so that at the end of a line they come before its scores.
  connection.adjustHints = async (document, scores) => {
    const changes = document === vscode.window.activeTextEditor?.document ? await current : [];
    // A transcript's missing words come from the server too, and are not drawn twice.
    const isMissingWords = (hint: vscode.InlayHint): boolean => hint.kind === vscode.InlayHintKind.Parameter;
    const missing = scores.filter(isMissingWords);
    const own = changes
      .filter(({ range }) => !missing.some((hint) => rangeOf(range).contains(hint.position)))
      .filter(({ range }) => takesHints(document, rangeOf(range)))
      .flatMap((change) => hintFor(change, withWords()));
    return [...own, ...missing, ...scores.filter((hint) => !isMissingWords(hint)).map(keepInOnePiece)];
  };

  return vscode.Disposable.from(
    differing,
    written,
    gap,
    hintsChanged,
    vscode.languages.registerInlayHintsProvider(SELECTOR, {
      onDidChangeInlayHints: hintsChanged.event,
      provideInlayHints: () => [],
    }),
    vscode.window.onDidChangeActiveTextEditor(update),
    vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => ifActive(textEditor.document)),
    vscode.workspace.onDidChangeTextDocument(({ document }) => ifActive(document)),
    vscode.workspace.onDidChangeConfiguration(update),
    connection.onReviewChanged(update),
    panel.onDidToggle(update),
    connection.onDidChangePhase(update),
  );
}

function highlight(colour: string): vscode.TextEditorDecorationType {
  return vscode.window.createTextEditorDecorationType({
    backgroundColor: new vscode.ThemeColor(colour),
    borderRadius: "3px",
    rangeBehavior: vscode.DecorationRangeBehavior.ClosedClosed,
  });
}

function takesHints(document: vscode.TextDocument, range: vscode.Range): boolean {
  return !hasRightToLeft(document.lineAt(document.validatePosition(range.end)).text);
}

function style(): string | undefined {
  return vscode.workspace.getConfiguration("hypref").get<string>("difference");
}

async function fetchChanges(connection: Connection, editor: vscode.TextEditor): Promise<Change[]> {
  const client = connection.running;
  if (!client || !isSent(editor.document)) {
    return [];
  }
  const cursor = editor.selection.active;
  const params = client.code2ProtocolConverter.asTextDocumentPositionParams(editor.document, cursor);
  return (await client.sendRequest(differenceRequest, params).catch(() => null)) ?? [];
}

function hintFor(change: Change, withWords: boolean): vscode.InlayHint[] {
  const range = rangeOf(change.range);
  const words = withWords ? (change.earlier ?? change.reference ?? "") : "";
  if (!range.isEmpty && !words) {
    return [];
  }
  const [gap, other] = change.earlier === undefined ? ["+", "→"] : ["−", "←"];
  const hint = new vscode.InlayHint(range.end, `${range.isEmpty ? gap : other} ${words}`.trim());
  hint.paddingLeft = range.end.character > 0;
  hint.paddingRight = !hint.paddingLeft;
  return [hint];
}

/** Keeps a hint from wrapping at the full stop in "41.1", by a one dot leader, which looks the same. */
function keepInOnePiece(hint: vscode.InlayHint): vscode.InlayHint {
  if (typeof hint.label === "string") {
    hint.label = hint.label.replace(/\.(?=\d)/g, "\u2024");
  }
  return hint;
}
