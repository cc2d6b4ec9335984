/** Moves a text's marks along with typing, for the moment until the server has new ones. */

import type { MarkedText, Offsets } from "./messages";

export interface Splice {
  start: number;
  end: number;
  text: string;
}

/** The one stretch in which two texts differ. */
export function spliceBetween(before: string, after: string): Splice {
  const shorter = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shorter && before[head] === after[head]) {
    head++;
  }
  while (tail < shorter - head && before.at(-1 - tail) === after.at(-1 - tail)) {
    tail++;
  }
  return { start: head, end: before.length - tail, text: after.slice(head, after.length - tail) };
}

export function shiftedOffset({ start, end, text }: Splice, offset: number): number {
  return offset <= start ? offset : Math.max(offset, end) - end + start + text.length;
}

export function withText(marked: MarkedText, text: string): MarkedText {
  if (text === marked.text) {
    return marked;
  }
  const splice = spliceBetween(marked.text, text);
  const shifted = (offsets: number[]): number[] => offsets.map((offset) => shiftedOffset(splice, offset));
  return {
    ...marked,
    text,
    cuts: marked.cuts && shifted(marked.cuts),
    marks: Object.fromEntries(Object.entries(marked.marks).map(([name, own]) => [name, shifted(own)])),
    notes: marked.notes?.map((note) => (note.span ? { ...note, span: shifted(note.span) as Offsets } : note)),
  };
}
