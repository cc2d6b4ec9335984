/** What a rater is asked beside their marks: a segment's score, whose old marks are, and how they rate. */

import * as vscode from "vscode";

import type { Rating } from "../protocol";
import { askOwnership, fetchAnnotations } from "./annotate";
import type { Drafts } from "./drafts";
import type { Cursor } from "./keys";
import { AnnotationPrompt, quoted } from "./prompt";

export function ratingOf({ current, tracker }: Drafts): Rating | undefined {
  return (current && tracker.status(String(current.uri))?.display?.rating) ?? undefined;
}

/** Asks what marking a segment as reviewed takes, which in ESA is its score. Undefined if the user cancels. */
export async function askVerdict(drafts: Drafts, cursor: Cursor): Promise<{ score?: number } | undefined> {
  const [{ document }, { position }] = [cursor.view, cursor];
  const title = `Line ${position.line + 1}: ${quoted((await cursor.view.marking())?.whole.text.trim() ?? "")}`;
  return AnnotationPrompt.ask(title, async (prompt) => {
    const uri = String(document.uri);
    const known = await fetchAnnotations(drafts, uri, new vscode.Range(position, position));
    if (!known || !(await askOwnership(drafts, prompt, uri, known.unclaimed))) {
      return undefined;
    }
    const score = known.mode === "esa" ? await prompt.score(known.score) : null;
    return score === undefined ? undefined : { score: score ?? undefined };
  });
}

/** Asks whose the annotations without a rater are. Returns whether that is settled, as a first mark needs. */
export async function claimAnnotations(drafts: Drafts): Promise<boolean> {
  const [uri, count] = [String(drafts.current?.uri), ratingOf(drafts)?.unclaimed ?? 0];
  return !count || AnnotationPrompt.ask("Annotations", (prompt) => askOwnership(drafts, prompt, uri, count));
}

export async function switchMode(drafts: Drafts): Promise<void> {
  const mode = ratingOf(drafts)?.mode === "esa" ? "mqm" : "esa";
  await saveSetting("mode", mode);
}

export function toggleOtherRaters(drafts: Drafts): Promise<void> {
  return saveSetting("hide-others", !ratingOf(drafts)?.hidesOthers);
}

/** Sets a key of `[review]` for this workspace alone: it overrides `hypref.toml`, which differs by project. */
async function saveSetting(key: string, value: unknown): Promise<void> {
  await vscode.workspace.getConfiguration("hypref.review").update(key, value, !vscode.workspace.name);
}
