/** A cheap guess at whether a file has a pair, to decide if Python is worth starting. Only the server pairs. */

import { access, open, readdir, readFile } from "node:fs/promises";
import path from "node:path";

import vocabulary from "../../../server/hypref_server/project/pairing/vocabulary.json";
import type { Role } from "../protocol";

const FOLDER_LEVELS = 3;
const OTHER_EXTENSIONS = new Set(vocabulary.otherExtensions.split(" "));
const LANGUAGES = new Set(vocabulary.facets.language.split(" "));
const CLEAR = roleWords(vocabulary.clear);
const LOOSE = roleWords(vocabulary.loose);

const SNIFFED_BYTES = 65536;
const TITLE_LINES = 30;
const OUTPUT_KEY =
  /^\W?(hyp|pred|mt\b|machine|output|translat|cand|generat|draft|target|sys|model|asr|resp)/i;
const PARTNER_KEY =
  /^\W?(ref|src|source|text|gold|ground|target|tgt|label|orig|input|transcri|pe\b|post|summary|id\b)/i;

/** By a file's name, the test of whether its beginning shows several sides, or a known toolkit's output. */
const CONTENT_TESTS: [names: RegExp, shows: (text: string) => boolean][] = [
  [/\.(po|xlf|\w*xliff|tmx|arb|srt|vtt|ctm)$/, () => true],
  [/\.(xml|sgml?)$/, (text) => /<(\w+:)?xliff|<seg\b/i.test(text)],
  [
    /\.(json|jsonl|ndjson)$/,
    (text) => text.includes('"image_id"') || (isRecords(text) && namesSides(keysIn(text))),
  ],
  [
    /\.[ct]sv$/,
    (text) =>
      text
        .split(/[\r\n]+/, TITLE_LINES)
        .some((line) => [namesSides, namesLanguages].some((test) => test(line.split(/[,;\t|]\s*/)))),
  ],
  [/\.(txt|out|log)$|^[^.]+$/, (text) => /^[HD]-\d+\t|^\S+:\tref=/m.test(text)], // fairseq, icefall
];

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
  const whole = name.split(/[._\-\s()[\]{},+]+/);
  const humps = whole.flatMap((part) => part.split(/(?<=[a-z0-9])(?=[A-Z])/)); // myHyp
  for (const [words, parts] of [
    [CLEAR, whole],
    [CLEAR, humps],
    [LOOSE, whole],
  ] as const) {
    for (const part of parts) {
      const unlabelled = part.replace(/(\d+|[A-Z]|(?<=^ref)[a-z])$/, "");
      const role = words.get(part.toLowerCase()) ?? words.get(unlabelled.toLowerCase());
      if (role) {
        return { role, clear: words === CLEAR };
      }
    }
  }
  return undefined;
}

