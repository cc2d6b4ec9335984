/** Installs the wheel that the extension carries into an environment of its own. */

import { createHash } from "node:crypto";
import { mkdtemp, readdir, readFile, rename, rm, stat, utimes } from "node:fs/promises";
import path from "node:path";

import { hasServer, type Launch, launchWithPython } from "./locate";
import {
  findOnPath,
  isAllowed,
  isProgram,
  type Machine,
  type Outcome,
  run,
  SetupError,
  WINDOWS,
} from "./programs";

export interface Installation {
  wheel: string;
  /** Set to install the extra `models`. `torchIndex` is tried for torch before the usual index. */
  models?: { torchIndex?: string };
  selectedPython?: string;
  report: (step: string) => void;
  signal?: AbortSignal;
}

/** Installs packages into the new environment; from `index` alone, if there is one. */
type Installer = (args: string[], index?: string) => Promise<Outcome>;

const CPU_INDEX = "https://download.pytorch.org/whl/cpu";
const WITH_MODELS = "-models";
const TORCH_REQUIREMENT =
  "import re; from importlib.metadata import requires; " +
  "print(next(line for line in requires('hypref') if re.match(r'torch\\b', line)).partition(';')[0])";
const PYTHON_NAMES = ["python3", "python", "py", "python3.14", "python3.13", "python3.12", "python3.11"];
const VERSION_CHECK =
  "import sys; print('%d.%d' % sys.version_info[:2]); sys.exit(sys.version_info < (3, 11))";
const NETWORK_TROUBLE =
  /connect|network|dns|resolution|timed out|proxy|ssl|certificate|offline|versions: none/i;
const BY_HAND =
  "Mend that and retry, or install hypref yourself and name it in the setting hypref.server.path.";
const UNUSED_MILLISECONDS = 30 * 24 * 3600 * 1000;

export async function findWheel(folder: string): Promise<string> {
  const name = (await readdir(folder)).find((name) => name.endsWith(".whl"));
  if (!name) {
    throw new SetupError("This copy of the extension carries no server. Build it again with `make vscode`.");
  }
  return path.join(folder, name);
}

export async function installedServer(
  machine: Machine,
  wheel: string,
  models = false,
): Promise<Launch | undefined> {
  const folder = await environmentFor(machine, wheel, models);
  // Its Python is a link, which breaks when the Python that made it is removed.
  if (!(await isProgram(pythonIn(folder))) || !(await hasServer(machine, pythonIn(folder)))) {
    return undefined;
  }
  await utimes(folder, new Date(), new Date());
  return launchWithPython(pythonIn(folder));
}

/** The server that is there, or else a new one: with models if an earlier version of the extension had them. */
export async function ensureServer(
  machine: Machine,
  wheel: string,
  install: (models: boolean) => Promise<Launch>,
): Promise<Launch> {
  const found = (await installedServer(machine, wheel, true)) ?? (await installedServer(machine, wheel));
  if (!found && (await hasHadModels(machine))) {
    try {
      return await install(true);
    } catch (error) {
      machine.log(`Going on without models, which are offered again when needed: ${String(error)}`);
    }
  }
  return found ?? install(false);
}

async function hasHadModels(machine: Machine): Promise<boolean> {
  return (await readdir(machine.home)).some(
    (name) => name.startsWith("server-") && name.endsWith(WITH_MODELS),
  );
}

/**
 * Installs the server. It builds aside and then renames, so that neither a second window nor a crash leaves half
 * an environment. Models get an environment of their own, so the server that is running stays whole meanwhile.
 */
export async function installServer(machine: Machine, installation: Installation): Promise<Launch> {
  const [wheel, models] = [installation.wheel, Boolean(installation.models)];
  const folder = await environmentFor(machine, wheel, models);
  const draft = await mkdtemp(`${folder}-`);
  try {
    if (!(await installWithUv(machine, draft, installation))) {
      await installWithVenv(machine, draft, installation);
    }
    if (!(await installedServer(machine, wheel, models))) {
      await rm(folder, { recursive: true, force: true });
      await rename(draft, folder);
    }
  } finally {
    await rm(draft, { recursive: true, force: true, maxRetries: 5 }); // a cancelled installer takes a moment to end
  }
  await removeUnused(machine);
  return launchWithPython(pythonIn(folder));
}

