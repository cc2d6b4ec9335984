/** What the table's page and the extension tell each other. The server's answers pass through unchanged. */

import type { Audio } from "../protocol";

export type Offsets = [start: number, end: number];

export interface Note {
  title: string;
  tone: string;
  message?: string;
  comment?: string;
  span?: Offsets;
  mark?: string;
}

/** A cell's text, as the report's `row.js` draws it. */
export interface MarkedText {
  text: string;
  rightToLeft?: boolean;
  language?: string;
  marks: Record<string, number[]>;
  notes?: Note[];
  cuts?: number[];
}

export interface TextColumn {
  label: string;
  kind: "source" | "earlier" | "draft" | "reference" | "system";
}

export interface Heading {
  layout: number;
  texts: TextColumn[];
  scores: { name: string; label: string; higherIsBetter: boolean }[];
  since: string | null;
  blind: boolean;
  notices: string[];
}

export interface RowData {
  key: number;
  number: number;
  id: string | null;
  states: string[];
  rating: number | null;
  texts: (MarkedText | null)[];
  scores: [figure: string, change: string][];
}

export interface Arrangement {
  sort: string;
  descending: boolean;
  text: string;
  finding: string;
  state: string;
  by: string;
  group: string;
  changed: boolean;
}

export interface Order {
  layout: number;
  keys: number[];
  total: number;
}

export type Choices = Record<
  "finding" | "state" | "by" | "group",
  [value: string, label: string, count?: number][]
>;

export interface Links {
  label: string;
  own: string[];
  other: string[];
  links: [own: number, other: number, moved: boolean][];
}

export interface Explanation {
  lines: [label: string, text: string][];
  tree?: object | null;
  links?: Links | null;
  image?: string | null;
}

/** A word and those that it is linked to, as stretches of each text. */
export type LinkedSpans = Record<"draft" | "source", Offsets[]>;

/** The server's `hypref/table…` requests that the page makes: their parameters and their answers. */
export interface Questions {
  Rows: [{ keys: number[] }, (Heading & { rows: RowData[] }) | { problem: string }];
  Order: [Arrangement, Order | null];
  Filters: [{ by: string }, Choices | null];
  Explanation: [{ key: number; stretch: Offsets }, Explanation | null];
  Links: [{ key: number; offset: number; inSource: boolean }, LinkedSpans | null];
}

/** A cell that showed `seen` now holds `typed`. */
export interface Typing {
  key: number;
  seen: string;
  typed: string;
}

/** Typing that is not in the file, and why. In a `conflict`, the file has other new words there. */
export interface Unwritten extends Typing {
  refusal: string;
  conflict?: boolean;
}

/** Where the user is: the selection, the word at its start, and the whole text. */
export interface CellPlace {
  key: number;
  inSource: boolean;
  spans: Offsets[];
}

export type PageCommand = "columns" | "since" | "labels" | "text";

export type FromPage =
  | { type: "ready" }
  | { type: "ask"; id: number; question: keyof Questions; params: object }
  | { type: "typed"; typing: Typing }
  | { type: "discard"; key: number }
  | { type: "moved"; place: CellPlace; reveals: number }
  | { type: "arranged"; keys: number[] | null }
  | { type: "history"; command: "undo" | "redo" }
  | { type: "command"; name: PageCommand };

export type ToPage =
  | { type: "answer"; id: number; result?: unknown; error?: string }
  | { type: "changed" }
  | { type: "written"; key: number; text: string; keptTags: boolean }
  | { type: "unwritten"; all: Unwritten[] }
  | { type: "reveal"; cell: { key: number; span: Offsets } | null; reveals: number }
  | { type: "collapse" }
  | { type: "play"; audio: Audio }
  | { type: "hide"; labels: string[] }
  | { type: "arrange"; change: Partial<Arrangement> };
