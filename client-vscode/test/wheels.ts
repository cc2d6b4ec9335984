import { execFileSync } from "node:child_process";
import path from "node:path";

// The Python that runs the test suite: it has hypref, and uv beside it.
export const PYTHON = path.resolve(process.env.HYPREF_TEST_PYTHON ?? "../.venv/bin/python");

const WRITE = `
import json, pathlib, sys, zipfile
index, name, version, module, metadata = json.loads(sys.argv[1])
folder = pathlib.Path(index, name)
folder.mkdir(parents=True, exist_ok=True)
wheel = folder / f"{name}-{version}-py3-none-any.whl"
with zipfile.ZipFile(wheel, "w") as archive:
    info = f"{name}-{version}.dist-info"
    archive.writestr(f"{module}.py", f"version = {version!r}")
    archive.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\\nName: {name}\\nVersion: {version}\\n{metadata}")
    archive.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n")
    archive.writestr(f"{info}/RECORD", "")
links = "".join(f'<a href="{each.name}">{each.name}</a>' for each in folder.glob("*.whl"))
(folder / "index.html").write_text(f"<!DOCTYPE html>{links}")
print(wheel, end="")
`;

/** Adds a wheel, whose one module says its version, to a package index in a folder. */
export function publish(index, name, version, { module = name, metadata = "" } = {}) {
  const wheel = JSON.stringify([index, name, version, module, metadata]);
  return execFileSync(PYTHON, ["-c", WRITE, wheel], { encoding: "utf8" });
}
