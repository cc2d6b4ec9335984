/** The server's own methods. docs/reference/protocol.md describes them. */

import * as vscode from "vscode";
import {
  type Location,
  NotificationType,
  type Position,
  type Range,
  RequestType,
  type TextDocumentPositionParams,
} from "vscode-languageclient/node";

export type Role = "hypothesis" | "reference" | "source";

export interface Pairing {
  role: Role;
  partners: { uri: string; role: Role | "peer" }[];
  candidates: string[][];
}

export interface ScoreRow {
  brief: string;
  change: string;
  detail: string;
  signature: string;
  headline: boolean;
}

export interface Status {
  uri: string;
  references: string[];
  segments: number;
  complete: boolean;
  pending: string[];
  notices: string[];
  reading?: { summary: string[] } | null;
  doubtful?: boolean;
  display?: {
    scores: ScoreRow[];
    since: string;
    references: string[];
    baseline: string | null;
    changes: Changes | null;
    review: { brief: string; detail: string } | null;
    rating: Rating | null;
    blind: boolean;
    /** In a blind review, the references that the draft's own file holds. */
    covered?: Range[];
    profile: string;
  };
}

/** How far the review of a draft's changes has come. `name` is that of the earlier version. */
export interface Changes {
  name: string;
  summary: string;
  reviewed: number;
  changes: number;
}

export interface Commit {
  id: string;
  subject: string;
  author: string;
  age: string;
}

/** How a draft is rated. `unclaimed` counts the annotations that name no rater and may be the user's. */
export interface Rating {
  mode: "mqm" | "esa";
  hidesOthers: boolean;
  unclaimed: number;
}

export interface SystemRow {
  name: string;
  uri: string;
  system: string | null;
  state: "best" | "near-best" | "scored" | "doubtful" | "waiting" | "unfinished" | "broken";
  corpus: Record<string, number | null> | null;
  /** In the natural order of the names. */
  place: number;
  description: string;
  tooltip: string;
}

export interface TestSetRow {
  key: string;
  name: string;
  references: string[];
  systems: SystemRow[];
  description: string;
  tooltip: string;
}

export interface SystemsListing {
  /** A test set that has not changed is just its key. */
  testSets: (TestSetRow | string)[];
  problems: string[];
  busy: boolean;
}

/** Words that differ: from the reference's, or in a review of changes from the earlier version's. */
export interface Change {
  range: Range;
  reference?: string;
  earlier?: string;
}

export interface Annotation {
  id: string;
  range: Range | null;
  text: string;
  category: string;
  severity: string;
  comment: string;
  state: "open" | "fixed" | "orphaned";
  rater: string | null;
  byOther?: true;
  /** What was marked in the source. */
  source?: { uri: string; range: Range; text: string };
}

export interface Category {
  name: string;
  help: string;
  /** The category's fixed severity, where the choice makes no difference to the score. */
  severity: string | null;
}

export interface Annotations extends Pick<Rating, "mode" | "unclaimed"> {
  annotations: Annotation[];
  categories: Category[];
  /** Why nothing can be annotated here, if so. */
  refusal: string | null;
  /** Whether the range is in the source. */
  inSource: boolean;
  /** The user's own, for the segment at the position. */
  score: number | null;
}

/** What names an annotation or a dismissal in the server's commands. */
export interface AnnotationRef {
  uri: string;
  id: string;
}

export interface TreeRow {
  key: string;
  label: string;
  description: string;
  tooltip: string;
  kind: string;
  children: "none" | "collapsed" | "expanded";
  range: Range | null;
}

export interface Listing {
  rows: TreeRow[];
  more: number;
}

export type StepOrder = "cost" | "unreviewed";

export interface Step {
  range: Range;
  after?: unknown;
  id?: string;
  message?: string;
}

export interface Span {
  text: string;
  style: string;
}

export interface CardLine {
  label: string;
  spans: Span[];
  rightToLeft: boolean;
}

export interface Card {
  headline: Span[];
  lines: CardLine[];
  image?: string | null;
  tree: string | null;
  afterTree: CardLine[];
  audio?: boolean;
}

/** A segment's sound as a WAV file in Base64, and where it lies in its recording, in seconds. */
export type Audio = { name: string; start: number; end: number; wav: string } | { problem: string };

export interface ModelProblem {
  message: string;
  missingExtra: boolean;
}

export const pairingRequest = new RequestType<{ uri: string }, Pairing | null, void>("hypref/pairing");
export const differenceRequest = new RequestType<TextDocumentPositionParams, Change[] | null, void>(
  "hypref/difference",
);
export const counterpartsRequest = new RequestType<TextDocumentPositionParams, Location[], void>(
  "hypref/counterparts",
);
export const statusNotification = new NotificationType<Status>("hypref/status");
export const visibleRangesNotification = new NotificationType<{ uri: string; ranges: Range[] }>(
  "hypref/visibleRanges",
);
export const watchSystemsNotification = new NotificationType<{ folders: string[] }>("hypref/watchSystems");
export const systemsNotification = new NotificationType<SystemsListing>("hypref/systems");
export const unmodifiedNotification = new NotificationType<{ uri: string; version: number }>(
  "hypref/unmodified",
);
export const annotationsRequest = new RequestType<
  { uri: string; position?: Position; range?: Range; inSource?: boolean },
  Annotations | null,
  void
>("hypref/annotations");
export const cardRequest = new RequestType<TextDocumentPositionParams, Card | null, void>("hypref/card");
export const audioRequest = new RequestType<TextDocumentPositionParams, Audio, void>("hypref/audio");
export const reviewRequest = new RequestType<
  { uri: string; node: string[]; limit: number },
  Listing | null,
  void
>("hypref/review");
export const nextRequest = new RequestType<
  TextDocumentPositionParams & { by: StepOrder | "confidence"; backwards: boolean; after: unknown },
  Step | null,
  void
>("hypref/next");
export const reviewChangedNotification = new NotificationType<{ uri: string }>("hypref/reviewChanged");
export const modelProblemNotification = new NotificationType<ModelProblem>("hypref/modelProblem");
export const SET_REFERENCES = "hypref.setReferences";
export const SET_SOURCE = "hypref.setSource";
export const RETRY_MODELS = "hypref.retryModels";

export function rangeOf({ start, end }: Range): vscode.Range {
  return new vscode.Range(start.line, start.character, end.line, end.character);
}
