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
import type { Excerpt, Marking } from "./draftView";
import { AnnotationPrompt, quoted } from "./prompt";
import { showError } from "../view/workbench";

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
  const [draft, given] = [drafts.current, await (drafts.sourceView ?? drafts.view)?.marking()];
  if (!draft || !given) {
    return;
  }
  const { document, version, selected } = given;
  const [uri, inSource, isCursor] = [String(draft.uri), document !== draft, selected.range.isEmpty];
  const marking = inSource && isCursor ? { ...given, selected: given.word } : given;
  const title = `Annotate ${describe(excerptFor(marking, ""))}`;
  const annotation = await AnnotationPrompt.ask(title, async (prompt) => {
    const known = await fetchAnnotations(drafts, uri, marking.selected.range, inSource);
    if (!known || !(await askOwnership(drafts, prompt, uri, known.unclaimed))) {
      return undefined;
    }
    const under = isCursor && underCursor(known.annotations, document, selected.range.start, inSource);
    if (under && (await edit(drafts, prompt, uri, under, known, true)) !== "another") {
      return undefined;
    }
    prompt.retitle(known.inSource ? `${title} in the source` : title);
    return (known.mode === "esa" ? askEsaMark : askAnnotation)(prompt, known, marking);
  });
  if (!annotation) {
    return;
  }
  marking.deselect();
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
  marking: Marking,
): Promise<NewAnnotation | undefined> {
  const mark = await prompt.esaMark(marking.selected.range.isEmpty);
  const category = mark?.missing || known.inSource ? OMISSION : UNSPECIFIED;
  return mark && { range: excerptFor(marking, category).range, category, severity: mark.severity };
}

async function askAnnotation(
  prompt: AnnotationPrompt,
  known: Annotations,
  marking: Marking,
): Promise<NewAnnotation | undefined> {
  const likely = known.categories.filter(({ name }) => known.inSource && ABOUT_SOURCE.test(name));
  const category = await prompt.category([...new Set([...likely, ...known.categories])]);
  if (!category) {
    return undefined;
  }
  const excerpt = excerptFor(marking, category.name);
  prompt.retitle(`${category.name}: ${describe(excerpt)}`);
  const severity = category.severity ?? (await prompt.severity(known.mode));
  const comment = severity && (await prompt.comment());
  return severity && comment !== undefined
    ? { range: excerpt.range, category: category.name, severity, comment }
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
    showError(refusal);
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

function excerptFor({ selected, whole, word }: Marking, category: string): Excerpt {
  if (!selected.range.isEmpty || ABOUT_PLACE.test(category)) {
    return selected;
  }
  return ABOUT_LINE.test(category) ? whole : word;
}

function describe({ range, text }: Excerpt): string {
  return range.isEmpty ? `line ${range.start.line + 1}` : quoted(text);
}
