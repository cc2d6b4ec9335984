import assert from "node:assert/strict";
import { test } from "node:test";

import { Undoing } from "../src/table/undoing";

test("undo takes back a word, and one step once somebody else has edited", async () => {
  const [document, texts] = [{ version: 1 }, [""]];
  let at = 0;
  const undoing = new Undoing(document, async (command) => {
    [at, document.version] = [at + (command === "undo" ? -1 : 1), document.version + 1];
  });
  for (const key of "we sail") {
    undoing.wrote({ key: 1, seen: texts[at], typed: texts[at] + key }, document.version++);
    texts.push(texts[at++] + key);
  }
  const after = async (command) => texts[await undoing.run(command).then(() => at)];
  assert.equal(await after("undo"), "we");
  assert.equal(await after("redo"), "we sail");
  document.version++;
  assert.equal(await after("undo"), "we sai");
});
