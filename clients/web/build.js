// Writes web/dist: the browser app, the webview's entry, and the chunks that both load on demand.
import fs from "node:fs";
import { fileURLToPath } from "node:url";

import { build } from "esbuild";

process.chdir(fileURLToPath(new URL(".", import.meta.url)));

fs.rmSync("dist", { recursive: true, force: true });
await build({
  absWorkingDir: process.cwd(),
  entryPoints: { app: "src/app/main.tsx", webview: "../vscode/src/webview.ts" },
  outdir: "dist",
  chunkNames: "chunks/[name]-[hash]",
  bundle: true,
  splitting: true,
  minify: true,
  format: "esm",
  target: "es2022",
  logLevel: "warning",
});
fs.cpSync("src/app/public", "dist", { recursive: true });

// Minifying drops the notices that the bundled libraries require.
const { packages } = JSON.parse(fs.readFileSync("../package-lock.json", "utf8"));
const notices = Object.entries(packages)
  .filter(([folder, { dev }]) => folder && !dev && !folder.includes("@types/") && fs.existsSync(`../${folder}`))
  .map(([folder, { version, license }]) => {
    const files = fs.readdirSync(`../${folder}`).filter((name) => /licen[cs]e|copying|notice/i.test(name));
    const texts = files.map((name) => fs.readFileSync(`../${folder}/${name}`, "utf8").trim());
    return `== ${folder.split("node_modules/").at(-1)} ${version}\n\n${texts.join("\n\n") || license}\n`;
  });
fs.writeFileSync("dist/NOTICES.txt", notices.join("\n"));
