/** Installs the wheel that the extension carries into an environment of its own. */

import { createHash } from "node:crypto";
import { mkdtemp, readdir, readFile, rename, rm, stat, utimes } from "node:fs/promises";
import path from "node:path";

import { hasServer, type Launch, launchWithPython } from "./locate";
import { findOnPath, isAllowed, isProgram, type Machine, run, SetupError, WINDOWS } from "./programs";

export interface Installation {
  wheel: string;
  selectedPython?: string;
  report: (step: string) => void;
  signal?: AbortSignal;
}

const PYTHON_NAMES = ["python3", "python", "py", "python3.14", "python3.13", "python3.12", "python3.11"];
const VERSION_CHECK =
  "import sys; print('%d.%d' % sys.version_info[:2]); sys.exit(sys.version_info < (3, 11))";
const NETWORK_TROUBLE =
  /connect|network|dns|resolution|timed out|proxy|ssl|certificate|offline|versions: none/i;
const UNUSED_MILLISECONDS = 30 * 24 * 3600 * 1000;

export async function findWheel(folder: string): Promise<string> {
  const name = (await readdir(folder)).find((name) => name.endsWith(".whl"));
  if (!name) {
    throw new SetupError("This copy of the extension carries no server. Build it again with `make vscode`.");
  }
  return path.join(folder, name);
}

export async function installedServer(machine: Machine, wheel: string): Promise<Launch | undefined> {
  const folder = await environmentFor(machine, wheel);
  // Its Python is a link, which breaks when the Python that made it is removed.
  if (!(await isProgram(pythonIn(folder))) || !(await hasServer(machine, pythonIn(folder)))) {
    return undefined;
  }
  await utimes(folder, new Date(), new Date());
  return launchWithPython(pythonIn(folder));
}

/** Builds aside and then renames, so that neither a second window nor a crash leaves half an environment. */
export async function installServer(machine: Machine, installation: Installation): Promise<Launch> {
  const folder = await environmentFor(machine, installation.wheel);
  const draft = await mkdtemp(`${folder}-`);
  try {
    if (!(await installWithUv(machine, draft, installation))) {
      await installWithVenv(machine, draft, installation);
    }
    if (!(await installedServer(machine, installation.wheel))) {
      await rm(folder, { recursive: true, force: true });
      await rename(draft, folder);
    }
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
  await removeUnused(machine);
  return launchWithPython(pythonIn(folder));
}

async function installWithUv(
  machine: Machine,
  folder: string,
  { wheel, report, signal }: Installation,
): Promise<boolean> {
  const uv = await findOnPath(machine, "uv");
  if (!uv) {
    return false;
  }
  report("creating an environment with uv");
  if (!(await run(machine, uv, ["venv", "--no-project", "--python", ">=3.11", folder], signal)).ok) {
    return false;
  }
  report("installing the server and its libraries");
  return (await run(machine, uv, ["pip", "install", "--python", pythonIn(folder), wheel], signal)).ok;
}

async function installWithVenv(machine: Machine, folder: string, installation: Installation): Promise<void> {
  const { wheel, report, signal } = installation;
  const python = await findPython(machine, installation.selectedPython);
  report("creating a Python environment");
  const created = await run(machine, python, ["-P", "-m", "venv", "--clear", folder], signal);
  signal?.throwIfAborted();
  if (!created.ok) {
    throw new SetupError(
      /ensurepip|No module named venv/.test(created.output)
        ? `${python} cannot create environments. Install its venv module (on Debian and Ubuntu, the package python3-venv), or install uv.`
        : `${python} could not create an environment: ${lastLine(created.output)}`,
    );
  }
  report("installing the server and its libraries");
  const args = [
    "-P",
    "-m",
    "pip",
    "install",
    "--disable-pip-version-check",
    "--no-input",
    "--retries",
    "2",
    wheel,
  ];
  const installed = await run(machine, pythonIn(folder), args, signal);
  signal?.throwIfAborted();
  if (!installed.ok) {
    throw new SetupError(
      NETWORK_TROUBLE.test(installed.output)
        ? "The libraries that the server needs (numpy, pygls and others) could not be downloaded. Check the network, and pip's proxy or index settings."
        : `The server could not be installed: ${lastLine(installed.output)}`,
    );
  }
}

async function findPython(machine: Machine, selected: string | undefined): Promise<string> {
  const onPath = await Promise.all(PYTHON_NAMES.map((name) => findOnPath(machine, name)));
  let tooOld = "";
  for (const python of [selected, ...onPath]) {
    if (python && (await isAllowed(machine, python))) {
      const { ok, output } = await run(machine, python, ["-c", VERSION_CHECK]);
      if (ok) {
        return python;
      }
      tooOld ||= /^\d+\.\d+$/.test(output) ? `, and ${python} is ${output}` : "";
    }
  }
  throw new SetupError(
    `Python 3.11 or later is needed${tooOld}. Install it from python.org or with your package manager, or install uv.`,
  );
}

async function environmentFor(machine: Machine, wheel: string): Promise<string> {
  const digest = createHash("sha256")
    .update(await readFile(wheel))
    .digest("hex");
  return path.join(machine.home, `server-${digest.slice(0, 12)}`);
}

function pythonIn(environment: string): string {
  return WINDOWS ? path.join(environment, "Scripts", "python.exe") : path.join(environment, "bin", "python");
}

/** Not at once: another window may still be running an earlier version of the extension. */
async function removeUnused(machine: Machine): Promise<void> {
  for (const name of (await readdir(machine.home)).filter((name) => name.startsWith("server-"))) {
    const folder = path.join(machine.home, name);
    try {
      if (Date.now() - (await stat(folder)).mtimeMs > UNUSED_MILLISECONDS) {
        await rm(folder, { recursive: true, force: true });
      }
    } catch (error) {
      machine.log(`Could not remove ${folder}: ${String(error)}`);
    }
  }
}

function lastLine(output: string): string {
  return output.split("\n").at(-1) ?? "";
}
