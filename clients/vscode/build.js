// Writes dist/: the extension, and beside it the chat view from web/dist with the chunks that it loads.
import fs from "node:fs";
import { fileURLToPath } from "node:url";

import { build } from "esbuild";

import "../web/build.js";

const here = fileURLToPath(new URL(".", import.meta.url));
process.chdir(here);

// Each `import * as vscode` would otherwise copy the whole API as the extension loads.
const oneImport = {
  name: "vscode",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^vscode$/ }, ({ path, namespace }) =>
      namespace === "api" ? { path, external: true } : { path, namespace: "api" },
    );
    onLoad({ filter: /^/, namespace: "api" }, () => ({ contents: 'export * from "vscode"' }));
  },
};

fs.rmSync("dist", { recursive: true, force: true });
await build({
  absWorkingDir: here,
  entryPoints: ["src/extension.ts"],
  outfile: "dist/extension.cjs",
  bundle: true,
  minify: true,
  platform: "node",
  target: "node20",
  plugins: [oneImport],
  alias: { "@preact/signals": "@preact/signals-core" }, // The same signals, without Preact.
  logLevel: "warning",
});
for (const name of ["webview.js", "webview.css", "chunks", "NOTICES.txt"]) {
  fs.cpSync(`../web/dist/${name}`, `dist/view/${name}`, { recursive: true });
}
fs.copyFileSync("../../LICENSE", "dist/LICENSE");
