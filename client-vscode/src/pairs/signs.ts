/** Files whose beginning shows that they hold several sides, or that they come from a known toolkit. */

import { open } from "node:fs/promises";
import path from "node:path";

const SNIFFED_BYTES = 65536;
const TITLE_LINES = 30;
const OUTPUT =
  /^\W?(hyp|pred|mt\b|machine|output|translat|cand|generat|draft|target|sys|model|asr|resp)/i;
const PARTNER =
  /^\W?(ref|src|source|text|gold|ground|target|tgt|label|orig|input|transcri|pe\b|post|summary|id\b)/i;

const SIGNS: [names: RegExp, shows: (text: string) => boolean][] = [
  [/\.(po|xlf|\w*xliff)$/, () => true],
  [/\.(xml|sgml?)$/, (text) => /<(\w+:)?xliff|<seg\b/i.test(text)],
  [
    /\.(json|jsonl|ndjson)$/,
    (text) => text.includes('"image_id"') || (isRecords(text) && namesSides(keysIn(text))),
  ],
  [
    /\.[ct]sv$/,
    (text) => text.split(/[\r\n]+/, TITLE_LINES).some((line) => namesSides(line.split(/[,;\t|]\s*/))),
  ],
  [/\.(txt|out|log)$|^[^.]+$/, (text) => /^[HD]-\d+\t/m.test(text)], // fairseq
];

export async function looksLikeDraft(file: string): Promise<boolean> {
  const name = path.basename(file).toLowerCase();
  if (/^\d+\.txt$/.test(name) && file.includes("scoring")) {
    return true; // Kaldi
  }
  const shows = SIGNS.find(([names]) => names.test(name))?.[1];
  return shows ? shows(await beginningOf(file)) : false;
}

/** A list of objects, or one on each line; not a single object such as package.json. */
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
  const output = names.find((name) => name.length < 40 && OUTPUT.test(name));
  return (
    output !== undefined && names.some((name) => name !== output && name.length < 40 && PARTNER.test(name))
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
