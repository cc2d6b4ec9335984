import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdir, realpath, rm, symlink } from "node:fs/promises";
import path from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import { ensureServer, installServer, torchBuildFor } from "../src/server/install";
import { folderWith } from "./scratch";
import { publish, PYTHON } from "./wheels";

const EXTRA = "Provides-Extra: models\nRequires-Dist: torch<3,>=2; extra == 'models'\n";

/** A machine whose only packages are stand-ins: the usual torch, and a CPU build on another index. */
async function setUp(t, { uv = true } = {}) {
  const root = await folderWith(t, { "home/.keep": "", "bin/.keep": "" });
  const at = (name) => path.join(root, name);
  const url = (name) => String(pathToFileURL(at(name)));
  await symlink(await realpath(PYTHON), at("bin/python3"));
  if (uv) {
    await symlink(path.join(path.dirname(PYTHON), "uv"), at("bin/uv"));
  }
  publish(at("usual"), "torch", "2.2");
  publish(at("cpu"), "torch", "2.1");
  publish(at("cpu"), "torch", "3.0");
  const env = {
    PATH: at("bin"),
    HOME: root,
    PIP_CONFIG_FILE: "/dev/null",
    PIP_INDEX_URL: url("usual"),
    UV_NO_CONFIG: "1",
    UV_DEFAULT_INDEX: url("usual"),
    UV_PYTHON_DOWNLOADS: "never",
  };
  const machine = { env, home: at("home"), untrusted: [], log: () => undefined };
  const release = (version) =>
    publish(at("own"), "hypref", version, { module: "hypref_server", metadata: EXTRA });
  const steps = [];
  const install = (wheel, models, more = {}) =>
    installServer(machine, { wheel, models, report: (step) => steps.push(step), ...more });
  return { at, url, machine, release, steps, install };
}

function versionOf(module, { command }) {
  const code = `try: import ${module}; print(${module}.version)\nexcept ImportError: print('none')`;
  return execFileSync(command, ["-I", "-c", code], { encoding: "utf8" }).trim();
}

for (const uv of [true, false]) {
  test(`${uv ? "uv" : "pip"} takes the CPU build of torch that is within the range`, async (t) => {
    const { url, release, install } = await setUp(t, { uv });
    assert.equal(versionOf("torch", await install(release("1"), { torchIndex: url("cpu") })), "2.1");
  });
}

test("without the CPU build the usual one is taken, and its size is said", async (t) => {
  const { url, release, steps, install } = await setUp(t);
  assert.equal(versionOf("torch", await install(release("1"), { torchIndex: url("gone") })), "2.2");
  assert.match(steps.at(-1), /several GB/);
});

test("the extra is added, outlasts an update, and gives way if it cannot be had", async (t) => {
  const { at, machine, release, install } = await setUp(t);
  const start = (wheel) => ensureServer(machine, wheel, (models) => install(wheel, models ? {} : undefined));
  const versions = (launch) => [versionOf("hypref_server", launch), versionOf("torch", launch)];
  const first = release("1");
  assert.deepEqual(versions(await start(first)), ["1", "none"]);
  await install(first, {});
  assert.deepEqual(versions(await start(first)), ["1", "2.2"]);
  assert.deepEqual(versions(await start(release("2"))), ["2", "2.2"]);
  await rm(at("usual/torch"), { recursive: true });
  assert.deepEqual(versions(await start(release("3"))), ["3", "none"]);
});

test("cancelling leaves nothing behind", async (t) => {
  const { url, machine, release, install } = await setUp(t);
  const aborter = new AbortController();
  const report = (step) => step.includes("torch") && aborter.abort(new Error("cancelled"));
  const cancelled = install(release("1"), { torchIndex: url("cpu") }, { report, signal: aborter.signal });
  await assert.rejects(cancelled, /cancelled/);
  assert.deepEqual(await readdir(machine.home), [".keep"]);
});

test("the CPU build is for Linux without a working NVIDIA GPU", async (t) => {
  const wantsCpuBuild = async (platform, files) => {
    const home = await folderWith(t, files);
    const machine = { env: { PATH: home }, home, untrusted: [], log: () => undefined };
    return Boolean((await torchBuildFor(machine, platform)).torchIndex);
  };
  assert.equal(await wantsCpuBuild("linux", {}), true);
  assert.equal(await wantsCpuBuild("linux", { "nvidia-smi": "#!/bin/sh\nexit 9\n" }), true);
  assert.equal(await wantsCpuBuild("linux", { "nvidia-smi": "#!/bin/sh\necho GPU 0\n" }), false);
  assert.equal(await wantsCpuBuild("darwin", {}), false);
});
