/** Finding and running other programs. Nothing here goes through a shell. */

import { execFile } from "node:child_process";
import { constants } from "node:fs";
import { access, realpath, stat } from "node:fs/promises";
import path from "node:path";

export interface Machine {
  env: NodeJS.ProcessEnv;
  /** The extension's own folder. Programs start there, so that they read no settings or modules from a workspace. */
  home: string;
  /** Folders that the user has not trusted; no program inside them is run. */
  untrusted: string[];
  log: (message: string) => void;
}

export interface Outcome {
  ok: boolean;
  output: string;
}

/** A problem that the user can fix. The message says how. */
export class SetupError extends Error {}

export const WINDOWS = process.platform === "win32";

const PATH_VARIABLE =
  /^(HF|HUGGINGFACE|HYPREF|TRANSFORMERS|PYTORCH|TORCH|XDG)_(?!\w*DISABLE)(\w+_)?(HOME|CACHE|PATH)$/;

/** `env` with paths such as `HF_HOME` resolved against `folder`, since the server starts in `Machine.home`. */
export function withAbsolutePaths(env: NodeJS.ProcessEnv, folder: string | undefined): NodeJS.ProcessEnv {
  const resolved = Object.entries(env).map(([name, value]) => {
    const isPath = value && PATH_VARIABLE.test(name) && !/^[~$%]/.test(value);
    return [name, isPath && folder ? path.resolve(folder, value) : value] as const;
  });
  return Object.fromEntries(resolved);
}

export function run(
  machine: Machine,
  program: string,
  args: string[],
  signal?: AbortSignal,
): Promise<Outcome> {
  machine.log(`> ${[program, ...args].join(" ")}`);
  return new Promise((resolve) => {
    const options = { cwd: machine.home, env: machine.env, signal, windowsHide: true, maxBuffer: 1 << 24 };
    execFile(program, args, options, (error, stdout, stderr) => {
      const output = (stdout + stderr).trim() || (error?.message ?? "");
      machine.log(output);
      resolve({ ok: error === null, output });
    });
  });
}

export async function findOnPath(machine: Machine, name: string): Promise<string | undefined> {
  const key = Object.keys(machine.env).find((key) => key.toUpperCase() === "PATH") ?? "PATH";
  const folders = (machine.env[key] ?? "").split(path.delimiter).filter((folder) => path.isAbsolute(folder));
  for (const folder of folders) {
    const program = path.join(folder, WINDOWS ? `${name}.exe` : name);
    if ((await isProgram(program)) && (await isAllowed(machine, program))) {
      return program;
    }
  }
  return undefined;
}

export async function isProgram(file: string): Promise<boolean> {
  try {
    await access(file, constants.X_OK);
    return (await stat(file)).isFile();
  } catch {
    return false;
  }
}

export async function isAllowed(machine: Machine, program: string): Promise<boolean> {
  const spellings = async (file: string): Promise<string[]> => [file, await realpath(file).catch(() => file)];
  const files = await spellings(program);
  const folders = (await Promise.all(machine.untrusted.map(spellings))).flat();
  return !folders.some((folder) => files.some((file) => isInside(folder, file)));
}

function isInside(folder: string, file: string): boolean {
  const route = path.relative(folder, file);
  return route.split(path.sep)[0] !== ".." && !path.isAbsolute(route);
}
