/** Adding, changing, deleting and outlining annotations. */

import * as vscode from "vscode";

import {
  type Annotation,
  type Annotations,
  annotationsRequest,
  rangeOf,
  type AnnotationRef,
} from "../protocol";
import { notice, reasonOf } from "../view/plainText";
import type { Drafts } from "./drafts";
import { AnnotationPrompt, quoted } from "./prompt";

const WORD = /[\p{L}\p{M}\p{N}]+/u;
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
const [OMISSION, UNSPECIFIED] = ["Accuracy/Omission", "Unspecified"];
// With nothing selected, these are about a place or the whole line. All others are about the cursor's word.
const ABOUT_PLACE = /omission|^(reference|source) error$/i;
const ABOUT_LINE = /^non-translation$/i;
const ABOUT_SOURCE = /omission|^source error$/i;

interface NewAnnotation {
  range: vscode.Range;
  category: string;
  severity: string;
  comment?: string;
}

/** Annotates the selection, in the draft or its source. With just a cursor in an annotation, edits that one. */
export async function annotateSelection(drafts: Drafts): Promise<void> {
  const [draft, editor] = [drafts.current, drafts.sourceEditor ?? drafts.editor];
  if (!draft || !editor) {
    return;
  }
  const { document, selection: given } = editor;
  const [uri, version, inSource] = [String(draft.uri), document.version, document !== draft];
  const selection = inSource && given.isEmpty ? wordAt(document, given.start) : trimmed(document, given);
  const title = `Annotate ${describe(document, rangeFor(document, selection, ""))}`;
  const annotation = await AnnotationPrompt.ask(title, async (prompt) => {
    const known = await fetchAnnotations(drafts, uri, selection, inSource);
    if (!known || !(await askOwnership(drafts, prompt, uri, known.unclaimed))) {
      return undefined;
    }
    const under = given.isEmpty ? underCursor(known.annotations, document, given.start, inSource) : undefined;
    if (under && (await edit(drafts, prompt, uri, under, known, true)) !== "another") {
      return undefined;
    }
    prompt.retitle(known.inSource ? `${title} in the source` : title);
    return (known.mode === "esa" ? askEsaMark : askAnnotation)(prompt, known, document, selection);
  });
  if (!annotation) {
    return;
  }
  if (editor.selection.isEqual(given)) {
    editor.selection = new vscode.Selection(given.active, given.active); // so that a key cannot wipe the text
  }
  const range = { start: annotation.range.start, end: annotation.range.end };
  await store(drafts, { ...annotation, uri, range, version, inSource }, document);
}