async function installWithUv(machine: Machine, folder: string, installation: Installation): Promise<boolean> {
  const { report, signal } = installation;
  const uv = await findOnPath(machine, "uv");
  if (!uv) {
    return false;
  }
  report("creating an environment with uv");
  if (!(await run(machine, uv, ["venv", "--no-project", "--python", ">=3.11", folder], signal)).ok) {
    return false;
  }
  const command = ["pip", "install", "--python", pythonIn(folder)];
  const install: Installer = (args, index) =>
    run(machine, uv, [...command, ...(index ? ["--default-index", index] : []), ...args], signal);
  return (await installPackages(machine, folder, install, installation)).ok;
}

async function installWithVenv(machine: Machine, folder: string, installation: Installation): Promise<void> {
  const { models, report, signal } = installation;
  signal?.throwIfAborted();
  const python = await findPython(machine, installation.selectedPython);
  report("creating a Python environment");
  const created = await run(machine, python, ["-P", "-m", "venv", "--clear", folder], signal);
  signal?.throwIfAborted();
  if (!created.ok) {
    throw new SetupError(
      /ensurepip|No module named venv/.test(created.output)
        ? `${python} cannot create environments. Install its venv module (on Debian and Ubuntu, the package python3-venv), or install uv.`
        : `${python} could not create an environment (${lastLine(created.output)}). ${BY_HAND}`,
    );
  }
  const command = [
    "-P",
    "-m",
    "pip",
    "install",
    "--disable-pip-version-check",
    "--no-input",
    "--retries",
    "2",
  ];
  const install: Installer = (args, index) =>
    run(machine, pythonIn(folder), [...command, ...(index ? ["--index-url", index] : []), ...args], signal);
  const installed = await installPackages(machine, folder, install, installation);
  signal?.throwIfAborted();
  if (!installed.ok) {
    throw new SetupError(
      NETWORK_TROUBLE.test(installed.output)
        ? `The libraries that the server needs (${models ? "torch, transformers" : "numpy, pygls"} and others) could not be downloaded. Check the network, and pip's proxy or index settings.`
        : `The server could not be installed (${lastLine(installed.output)}). ${BY_HAND}`,
    );
  }
}

async function installPackages(
  machine: Machine,
  folder: string,
  install: Installer,
  installation: Installation,
): Promise<Outcome> {
  const { wheel, models, report, signal } = installation;
  report("installing the server and its libraries");
  const core = await install([wheel]);
  if (!core.ok || !models) {
    return core;
  }
  let step = "downloading torch and transformers";
  if (models.torchIndex) {
    report("downloading the CPU build of torch");
    // Within the wheel's range, or the next step would replace it.
    const wanted = await run(machine, pythonIn(folder), ["-P", "-c", TORCH_REQUIREMENT], signal);
    const { ok } = wanted.ok ? await install(["--no-deps", wanted.output], models.torchIndex) : wanted;
    step = ok
      ? "downloading transformers"
      : "the CPU build of torch could not be had; downloading the full one (several GB)";
  }
  signal?.throwIfAborted();
  report(step);
  return install([`${wheel}[models]`]);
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

async function environmentFor(machine: Machine, wheel: string, models: boolean): Promise<string> {
  const digest = createHash("sha256")
    .update(await readFile(wheel))
    .digest("hex");
  return path.join(machine.home, `server-${digest.slice(0, 12)}${models ? WITH_MODELS : ""}`);
}

function pythonIn(environment: string): string {
  return WINDOWS ? path.join(environment, "Scripts", "python.exe") : path.join(environment, "bin", "python");
}

/** Removes environments that have long been unused: another window may still run an earlier version. */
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

export interface TorchBuild {
  torchIndex?: string;
  /** The size of the whole extra's download, in words. */
  download: string;
}

/** Which build of torch suits a machine. On Linux the usual one brings several GB of CUDA with it. */
export async function torchBuildFor(machine: Machine, platform = process.platform): Promise<TorchBuild> {
  if (platform !== "linux") {
    return { download: "about 300 MB" };
  }
  const lister = await findOnPath(machine, "nvidia-smi");
  return lister && (await run(machine, lister, ["-L"])).ok
    ? { download: "several GB, with CUDA for your GPU" }
    : { torchIndex: CPU_INDEX, download: "about 300 MB, or several GB if PyTorch's CPU build cannot be had" };
}
