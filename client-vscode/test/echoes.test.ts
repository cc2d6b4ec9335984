import assert from "node:assert/strict";
import { test } from "node:test";

import { Echoes } from "../src/commands/echoes";

const at = (line) => ({ line, character: 0 });
const users = (echoes, ...lines) => lines.map((line) => echoes.isUsers(at(line)));

test("a change of layout is not scrolling", () => {
  assert.deepEqual(users(new Echoes(at(0)), 0, 1, 1), [false, true, false]);
});

test("nothing is the user's until the editor has obeyed every order", async () => {
  const echoes = new Echoes(at(0));
  const obey = [];
  const orders = [800, 20].map((line) =>
    echoes.during(line, 0, () => new Promise((done) => obey.push(done))),
  );
  assert.deepEqual(users(echoes, 800), [false]);
  obey[0]();
  await orders[0];
  assert.deepEqual(users(echoes, 900, 20), [false, false]);
  obey[1]();
  await orders[1];
  assert.deepEqual(users(echoes, 400), [true]);
});

test("smooth scrolling is an echo however late it comes, and leaving its goal is not", async () => {
  const echoes = new Echoes(at(900));
  await echoes.during(100, 5, () => Promise.resolve());
  assert.deepEqual(users(echoes, 600, 130, 95, 80, 95), [false, false, false, true, true]);
});
