// Bundles the extension with the example and the schema. `make vsix` puts the server's wheel in `bundled` first.
import { cpSync, existsSync, readdirSync, rmSync } from "node:fs";
import { build } from "esbuild";

if (!existsSync("bundled") || !readdirSync("bundled").some((name) => name.endsWith(".whl"))) {
  throw new Error(
    "There is no wheel in client-vscode/bundled. Run `make vsix` at the top of the repository.",
  );
}
rmSync("bundled/example", { recursive: true, force: true });
cpSync("../examples", "bundled/example", { recursive: true });
cpSync("../hypref.schema.json", "bundled/hypref.schema.json");
await build({
  entryPoints: ["src/extension.ts"],
  outfile: "dist/extension.js",
  bundle: true,
  minify: true,
  platform: "node",
  target: "node20",
  external: ["vscode"],
});
const pages = { line: "src/pages/line.ts", table: "src/pages/table/main.ts" };
await build({ entryPoints: pages, outdir: "dist", bundle: true, minify: true });
