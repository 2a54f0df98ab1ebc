// Writes web/dist: the browser app, the webview's entry, and the chunks that both load on demand.
import fs from "node:fs";
import { fileURLToPath } from "node:url";

import { build } from "esbuild";

process.chdir(fileURLToPath(new URL(".", import.meta.url)));
const entries = { app: "src/app/main.tsx", webview: "../vscode/src/webview.ts" };

fs.rmSync("dist", { recursive: true, force: true });
await build({
  absWorkingDir: process.cwd(),
  entryPoints: Object.fromEntries(Object.entries(entries).filter(([, path]) => fs.existsSync(path))),
  outdir: "dist",
  chunkNames: "chunks/[name]-[hash]",
  bundle: true,
  splitting: true,
  minify: true,
  format: "esm",
  target: "es2022",
  logLevel: "warning",
});
if (fs.existsSync("src/app/public")) fs.cpSync("src/app/public", "dist", { recursive: true });
