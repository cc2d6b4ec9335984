import assert from "node:assert/strict";
import { test } from "node:test";

import { KeyQueue } from "../src/review/keys";

const view = {};
const at = (line) => ({ view, version: 1, position: { line, isEqual: (other) => other.line === line } });

/** Presses a key three times on line 1, and gives the lines that it has marked. */
async function pressThrice(t, { milliseconds = 10, refuses = false }) {
  t.mock.timers.enable({ apis: ["Date"] });
  const [queue, marked] = [new KeyQueue(), []];
  const mark = async ({ position }) => {
    await Promise.resolve();
    t.mock.timers.tick(milliseconds);
    marked.push(position.line);
    return refuses ? undefined : at(position.line + 1);
  };
  await Promise.all([1, 2, 3].map(() => queue.press(at(1), mark)));
  return marked;
}

test("quick presses each go on from where the last one ends", async (t) => {
  assert.deepEqual(await pressThrice(t, {}), [1, 2, 3]);
});

test("presses behind a slow one are dropped", async (t) => {
  assert.deepEqual(await pressThrice(t, { milliseconds: 1500 }), [1]);
});

test("presses behind a refused one are dropped", async (t) => {
  assert.deepEqual(await pressThrice(t, { refuses: true }), [1]);
});
