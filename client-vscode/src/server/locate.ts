/** Looks for a server that is installed already. */

import { homedir } from "node:os";
import path from "node:path";

import { findOnPath, isAllowed, isProgram, type Machine, run, SetupError } from "./programs";

export interface Launch {
  command: string;
  args: string[];
}

export interface Choices {
  setting: string;
  workspaceFolder?: string;
  selectedPython?: string;
}

const HAS_SERVER = "import importlib.util, sys; sys.exit(importlib.util.find_spec('hypref_server') is None)";

/** The command to start the server in a Python. `-P` keeps a user's own `tokenize.py` off the module path. */
export function launchWithPython(python: string): Launch {
  return { command: python, args: ["-P", "-m", "hypref_server", "serve"] };
}

/** Finds a server by the setting, then in the selected Python environment, then on PATH. */
export async function locateServer(machine: Machine, choices: Choices): Promise<Launch | undefined> {
  const configured = choices.setting ? await fromSetting(machine, choices) : undefined;
  if (configured) {
    return configured;
  }
  const python = choices.selectedPython;
  if (python && (await isAllowed(machine, python)) && (await hasServer(machine, python))) {
    return launchWithPython(python);
  }
  const command = await findOnPath(machine, "hypref");
  return command ? { command, args: ["serve"] } : undefined;
}

async function fromSetting(
  machine: Machine,
  { setting, workspaceFolder }: Choices,
): Promise<Launch | undefined> {
  const base = workspaceFolder ?? homedir();
  const written = setting.replace("${workspaceFolder}", () => base).replace(/^~(?=[\\/])/, homedir);
  const program = /[\\/]/.test(written) ? path.resolve(base, written) : await findOnPath(machine, written);
  if (program && !(await isAllowed(machine, program))) {
    machine.log(`Not running ${program}: it is in a folder that is not trusted.`);
    return undefined;
  }
  if (!program || !(await isProgram(program))) {
    throw new SetupError(
      `The setting hypref.server.path names ${setting}, which is not a program. Correct or clear it.`,
    );
  }
  if (!/^python/i.test(path.basename(program))) {
    return { command: program, args: ["serve"] };
  }
  if (!(await hasServer(machine, program))) {
    throw new SetupError(
      `The setting hypref.server.path names ${setting}, a Python without hypref. Correct or clear it.`,
    );
  }
  return launchWithPython(program);
}

export async function hasServer(machine: Machine, python: string): Promise<boolean> {
  return (await run(machine, python, ["-P", "-c", HAS_SERVER])).ok;
}
