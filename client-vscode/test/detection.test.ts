import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import path from "node:path";

import { namedLikeHypothesis, suggestsPair } from "../src/pairs/detection";
import { folderWith } from "./scratch";

const RULE = "[[pair]]\nhypothesis = 'a.txt'\nreferences = ['b.txt']\n";

for (const [expected, opened, others] of [
  [true, "hyp.big.de.txt", { "ref.A.de.txt": "" }],
  [true, "out.cs", { "ref.cs": "" }],
  [true, "ref0.ru", { "pred.ru": "" }],
  [true, "hyp/de/a.txt", { "refB/de/a.txt": "" }],
  [true, "deep/a.txt", { "hypref.toml": RULE }],
  [true, "a.txt", { "pyproject.toml": RULE.replace("pair", "tool.hypref.pair") }],
  [true, "hyp.txt", { "src.txt": "" }],
  [true, "de.po", { "de.po": 'msgid "a"' }],
  [true, "all.xml", { "all.xml": '<dataset><doc><src><p><seg id="1">' }],
  [true, "run.json", { "run.json": '{"text": "a", "pred_text": "b"}\n' }],
  [true, "run.json", { "run.json": '[\n  {\n    "ref": "a",\n    "hyp": "b"' }],
  [true, "run.csv", { "run.csv": '\ufeffRun 1\r\n"Reference";"MT"\r\na;b\r\n' }],
  [true, "generate-test.txt", { "generate-test.txt": "loaded\nS-0\ta\nH-0\t-1\tb\n" }],
  [true, "scoring_kaldi/penalty_0.5/17.txt", {}],
  [true, "locales/pt-BR.json", {}],
  [true, "locales/de/menu.json", {}],
  [true, "res/values-fr/strings.xml", {}],
  [true, "texts.csv", { "texts.csv": "key,en,de\na,b,c\n" }],
  [false, "res/values-night/colors.xml", {}],
  [false, "package.json", { "package.json": '{\n  "source": "a",\n  "output": "b"\n}' }],
  [false, "prices.csv", { "prices.csv": "item,price\ntea,2\n" }],
  [false, "pom.xml", { "pom.xml": "<project/>" }],
  [false, "a.txt", { "hypref.toml": "lowercase = true" }],
  [false, "a.txt", { "pyproject.toml": "[tool.other]\nhypothesis = 1" }],
  [false, "out.cs", { "Program.cs": "" }],
  [false, "output.py", { "reference.py": "", "ref.txt": "" }],
  [false, "typhoon.txt", { "ref.txt": "" }],
] as const) {
  test(`${opened} with ${Object.keys(others)} ${expected ? "suggests" : "does not suggest"} a pair`, async (t) => {
    const folder = await folderWith(t, { [opened]: "", ...others });
    assert.equal(await suggestsPair(path.join(folder, opened)), expected);
  });
}

test("each file that the server's tests pair by name is suspected", async (t) => {
  const layouts = readFileSync("../tests/project/layouts.txt", "utf8").split("\n");
  const paired = layouts.filter((layout) => layout.includes("=") && !layout.startsWith("#"));
  assert.ok(paired.length);
  for (const layout of paired) {
    const names = layout.replace(/[<!].*/, "").match(/[^\s=]+/g) ?? [];
    const folder = await folderWith(t, Object.fromEntries(names.map((name) => [name, ""])));
    for (const name of names) {
      assert.ok(await suggestsPair(path.join(folder, name)), `${name} in ${layout}`);
    }
  }
});

test("a common word is weaker evidence than a clear one", () => {
  const files = ["/a/hyp.txt", "/a/output.txt", "/output/a.txt", "/hyp/ref.txt", "/a/hyp.py"];
  assert.deepEqual(files.map(namedLikeHypothesis), ["clearly", "loosely", "faintly", undefined, undefined]);
});

test("a file called text is an output only in a decoding run's folder", () => {
  const outputs = [
    "/r/exp/decode/text",
    "/r/exp/asr/decode_asr_best/test/text",
    "/r/inference/1best_recog/text",
  ];
  assert.deepEqual(outputs.map(namedLikeHypothesis), ["clearly", "clearly", "clearly"]);
  const others = ["/r/data/test/text", "/r/decoder/text", "/r/exp/decode/log"];
  assert.deepEqual(others.map(namedLikeHypothesis), [undefined, undefined, undefined]);
});
