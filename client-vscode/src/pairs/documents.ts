/** Which documents are sent to the server. */

import path from "node:path";

import type * as vscode from "vscode";

import registry from "../../../server/hypref_server/formats/registry.json";

/** The language that paired files are given, unless they have a language that suits them. */
export const LANGUAGE = "hypref";

const FORMATS: { source: string; extensions?: string; shares?: string; structured?: boolean }[] =
  Object.values(registry);
const STRUCTURED = FORMATS.filter((format) => format.structured)
  .flatMap((format) => `${format.extensions ?? ""} ${format.shares ?? ""}`.split(" "))
  .filter((extension, index, all) => extension !== "" && all.indexOf(extension) === index);
const TABLES = ["csv", "tsv"];

/** The documents that the server is sent. JSON, XML and the like keep their language, so it gets all those. */
export const SELECTOR = [
  { scheme: "file", language: LANGUAGE },
  { scheme: "file", pattern: `**/*.{${STRUCTURED.flatMap((each) => [each, each.toUpperCase()]).join(",")}}` },
];

export function isSent(document: vscode.TextDocument): boolean {
  return (
    document.uri.scheme === "file" && (document.languageId === LANGUAGE || isStructured(document.fileName))
  );
}

export function keepsLanguage(document: vscode.TextDocument): boolean {
  const isKnown = document.languageId !== "plaintext" || TABLES.includes(extensionOf(document.fileName));
  return isStructured(document.fileName) && isKnown;
}

export function isStructured(file: string): boolean {
  return STRUCTURED.includes(extensionOf(file));
}

function extensionOf(file: string): string {
  return path.extname(file).slice(1).toLowerCase();
}
