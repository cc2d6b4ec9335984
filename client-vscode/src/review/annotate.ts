/** Adding, changing, deleting and outlining annotations. */

import * as vscode from "vscode";

import {
  type Annotation,
  type Annotations,
  annotationsRequest,
  type Category,
  rangeOf,
  type AnnotationRef,
} from "../protocol";
import { notice, reasonOf } from "../view/plainText";
import type { Drafts } from "./drafts";
import { AnnotationPrompt, quoted } from "./prompt";

const WORD = /[\p{L}\p{M}\p{N}]+/u;
// With nothing selected, these are about a place or the whole line. All others are about the cursor's word.
const ABOUT_PLACE = ["Accuracy/Omission", "Reference error", "Source error"];
const ABOUT_LINE = ["Non-translation"];

interface NewAnnotation {
  range: vscode.Range;
  category: string;
  severity: string;
  comment?: string;
}

/** Annotates the selection. With nothing selected and the cursor in an annotation, edits that one. */
export async function annotateSelection(drafts: Drafts): Promise<void> {
  const editor = drafts.editor;
  if (!editor) {
    return;
  }
  const { document, selection: given } = editor;
  const [uri, version, selection] = [String(document.uri), document.version, trimmed(document, given)];
  const title = `Annotate ${describe(document, rangeFor(document, selection, ""))}`;
  const annotation = await AnnotationPrompt.ask(title, async (prompt) => {
    const known = await fetchAnnotations(drafts, uri, selection);
    const under = known?.annotations.find((annotation) => holdsCursor(annotation, selection));
    if (known && under) {
      await edit(drafts, prompt, uri, under, known);
      return undefined;
    }
    return known && askAnnotation(prompt, known, document, selection);
  });
  if (!annotation) {
    return;
  }
  if (editor.selection.isEqual(given)) {
    editor.selection = new vscode.Selection(given.active, given.active); // so that a key cannot wipe the text
  }
  const range = { start: annotation.range.start, end: annotation.range.end };
  await store(drafts, { ...annotation, uri, range, version }, document);
}

/** Saves an annotation. The text may have changed meanwhile, and a refusal must not lose the comment. */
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
    const chosen = await vscode.window.showErrorMessage(notice(reasonOf(error) + kept), ...offers);
    if (chosen === "Try Again") {
      await store(drafts, annotation, document);
    } else if (chosen) {
      await vscode.env.clipboard.writeText(comment ?? "");
    }
  }
}

export function editAnnotation(drafts: Drafts, { uri, id }: AnnotationRef): Promise<void> {
  return AnnotationPrompt.ask("Annotation", async (prompt) => {
    const known = await fetchAnnotations(drafts, uri);
    const annotation = known?.annotations.find((each) => each.id === id);
    if (known && annotation) {
      await edit(drafts, prompt, uri, annotation, known);
    }
  });
}

export async function removeAnnotation(
  drafts: Drafts,
  { uri, id }: AnnotationRef,
  said = "Annotation deleted.",
): Promise<void> {
  if (await drafts.run("hypref.deleteAnnotation", { uri, id })) {
    void vscode.window
      .showInformationMessage(said, "Undo")
      .then((undo) => undo && drafts.run("hypref.restoreAnnotation", { uri, id }));
  }
}

async function askAnnotation(
  prompt: AnnotationPrompt,
  known: Annotations,
  document: vscode.TextDocument,
  selection: vscode.Range,
): Promise<NewAnnotation | undefined> {
  const category = await prompt.category(known.categories);
  if (!category) {
    return undefined;
  }
  const range = rangeFor(document, selection, category.name);
  prompt.retitle(`${category.name}: ${describe(document, range)}`);
  const severity = category.severity ?? (await prompt.severity());
  const comment = severity && (await prompt.comment());
  return severity && comment !== undefined
    ? { range, category: category.name, severity, comment }
    : undefined;
}

async function edit(
  drafts: Drafts,
  prompt: AnnotationPrompt,
  uri: string,
  annotation: Annotation,
  known: Annotations,
): Promise<void> {
  const asking = {
    comment: async () => ({ comment: await prompt.comment(annotation.comment) }),
    severity: async () => ({ severity: await prompt.severity() }),
    category: () => askCategory(prompt, annotation, known.categories),
  };
  const changes = (["comment", "severity", "category"] as const).map((key) => ({
    label: `Change the ${key}`,
    description: annotation[key] && quoted(annotation[key]),
    key,
  }));
  prompt.retitle(`Annotation${annotation.text ? ` on ${quoted(annotation.text)}` : ""}`);
  const chosen = await prompt.choose("", [...changes, { label: "Delete", key: undefined }]);
  const change = chosen?.key && (await asking[chosen.key]());
  if (change && !Object.values(change).includes(undefined)) {
    void drafts.run("hypref.amendAnnotation", { uri, id: annotation.id, ...change });
  } else if (chosen && !chosen.key) {
    void removeAnnotation(drafts, { uri, id: annotation.id });
  }
}

/** Asks for a new category, and for a severity too if the old one came with the old category. */
async function askCategory(
  prompt: AnnotationPrompt,
  annotation: Annotation,
  categories: Category[],
): Promise<{ category?: string; severity?: string } | undefined> {
  const category = await prompt.category(categories);
  const old = categories.find(({ name }) => name === annotation.category);
  const chosen = old?.severity || annotation.category === "No-error" ? undefined : annotation.severity;
  return (
    category && {
      category: category.name,
      severity: category.severity ?? chosen ?? (await prompt.severity()),
    }
  );
}

/** A file's annotations; undefined if it, or this range, cannot be annotated, which the user is then told. */
async function fetchAnnotations(
  drafts: Drafts,
  uri: string,
  range?: vscode.Range,
): Promise<Annotations | undefined> {
  const where = range && { position: range.start, range: { start: range.start, end: range.end } };
  const known = await drafts.connection.running?.sendRequest(annotationsRequest, { uri, ...where });
  const refusal = known ? known.refusal : "This file cannot be annotated until it is scored. See Problems.";
  if (refusal) {
    void vscode.window.showErrorMessage(notice(refusal));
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

/** A range without the spaces that selecting by words takes in, unless it holds nothing else. */
function trimmed(document: vscode.TextDocument, range: vscode.Range): vscode.Range {
  const text = document.getText(range);
  const start = document.offsetAt(range.start) + text.length - text.trimStart().length;
  return text.trim()
    ? new vscode.Range(document.positionAt(start), document.positionAt(start + text.trim().length))
    : range;
}

/** Outlines the text of open annotations. Their squiggle alone looks like that of any other finding. */
export function outlineAnnotations(): vscode.Disposable {
  const outline = vscode.window.createTextEditorDecorationType({
    border: "1px solid",
    borderColor: new vscode.ThemeColor("charts.purple"),
    borderRadius: "3px",
    rangeBehavior: vscode.DecorationRangeBehavior.ClosedClosed,
  });
  const draw = (): void => {
    for (const editor of vscode.window.visibleTextEditors) {
      const ranges = vscode.languages
        .getDiagnostics(editor.document.uri)
        .filter(({ source, code }) => source === "hypref" && code === "annotation")
        .filter(({ severity }) => severity !== vscode.DiagnosticSeverity.Hint)
        .map(({ range }) => range);
      editor.setDecorations(outline, ranges);
    }
  };
  return vscode.Disposable.from(
    outline,
    vscode.languages.onDidChangeDiagnostics(draw),
    vscode.window.onDidChangeVisibleTextEditors(draw),
  );
}
