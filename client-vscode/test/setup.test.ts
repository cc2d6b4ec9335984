import assert from "node:assert/strict";
import { readdir, realpath, symlink } from "node:fs/promises";
import path from "node:path";
import { test } from "node:test";

import { installedServer, installServer } from "../src/server/install";
import { locateServer } from "../src/server/locate";
import { folderWith } from "./scratch";
import { publish, PYTHON } from "./wheels";

const script = (body) => `#!/bin/sh\n${body}\n`;

async function setUp(t, files = {}, env = {}, metadata = "") {
  const root = await folderWith(t, { "home/.keep": "", "bin/.keep": "", ...files });
  const at = (name) => path.join(root, name);
  const said = [];
  const machine = {
    env: { ...process.env, PATH: [at("work/bin"), "bin", at("bin")].join(path.delimiter), ...env },
    home: at("home"),
    untrusted: [],
    log: (message) => said.push(message),
  };
  const wheel = publish(at("own"), "hypref", "1", { module: "hypref_server", metadata });
  return { at, machine, said, installation: { wheel, report: () => undefined } };
}

test("the setting comes first, then the selected Python, then PATH", async (t) => {
  const files = { "bin/hypref": script(""), "work/own": script(""), "work/python": script("exit 1") };
  const { at, machine } = await setUp(t, files);
  const found = async (choices) =>
    (await locateServer(machine, { setting: "", workspaceFolder: at("work"), ...choices }))?.command;
  assert.equal(await found({ setting: "${workspaceFolder}/own", selectedPython: PYTHON }), at("work/own"));
  assert.equal(await found({ setting: PYTHON }), PYTHON);
  assert.equal(await found({ selectedPython: PYTHON }), PYTHON);
  assert.equal(await found({ selectedPython: at("work/python") }), at("bin/hypref"));
  await assert.rejects(found({ setting: "./missing" }), /not a program/);
  await assert.rejects(found({ setting: "./python" }), /a Python without hypref/);
});

test("nothing in an untrusted folder is chosen, even through a link", async (t) => {
  const { at, machine } = await setUp(t, { "work/bin/hypref": script(""), "work/python": script("") });
  await symlink(at("work/bin/hypref"), at("bin/hypref"));
  const choices = { setting: "./bin/hypref", workspaceFolder: at("work"), selectedPython: at("work/python") };
  assert.equal(await locateServer({ ...machine, untrusted: [at("work")] }, choices), undefined);
});

test("a Python that is too old is named", async (t) => {
  const { machine, installation } = await setUp(t, { "bin/python3": script("echo 3.9; exit 1") });
  await assert.rejects(
    installServer(machine, installation),
    /Python 3.11 or later is needed, and .*python3 is 3.9/,
  );
});

test("a Python without venv names the package", async (t) => {
  const python = script('[ "$1" = -c ] && exit 0; echo "ensurepip is not available"; exit 1');
  const { machine, installation } = await setUp(t, { "bin/python3": python });
  await assert.rejects(installServer(machine, installation), /python3-venv/);
});

test("without a package index the network is named and nothing is left behind", async (t) => {
  const offline = { PIP_NO_INDEX: "1", PIP_FIND_LINKS: "", PIP_CONFIG_FILE: "/dev/null" };
  const { machine, installation } = await setUp(t, {}, offline, "Requires-Dist: numpy\n");
  await assert.rejects(
    installServer(machine, { ...installation, selectedPython: PYTHON }),
    /Check the network/,
  );
  assert.deepEqual(await readdir(machine.home), [".keep"]);
});

test("uv is used where there is one, and the result is found again", async (t) => {
  const { at, machine, said, installation } = await setUp(t, {}, { UV_PYTHON_DOWNLOADS: "never" });
  await symlink(path.join(path.dirname(PYTHON), "uv"), at("bin/uv"));
  await symlink(await realpath(PYTHON), at("bin/python3"));
  assert.equal(await installedServer(machine, installation.wheel), undefined);
  const launch = await installServer(machine, installation);
  assert.deepEqual(await installedServer(machine, installation.wheel), launch);
  assert.ok(!said.some((line) => line.includes("-m venv")), said.join("\n"));
});
