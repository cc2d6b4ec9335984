import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";

/** Every file can be run, so that a shell script can stand in for a program. */
export async function folderWith(t, files) {
  const folder = await mkdtemp(path.join(tmpdir(), "scratch-"));
  t.after(() => rm(folder, { recursive: true, force: true }));
  for (const [name, text] of Object.entries(files)) {
    await mkdir(path.dirname(path.join(folder, name)), { recursive: true });
    await writeFile(path.join(folder, name), String(text), { mode: 0o755 });
  }
  return folder;
}
