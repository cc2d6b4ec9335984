import assert from "node:assert/strict";
import { test } from "node:test";

import { TypingQueue } from "../src/table/typingQueue";

/** A queue whose file refuses any text with a line break. */
function start() {
  const [tried, kept] = [[], []];
  const write = async ({ key, seen, typed }) => {
    tried.push([key, seen, typed]);
    return typed.includes("\n") ? { refusal: "no" } : undefined;
  };
  return { tried, kept, queue: new TypingQueue(write, (all) => kept.push(all.map(({ typed }) => typed))) };
}

test("keys that wait are written together, but never across rows or an undo", async () => {
  const { queue, tried } = start();
  queue.type({ key: 1, seen: "", typed: "a" });
  queue.type({ key: 1, seen: "a", typed: "ab" });
  queue.type({ key: 2, seen: "ab", typed: "abc" });
  void queue.run(() => tried.push("undo"));
  queue.type({ key: 2, seen: "abc", typed: "abcd" });
  await queue.drained;
  assert.deepEqual(tried, [[1, "", "ab"], [2, "ab", "abc"], "undo", [2, "abc", "abcd"]]);
});

test("refused typing is kept, and tried again with the next key", async () => {
  const { queue, tried, kept } = start();
  queue.type({ key: 1, seen: "a", typed: "a\nb" });
  await queue.drained;
  queue.type({ key: 1, seen: "a\nb", typed: "ab" });
  await queue.drained;
  assert.deepEqual(tried.at(-1), [1, "a", "ab"]);
  assert.deepEqual(kept, [["a\nb"], []]);
});
