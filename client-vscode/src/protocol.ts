/** The server's own methods. docs/protocol.md describes them. */

import {
  type Location,
  NotificationType,
  type Range,
  RequestType,
  type TextDocumentPositionParams,
} from "vscode-languageclient/node";

export const LANGUAGE = "hypref";

export type Role = "hypothesis" | "reference" | "source";

export interface Pairing {
  role: Role;
  partners: { uri: string; role: Role }[];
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
  display?: { scores: ScoreRow[]; since: string; references: string[] };
}

export interface Change {
  range: Range;
  reference: string;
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
export const SET_REFERENCES = "hypref.setReferences";