/** Saves an annotation. The text may have changed meanwhile, and a refusal must not lose the comment. */
async function store(
  drafts: Drafts,
  annotation: { uri: string; range: object; version: number; inSource: boolean; comment?: string },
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

/** Asks whose the annotations without a rater are, if there are any. Returns whether that is settled. */
export async function askOwnership(
  drafts: Drafts,
  prompt: AnnotationPrompt,
  uri: string,
  unclaimed: number,
): Promise<boolean> {
  if (!unclaimed) {
    return true;
  }
  const mine = await prompt.ownership(unclaimed);
  return mine !== undefined && drafts.run("hypref.claimAnnotations", { uri, mine });
}

async function askEsaMark(
  prompt: AnnotationPrompt,
  known: Annotations,
  document: vscode.TextDocument,
  selection: vscode.Range,
): Promise<NewAnnotation | undefined> {
  const mark = await prompt.esaMark(selection.isEmpty);
  const category = mark?.missing || known.inSource ? OMISSION : UNSPECIFIED;
  return mark && { range: rangeFor(document, selection, category), category, severity: mark.severity };
}

async function askAnnotation(
  prompt: AnnotationPrompt,
  known: Annotations,
  document: vscode.TextDocument,
  selection: vscode.Range,
): Promise<NewAnnotation | undefined> {
  const likely = known.categories.filter(({ name }) => known.inSource && ABOUT_SOURCE.test(name));
  const category = await prompt.category([...new Set([...likely, ...known.categories])]);
  if (!category) {
    return undefined;
  }
  const range = rangeFor(document, selection, category.name);
  prompt.retitle(`${category.name}: ${describe(document, range)}`);
  const severity = category.severity ?? (await prompt.severity(known.mode));
  const comment = severity && (await prompt.comment());
  return severity && comment !== undefined
    ? { range, category: category.name, severity, comment }
    : undefined;
}

/** Changes or deletes an annotation, unless the user `mayAdd` another in its place and wants to. */
async function edit(
  drafts: Drafts,
  prompt: AnnotationPrompt,
  uri: string,
  annotation: Annotation,
  known: Annotations,
  mayAdd = false,
): Promise<"another" | undefined> {
  const asking = {
    comment: async () => ({ comment: await prompt.comment(annotation.comment) }),
    severity: async () => ({ severity: await prompt.severity(known.mode) }),
    category: () => askCategory(prompt, annotation, known),
  };
  const keys =
    known.mode === "esa" ? (["severity"] as const) : (["comment", "severity", "category"] as const);
  const changes = keys.map((key) => ({
    label: `Change the ${key}`,
    description: annotation[key] && quoted(annotation[key]),
    key,
  }));
  const marked = annotation.source?.text ?? annotation.text;
  prompt.retitle(marked ? `Annotation on ${quoted(marked)}` : annotation.category);
  const another = { label: "Add another annotation here", key: undefined };
  const chosen = await prompt.choose("", [
    ...changes,
    { label: "Delete", key: undefined },
    ...(mayAdd ? [another] : []),
  ]);
  if (chosen === another) {
    return "another";
  }
  const change = chosen?.key && (await asking[chosen.key]());
  if (change && !Object.values(change).includes(undefined)) {
    void drafts.run("hypref.amendAnnotation", { uri, id: annotation.id, ...change });
  } else if (chosen && !chosen.key) {
    void removeAnnotation(drafts, { uri, id: annotation.id });
  }
  return undefined;
}

/** Asks for a new category, and for a severity too if the old one came with the old category. */
async function askCategory(
  prompt: AnnotationPrompt,
  annotation: Annotation,
  { categories, mode }: Annotations,
): Promise<{ category?: string; severity?: string } | undefined> {
  const category = await prompt.category(categories);
  const old = categories.find(({ name }) => name === annotation.category);
  const chosen = old?.severity || annotation.category === "No-error" ? undefined : annotation.severity;
  return (
    category && {
      category: category.name,
      severity: category.severity ?? chosen ?? (await prompt.severity(mode)),
    }
  );
}

/** A file's annotations; undefined if it, or this range, cannot be annotated, which the user is then told. */
export async function fetchAnnotations(
  drafts: Drafts,
  uri: string,
  range?: vscode.Range,
  inSource = false,
): Promise<Annotations | undefined> {
  const where = range && { position: range.start, range: { start: range.start, end: range.end } };
  const known = await drafts.connection.running?.sendRequest(annotationsRequest, { uri, inSource, ...where });
  const refusal = known ? known.refusal : "This file cannot be annotated until it is scored. See Problems.";
  if (refusal) {
    void vscode.window.showErrorMessage(notice(refusal));
  }
  return known && !refusal ? known : undefined;
}

/** The user's own open annotation at a position. An omission comes first: it can be hit nowhere else. */
function underCursor(
  annotations: Annotation[],
  document: vscode.TextDocument,
  position: vscode.Position,
  inSource: boolean,
): Annotation | undefined {
  const holds = ({ range, source }: Annotation): boolean => {
    const isSourceHere = source && String(vscode.Uri.parse(source.uri)) === String(document.uri);
    const ranges = [inSource ? null : range, isSourceHere ? source.range : null];
    return ranges.some((each) => each && rangeOf(each).contains(position));
  };
  const found = annotations.filter(
    (each) =>
      each.state === "open" && !each.byOther && (each.text || each.category !== "No-error") && holds(each),
  );
  return found.find(({ text }) => !text) ?? found[0];
}

function rangeFor(document: vscode.TextDocument, selection: vscode.Range, category: string): vscode.Range {
  if (!selection.isEmpty || ABOUT_PLACE.test(category)) {
    return selection;
  }
  return ABOUT_LINE.test(category)
    ? document.lineAt(selection.start).range
    : wordAt(document, selection.start);
}

/** The word at a position. Without spaces a run of letters is a whole clause, so ICU's dictionary cuts it. */
function wordAt(document: vscode.TextDocument, position: vscode.Position): vscode.Range {
  const { line, character } = position;
  const { text } = document.lineAt(line);
  if (UNSPACED.test(text)) {
    const words = new Intl.Segmenter(undefined, { granularity: "word" }).segment(text);
    const word = [character, character - 1]
      .map((at) => words.containing(at))
      .find((each) => each?.isWordLike);
    if (word) {
      return new vscode.Range(line, word.index, line, word.index + word.segment.length);
    }
  }
  return document.getWordRangeAtPosition(position, WORD) ?? new vscode.Range(position, position);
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