export function couldHoldSegments(name: string): boolean {
  const extension = path.extname(name).slice(1).toLowerCase();
  const mayBeLabel = extension.length === 1 && roleInName(name)?.clear === true; // ref.C
  const isOurs = /\.annotations\.(jsonl|tsv|csv|export\.jsonl|marot\.tsv|pearmut\.json)$/.test(name);
  return !isOurs && !/^[.#]|~$/.test(name) && (!OTHER_EXTENSIONS.has(extension) || mayBeLabel);
}

/** The roles in the names of a file and of the first folder above it that has one. */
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

/**
 * How surely a path is a hypothesis's: clearly for `hyp.txt`, `hyp/a.txt` or `decode/text`, loosely for
 * `output.txt`, faintly for `output/a.txt`.
 */
export function namedLikeHypothesis(file: string): "clearly" | "loosely" | "faintly" | undefined {
  if (decodingFolder(file)) {
    return "clearly";
  }
  const [named] = namedPlaces(file);
  if (named?.role !== "hypothesis") {
    return undefined;
  }
  return named.clear ? "clearly" : named.place === file ? "loosely" : "faintly";
}

/** The folder of the decoding run that a file is the output of, as in Kaldi's and ESPnet's `exp/decode/text`. */
function decodingFolder(file: string): string | undefined {
  const folders = /^text(\.txt)?$/.test(path.basename(file)) ? ancestors(file).slice(0, FOLDER_LEVELS) : [];
  return folders.find((folder) => /^(decod(e|ing)|inference)(?![a-z])/i.test(path.basename(folder)));
}

/** The transcripts in the `data` folder of a decoding run's recipe, first those of a set that its path names. */
export async function recipeTranscripts(file: string): Promise<string[]> {
  const run = decodingFolder(file);
  for (const recipe of run ? ancestors(run).slice(0, FOLDER_LEVELS + 1) : []) {
    const sets = await readdir(path.join(recipe, "data")).catch(() => []);
    const named = (set: string): number => (path.relative(recipe, file).includes(set) ? set.length : 0);
    const texts = sets
      .sort((one, other) => named(other) - named(one))
      .map((set) => path.join(recipe, "data", set, "text"));
    const found = await Promise.all(texts.map(exists));
    if (found.includes(true)) {
      return texts.filter((_, index) => found[index]);
    }
  }
  return [];
}

export function exists(file: string): Promise<boolean> {
  return access(file).then(
    () => true,
    () => false,
  );
}

/** Whether a file's name, neighbours, content or settings suggest that it has a pair. */
export async function suggestsPair(file: string): Promise<boolean> {
  for (const { place, role } of namedPlaces(file).filter(({ role }) => role !== "source")) {
    const wanted = role === "hypothesis" ? ["reference", "source"] : ["hypothesis"];
    const neighbours = await readdir(path.dirname(place)).catch(() => []);
    const eligible = place === file ? neighbours.filter(couldHoldSegments) : neighbours;
    if (eligible.some((name) => wanted.includes(roleInName(name)?.role ?? ""))) {
      return true;
    }
  }
  const hasDraftContent = couldHoldSegments(path.basename(file)) && (await looksLikeDraft(file));
  return (
    hasDraftContent || isNamedForLocale(file) || (await isInTaskLayout(file)) || settingsDeclarePairs(file)
  );
}

/** Whether a file is named as a translated catalogue is: `de.json`, `de/menu.json`, `values-de/strings.xml`. */
function isNamedForLocale(file: string): boolean {
  const { dir, name, ext } = path.parse(file);
  const folders = dir.split(path.sep).slice(-FOLDER_LEVELS);
  const android = /^values-(?:b\+)?([a-z]{2,3})(?:$|[-+])/.test(folders.at(-1) ?? "");
  const names = [...name.split("."), name.replace(/^[a-z]+[-_]/, ""), ...folders];
  return ext === ".xml" ? android : ext === ".json" && names.some(isForeignLocale);
}

function isForeignLocale(name: string): boolean {
  const language = /^([a-z]{2,3})(?:[-_](?:[a-z]{2}|Han[st]|Latn|Cyrl|\d{3}))*$/i.exec(name)?.[1];
  return name !== "en" && LANGUAGES.has(language?.toLowerCase() ?? "");
}

/** Whether a table's header has English and another language, or the codes of two languages. */
function namesLanguages(names: string[]): boolean {
  const bare = names.map((name) => name.replace(/^\W+|\W+$/g, ""));
  const english = bare.some((name) => /^(en([-_]\w+)?|english\b.*|source)$/i.test(name));
  const others = bare.filter((name) => !/^(id|no)$/i.test(name) && isForeignLocale(name)).length;
  return Number(english) + others > 1 || (bare.length > 1 && bare.some((name) => /^english\b/i.test(name)));
}

/** Whether a file is in MT-ComparEval's layout: `TASK/translation.txt` one folder below `reference.txt`. */
async function isInTaskLayout(file: string): Promise<boolean> {
  const folder = path.dirname(file);
  const has = (...parts: string[]): Promise<boolean> => exists(path.join(folder, ...parts));
  if (path.basename(file) === "reference.txt") {
    const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
    const tasks = entries.filter((entry) => !entry.isFile());
    return (await Promise.all(tasks.map((task) => has(task.name, "translation.txt")))).includes(true);
  }
  return path.basename(file) === "translation.txt" && has("..", "reference.txt");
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

async function looksLikeDraft(file: string): Promise<boolean> {
  const name = path.basename(file).toLowerCase();
  if (/^\d+\.txt$/.test(name) && file.includes("scoring")) {
    return true; // Kaldi
  }
  const shows = CONTENT_TESTS.find(([names]) => names.test(name))?.[1];
  return shows ? shows(await beginningOf(file)) : false;
}

/** Whether JSON is a list of objects, or has one on each line; not a single object such as package.json. */
function isRecords(text: string): boolean {
  return (
    /^[^\w{]*\[\s*\{|^[^\w{]*\{.*\}\s*$/m.test(text.split("\n", 3).join("\n")) &&
    !/^[^\w[]*\{\s*\n/.test(text)
  );
}

function keysIn(text: string): string[] {
  return text.match(/"[\w ]{1,40}(?="\s*:)/g) ?? [];
}

function namesSides(names: string[]): boolean {
  const output = names.find((name) => name.length < 40 && OUTPUT_KEY.test(name));
  return (
    output !== undefined &&
    names.some((name) => name !== output && name.length < 40 && PARTNER_KEY.test(name))
  );
}

async function beginningOf(file: string): Promise<string> {
  const handle = await open(file).catch(() => undefined);
  try {
    const read = await handle?.read({ buffer: Buffer.alloc(SNIFFED_BYTES) }).catch(() => undefined);
    return read?.buffer.toString("latin1", 0, read.bytesRead).replaceAll("\0", "") ?? ""; // UTF-16 too
  } finally {
    await handle?.close();
  }
}
