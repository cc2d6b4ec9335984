import assert from "node:assert/strict";
import { test } from "node:test";

import { ScrollOrigin } from "../src/commands/scrollOrigin";

const at = (line) => ({ line, character: 0 });
const users = (origin, ...lines) => lines.map((line) => origin.isUserScroll(at(line)));

test("a change of layout is not scrolling", () => {
  assert.deepEqual(users(new ScrollOrigin(at(0)), 0, 1, 1), [false, true, false]);
});

test("nothing is the user's until the editor has obeyed every order", async () => {
  const origin = new ScrollOrigin(at(0));
  const obey = [];
  const orders = [800, 20].map((line) =>
    origin.during(line, 0, () => new Promise((done) => obey.push(done))),
  );
  assert.deepEqual(users(origin, 800), [false]);
  obey[0]();
  await orders[0];
  assert.deepEqual(users(origin, 900, 20), [false, false]);
  obey[1]();
  await orders[1];
  assert.deepEqual(users(origin, 400), [true]);
});

test("smooth scrolling is an echo however late it comes, and leaving its goal is not", async () => {
  const origin = new ScrollOrigin(at(900));
  await origin.during(100, 5, () => Promise.resolve());
  assert.deepEqual(users(origin, 600, 130, 95, 80, 95), [false, false, false, true, true]);
});
