import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";

import { withAbsolutePaths } from "../src/server/programs";

test("a relative cache folder is the one that a terminal in the workspace would use", () => {
  const folder = path.resolve("work");
  const kept = {
    HF_HUB_CACHE: "~/hub",
    XDG_CACHE_HOME: path.resolve("all"),
    HF_HUB_OFFLINE: "1",
    HYPREF_CACHE_MB: "9",
  };
  assert.deepEqual(withAbsolutePaths({ HF_HOME: "hf", HYPREF_CACHE: "./answers", ...kept }, folder), {
    HF_HOME: path.join(folder, "hf"),
    HYPREF_CACHE: path.join(folder, "answers"),
    ...kept,
  });
});
