/** Words and scripts: what a key acts on, as offsets in a text. The text editor and the table's page both ask. */

const WORD = /[\p{L}\p{M}\p{N}]+/gu;
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
const RIGHT_TO_LEFT = /[\u05d0-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;
const REACH = 200; // characters on each side; a whole transcript may be one line

/** The word at an offset. Without spaces a run of letters is a whole clause, so ICU's dictionary cuts it. */
export function wordAt(text: string, offset: number): [number, number] {
  const start = Math.max(0, offset - REACH);
  const [near, at] = [text.slice(start, offset + REACH), offset - start];
  if (UNSPACED.test(near)) {
    const words = new Intl.Segmenter(undefined, { granularity: "word" }).segment(near);
    const word = [at, at - 1].map((each) => words.containing(each)).find((each) => each?.isWordLike);
    if (word) {
      return [start + word.index, start + word.index + word.segment.length];
    }
  }
  const word = [...near.matchAll(WORD)].find((each) => each.index <= at && at <= each.index + each[0].length);
  return word ? [start + word.index, start + word.index + word[0].length] : [offset, offset];
}

/** A selection without the spaces that selecting by words takes in, unless it holds nothing else. */
export function trimmed(selected: string, start: number): [number, number] {
  const bare = selected.trim() || selected;
  return [start + selected.indexOf(bare), start + selected.indexOf(bare) + bare.length];
}

export function hasRightToLeft(text: string): boolean {
  return RIGHT_TO_LEFT.test(text);
}
