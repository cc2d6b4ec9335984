/** Adding, changing and deleting annotations. */

import * as vscode from "vscode";

import {
  type Annotation,
  type Annotations,
  annotationsRequest,
  type Category,
  rangeOf,
  type Which,
} from "../protocol";
import { reasonOf, withoutLinks } from "../view/plainText";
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
    const known = await fetchAnnotations(drafts, uri, selection);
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
  if (editor.selection.isEqual(given)) {
    editor.selection = new vscode.Selection(given.active, given.active); // so that a key cannot wipe the text
  }
  const range = { start: verdict.range.start, end: verdict.range.end };
  await store(drafts, { ...verdict, uri, range, version }, document);
}

/** The questions stay open while the user looks elsewhere, and a refusal must not lose their comment. */
async function store(
  drafts: Drafts,
  annotation: { uri: string; range: object; version: number; comment?: string },
  document: vscode.TextDocument,
): Promise<void> {
  try {
    await drafts.execute("hypref.annotate", annotation);
  } catch (error) {
    const { comment, version } = annotation;
    const kept = comment ? ` Your comment was ${quoted(comment)}.` : "";
    const offers = [
      ...(document.version === version ? ["Try Again"] : []),
      ...(comment ? ["Copy Comment"] : []),
    ];
    const chosen = await vscode.window.showErrorMessage(
      withoutLinks(`hypref: ${reasonOf(error)}${kept}`),
      ...offers,
    );
    if (chosen === "Try Again") {
      await store(drafts, annotation, document);
    } else if (chosen) {
      await vscode.env.clipboard.writeText(comment ?? "");
    }
  }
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
    comment: async () => ({ comment: await questions.comment(annotation.comment) }),
    severity: async () => ({ severity: await questions.severity() }),
    category: () => askCategory(questions, annotation, known.categories),
  };
  const changes = (["comment", "severity", "category"] as const).map((key) => ({
    label: `Change the ${key}`,
    description: annotation[key] && quoted(annotation[key]),
    key,
  }));
  questions.retitle(`Annotation${annotation.text ? ` on ${quoted(annotation.text)}` : ""}`);
  const chosen = await questions.choose("", [...changes, { label: "Delete", key: undefined }]);
  const change = chosen?.key && (await asking[chosen.key]());
  if (change && !Object.values(change).includes(undefined)) {
    void drafts.run("hypref.amendAnnotation", { uri, id: annotation.id, ...change });
  } else if (chosen && !chosen.key) {
    void removeAnnotation(drafts, { uri, id: annotation.id });
  }
}

/** A severity that came with the old category was never chosen, and says nothing of the new one. */
async function askCategory(
  questions: Questions,
  annotation: Annotation,
  categories: Category[],
): Promise<{ category?: string; severity?: string } | undefined> {
  const category = await questions.category(categories);
  const old = categories.find(({ name }) => name === annotation.category);
  const chosen = old?.severity || annotation.category === "No-error" ? undefined : annotation.severity;
  return (
    category && {
      category: category.name,
      severity: category.severity ?? chosen ?? (await questions.severity()),
    }
  );
}

/** Undefined if the file, or this range of it, cannot be annotated. The user has then been told why. */
async function fetchAnnotations(
  drafts: Drafts,
  uri: string,
  range?: vscode.Range,
): Promise<Annotations | undefined> {
  const where = range && { position: range.start, range: { start: range.start, end: range.end } };
  const known = await drafts.connection.running?.sendRequest(annotationsRequest, { uri, ...where });
  const refusal = known ? known.refusal : "This file cannot be annotated until it is scored. See Problems.";
  if (refusal) {
    void vscode.window.showErrorMessage(`hypref: ${withoutLinks(refusal)}`);
  }
  return known && !refusal ? known : undefined;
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
