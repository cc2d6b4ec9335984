/** Adding, changing and deleting annotations. */

import * as vscode from "vscode";

import { type Annotation, type Annotations, annotationsRequest, rangeOf, type Which } from "../protocol";
import { withoutLinks } from "../view/plainText";
import type { Drafts } from "./drafts";
import { Questions, quoted } from "./questions";

const WORD = /[\p{L}\p{M}\p{N}]+/u;
// With nothing selected, these are about a place or the whole line. All others are about the cursor's word.
const ABOUT_PLACE = ["Accuracy/Omission", "Reference error", "Source error"];
const ABOUT_LINE = ["Non-translation"];

interface Verdict {
  range: vscode.Range;
  category: string;
  severity: string;
  comment?: string;
}

/** With nothing selected and the cursor in an annotation, that one is edited instead. */
export async function annotateSelection(drafts: Drafts): Promise<void> {
  const editor = drafts.editor;
  if (!editor) {
    return;
  }
  const { document, selection: given } = editor;
  const [uri, version, selection] = [String(document.uri), document.version, trimmed(document, given)];
  const title = `Annotate ${describe(document, rangeFor(document, selection, ""))}`;
  const verdict = await Questions.ask(title, async (questions) => {
    const known = await fetchAnnotations(drafts, uri, selection.start);
    const under = known?.annotations.find((annotation) => holdsCursor(annotation, selection));
    if (known && under) {
      await edit(drafts, questions, uri, under, known);
      return undefined;
    }
    return known && askVerdict(questions, known, document, selection);
  });
  if (!verdict) {
    return;
  }
  // The questions stay open while the user looks elsewhere, and the range may no longer hold its text.
  if (document.version !== version) {
    const kept = verdict.comment ? ` Your comment was ${quoted(verdict.comment)}.` : "";
    const message = `hypref: The draft has changed meanwhile, so please annotate again.${withoutLinks(kept)}`;
    if (await vscode.window.showWarningMessage(message, ...(kept ? ["Copy Comment"] : []))) {
      await vscode.env.clipboard.writeText(verdict.comment ?? "");
    }
    return;
  }
  editor.selection = new vscode.Selection(given.active, given.active); // so that a key cannot wipe the text
  await store(drafts, document, verdict);
}

/** Returns whether the cursor's line now counts as reviewed. One with an error marked does already. */
export async function markReviewed(drafts: Drafts): Promise<boolean> {
  const editor = drafts.editor;
  const line = editor?.selection.active.line ?? 0;
  const known =
    editor && (await fetchAnnotations(drafts, String(editor.document.uri), editor.selection.active));
  if (!editor || !known) {
    return false;
  }
  const fine = { range: new vscode.Range(line, 0, line, 0), category: "No-error", severity: "neutral" };
  return (
    known.annotations.some(({ category }) => category !== fine.category) ||
    store(drafts, editor.document, fine)
  );
}

export function editAnnotation(drafts: Drafts, { uri, id }: Which): Promise<void> {
  return Questions.ask("Annotation", async (questions) => {
    const known = await fetchAnnotations(drafts, uri);
    const annotation = known?.annotations.find((each) => each.id === id);
    if (known && annotation) {
      await edit(drafts, questions, uri, annotation, known);
    }
  });
}

export async function removeAnnotation(
  drafts: Drafts,
  { uri, id }: Which,
  said = "Annotation deleted.",
): Promise<void> {
  if (await drafts.run("hypref.deleteAnnotation", { uri, id })) {
    void vscode.window
      .showInformationMessage(said, "Undo")
      .then((undo) => undo && drafts.run("hypref.restoreAnnotation", { uri, id }));
  }
}

async function askVerdict(
  questions: Questions,
  known: Annotations,
  document: vscode.TextDocument,
  selection: vscode.Range,
): Promise<Verdict | undefined> {
  const category = await questions.category(known.categories);
  if (!category) {
    return undefined;
  }
  const range = rangeFor(document, selection, category.name);
  questions.retitle(`${category.name}: ${describe(document, range)}`);
  const severity = category.severity ?? (await questions.severity());
  const comment = severity && (await questions.comment());
  return severity && comment !== undefined
    ? { range, category: category.name, severity, comment }
    : undefined;
}

async function edit(
  drafts: Drafts,
  questions: Questions,
  uri: string,
  annotation: Annotation,
  known: Annotations,
): Promise<void> {
  const asking = {
    comment: () => questions.comment(annotation.comment),
    severity: () => questions.severity(),
    category: async () => (await questions.category(known.categories))?.name,
  };
  const changes = (["comment", "severity", "category"] as const).map((key) => ({
    label: `Change the ${key}`,
    description: annotation[key] && quoted(annotation[key]),
    key,
  }));
  questions.retitle(`Annotation${annotation.text ? ` on ${quoted(annotation.text)}` : ""}`);
  const chosen = await questions.choose("", [...changes, { label: "Delete", key: undefined }]);
  const value = chosen?.key && (await asking[chosen.key]());
  if (chosen?.key && value !== undefined) {
    void drafts.run("hypref.amendAnnotation", { uri, id: annotation.id, [chosen.key]: value });
  } else if (chosen && !chosen.key) {
    void removeAnnotation(drafts, { uri, id: annotation.id });
  }
}

function store(drafts: Drafts, document: vscode.TextDocument, verdict: Verdict): Promise<boolean> {
  const { start, end } = verdict.range;
  return drafts.run("hypref.annotate", { ...verdict, uri: String(document.uri), range: { start, end } });
}

async function fetchAnnotations(
  drafts: Drafts,
  uri: string,
  position?: vscode.Position,
): Promise<Annotations | undefined> {
  const known = await drafts.connection.running?.sendRequest(annotationsRequest, { uri, position });
  if (!known) {
    void vscode.window.showErrorMessage(
      "hypref: This file cannot be annotated until it is scored. See Problems.",
    );
  }
  return known ?? undefined;
}

function holdsCursor({ range, text, state }: Annotation, selection: vscode.Range): boolean {
  return (
    selection.isEmpty &&
    state === "open" &&
    text !== "" &&
    range !== null &&
    rangeOf(range).contains(selection)
  );
}

function rangeFor(document: vscode.TextDocument, selection: vscode.Range, category: string): vscode.Range {
  if (!selection.isEmpty || ABOUT_PLACE.includes(category)) {
    return selection;
  }
  const word = document.getWordRangeAtPosition(selection.start, WORD) ?? selection;
  return ABOUT_LINE.includes(category) ? document.lineAt(selection.start).range : word;
}

function describe(document: vscode.TextDocument, range: vscode.Range): string {
  return range.isEmpty ? `line ${range.start.line + 1}` : quoted(document.getText(range));
}

/** Selecting by words from the keyboard takes in a space. A selection of nothing but spaces is meant. */
function trimmed(document: vscode.TextDocument, range: vscode.Range): vscode.Range {
  const text = document.getText(range);
  const start = document.offsetAt(range.start) + text.length - text.trimStart().length;
  return text.trim()
    ? new vscode.Range(document.positionAt(start), document.positionAt(start + text.trim().length))
    : range;
}
