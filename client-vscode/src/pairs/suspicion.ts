/** A cheap guess at whether a file has a pair, to decide if Python is worth starting. Only the server pairs. */

import { readdir, readFile } from "node:fs/promises";
import path from "node:path";

import vocabulary from "../../../server/hypref_server/pairing/vocabulary.json";
import type { Role } from "../protocol";

const FOLDER_LEVELS = 3;
const OTHER_EXTENSIONS = new Set(vocabulary.otherExtensions.split(" "));
const CLEAR = roleWords(vocabulary.clear);
const LOOSE = roleWords(vocabulary.loose);

export interface NameRole {
  role: Role;
  /** False for a word such as `out` or `draft`, which many other files have in their names. */
  clear: boolean;
}

type Named = NameRole & { place: string };

function roleWords(words: Record<Role, string>): Map<string, Role> {
  const roles = Object.keys(words) as Role[];
  return new Map(roles.flatMap((role) => words[role].split(" ").map((word) => [word, role])));
}

export function roleInName(name: string): NameRole | undefined {
  const parts = name.split(/[._\- ()]+/);
  for (const words of [CLEAR, LOOSE]) {
    for (const part of parts) {
      const role = words.get(part.toLowerCase()) ?? words.get(part.replace(/(\d+|[A-Z])$/, "").toLowerCase());
      if (role) {
        return { role, clear: words === CLEAR };
      }
    }
  }
  return undefined;
}

export function couldHoldSegments(name: string): boolean {
  return !/^[.#]|~$/.test(name) && !OTHER_EXTENSIONS.has(path.extname(name).slice(1).toLowerCase());
}

/** The file itself and the first folder above it, if their names give it a role. */
function namedPlaces(file: string): Named[] {
  if (!couldHoldSegments(path.basename(file))) {
    return [];
  }
  const named = (place: string): Named[] => {
    const role = roleInName(path.basename(place));
    return role ? [{ place, ...role }] : [];
  };
  return [...named(file), ...ancestors(file).slice(0, FOLDER_LEVELS).flatMap(named).slice(0, 1)];
}

/** Clearly for `hyp.txt` or `hyp/a.txt`, loosely for `output.txt`, faintly for `output/a.txt`. */
export function namedLikeHypothesis(file: string): "clearly" | "loosely" | "faintly" | undefined {
  const [named] = namedPlaces(file);
  if (named?.role !== "hypothesis") {
    return undefined;
  }
  return named.clear ? "clearly" : named.place === file ? "loosely" : "faintly";
}

export async function suggestsPair(file: string): Promise<boolean> {
  for (const { place, role } of namedPlaces(file).filter(({ role }) => role !== "source")) {
    const wanted = role === "hypothesis" ? "reference" : "hypothesis";
    const neighbours = await readdir(path.dirname(place)).catch(() => []);
    if (neighbours.some((name) => couldHoldSegments(name) && roleInName(name)?.role === wanted)) {
      return true;
    }
  }
  return settingsDeclarePairs(file);
}

async function settingsDeclarePairs(file: string): Promise<boolean> {
  const read = (folder: string, name: string): Promise<string | undefined> =>
    readFile(path.join(folder, name), "utf8").catch(() => undefined);
  for (const folder of ancestors(file)) {
    const own = await read(folder, "hypref.toml");
    const settings = own ?? (await read(folder, "pyproject.toml"));
    if (own !== undefined || /tool\s*\.\s*"?hypref\b/.test(settings ?? "")) {
      return /\bhypothesis"?\s*=/.test(settings ?? "");
    }
  }
  return false;
}

function ancestors(file: string): string[] {
  const parent = path.dirname(file);
  return parent === file ? [] : [parent, ...ancestors(parent)];
}
