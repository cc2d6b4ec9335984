// Words, as the page counts them between any outputs that the reader picks. No score rests on these.

import { escaped } from "./row.js";

const UNSPACED =
  "[\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}]";
const LETTER = `(?:(?!${UNSPACED})[\\p{L}\\p{M}\\p{N}])`;
// In a script without spaces, each character is a word.
const WORD = new RegExp(`${UNSPACED}\\p{M}*|${LETTER}+`, "gu");
const IN_LETTERS = new RegExp(`^${LETTER}(?:.*${LETTER})?$`, "u");

export const wordsOf = (text) => new Set(text.toLowerCase().match(WORD));

// The offsets of the runs of words that pass a test: start, end, start, end.
export function wordSpans(text, passes) {
  const offsets = [];
  let inRun = false;
  for (const { 0: word, index } of text.matchAll(WORD)) {
    const passed = passes(word.toLowerCase());
    if (passed) offsets.push(...(inRun ? [] : [index]), index + word.length);
    if (passed && inRun) offsets.splice(-2, 1);
    inRun = passed;
  }
  return offsets;
}

// A pattern's source, which matches these words where they stand whole.
export function wholeWords(words) {
  const whole = (word) => `(?<!${LETTER})${escaped(word)}(?!${LETTER})`;
  return words.map((word) => (IN_LETTERS.test(word) ? whole(word) : escaped(word))).join("|");
}

export const countOf = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
export const signed = (figure, digits = 0) =>
  Number(figure.toFixed(digits)) ? `${figure > 0 ? "+" : "−"}${Math.abs(figure).toFixed(digits)}` : "0";
