// Each way of installing gives a user who is not root a whole tenon, which needs nothing of the checkout.
import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, test } from "node:test";

import { eventually } from "../support/js/eventually.js";
import { build, firstLine, repository, sandbox } from "../support/js/sandbox.js";

const user = process.getuid() === 0 ? { uid: 65_534, gid: 65_534 } : {};
const text = (program, args, options) => execFileSync(program, args, { encoding: "utf8", stdio: "pipe", ...options });
const script = (name, ...args) =>
  text(join(repository, "scripts", name), args, { env: { ...process.env, TENON_BUILD: build } });
const filesIn = (folder) =>
  text("find", [".", "!", "-type", "d", "-printf", "%P\n"], { cwd: folder }).match(/.+/g) ?? [];
const isRelease = fs.readFileSync(join(build, "CMakeCache.txt"), "utf8").includes("CMAKE_BUILD_TYPE:STRING=Release");

const replies = [
  [{ calls: "read", with: { path: "a.txt" } }],
  [{ calls: "edit", with: { path: "a.txt", old_string: "old", new_string: "new" } }],
  [{ calls: "bash", with: { command: "id -u > user.txt" } }],
  [{ says: "Done." }],
  [{ calls: "bash", with: { command: "echo $((6 * 7)) > b.txt" } }],
  [{ says: "Done again." }],
];

// A user with the usual folders under their home, and tenon at `prefix` there.
async function account(t, prefix) {
  const box = await sandbox(t, replies);
  const home = join(box.root, "user");
  fs.mkdirSync(home);
  const options = { cwd: box.cwd, env: { ...box.env, HOME: home, TENON_HOME: undefined }, ...user };
  const program = join(home, prefix, "bin/tenon");
  const tenon = (...args) => text(program, args, options);
  box.defer(() => fs.existsSync(program) && tenon("daemon", "stop"));
  return { ...box, home, prefix: join(home, prefix), program, options, tenon };
}

async function works({ root, cwd, prefix, program, options, tenon, read }) {
  if (user.uid) text("chown", ["-R", `${user.uid}:${user.gid}`, root]);
  assert.equal(tenon("run", "--mode", "bypass", "--model", "anthropic/scripted", "Renew it").trim(), "Done.");
  assert.equal(read("a.txt"), "new\n");
  assert.equal(Number(read("user.txt")), user.uid ?? process.getuid());
  tenon("undo");
  assert.equal(read("a.txt"), "old\n");
  assert.deepEqual(filesIn(cwd), ["a.txt"]);

  const web = spawn(program, ["web", "--no-open", "--port", "0"], { ...options, stdio: ["ignore", "pipe", "ignore"] });
  try {
    const url = await firstLine(web);
    assert.match(await (await fetch(url)).text(), /app\.js/);
    const app = await (await fetch(`${url}app.js`)).text();
    assert.ok(app === fs.readFileSync(join(prefix, "lib/tenon/web/app.js"), "utf8"));
  } finally {
    if (web.kill()) await once(web, "exit");
  }

  for (const part of ["lib/tenon/tenon.vsix", "share/nvim/site/pack/tenon/opt/tenon/plugin/tenon.lua"])
    assert.ok(fs.existsSync(join(prefix, part)), part);
  assert.match(fs.readFileSync(join(prefix, "share/doc/tenon/notices/web"), "utf8"), /== preact .*\n\n.*MIT/);
  const folders = ["bin", "lib", "share/doc", "share/nvim"].map((name) => join(prefix, name));
  assert.equal(text("find", [...folders, "-type", "l", "-o", "!", "-perm", "-o=r"]), "");
  assert.doesNotMatch(text("file", [program, `${program}d`]), /not stripped/);
  if (!isRelease) return; // Assertions and sanitizers name their sources.
  assert.equal(spawnSync("grep", ["-rlF", `${resolve(repository)}/`, ...folders], { encoding: "utf8" }).stdout, "");
  assert.ok(parseInt(text("du", ["-sbc", ...folders]).match(/.+/g).at(-1)) < 34e6);
}

test("scripts/install, again over an older daemon that runs, and then --remove", async (t) => {
  const box = await account(t, ".local");
  script("install", box.prefix);
  const installed = filesIn(box.prefix);
  assert.deepEqual(installed.sort(), filesOfCMake(box.root).sort());
  const version = text(box.program, ["--version"]).trim().split(" ")[1];
  const older = version.replaceAll(/\d/g, "0");
  for (const path of [box.program, `${box.program}d`])
    fs.writeFileSync(path, fs.readFileSync(path, "latin1").replaceAll(`${version}\0`, `${older}\0`), "latin1");
  await works(box);

  const status = () => JSON.parse(box.tenon("daemon", "status", "--json"));
  const before = status();
  assert.equal(before.version, older);
  fs.writeFileSync(join(box.prefix, "lib/tenon/web/stale.js"), "");
  script("install", box.prefix);
  assert.ok(!fs.existsSync(join(box.prefix, "lib/tenon/web/stale.js")));
  box.tenon("run", "--continue", "Count");
  await eventually(() => assert.deepEqual(status(), { ...before, version }));
  assert.equal(box.read("b.txt"), "42\n");

  box.tenon("daemon", "stop");
  const own = filesIn(box.prefix).filter((name) => !installed.includes(name));
  assert.ok(own.includes("share/tenon/tenon.db"));
  script("install", "--remove", box.prefix);
  assert.deepEqual(filesIn(box.prefix).sort(), own.sort());
});

test("scripts/install neither replaces nor removes a folder that it did not make", async (t) => {
  const box = await sandbox(t, [], { "lib/tenon/mine.c": "" });
  for (const args of [[box.cwd], ["--remove", box.cwd]])
    assert.throws(() => script("install", ...args), /lib\/tenon is not an installed part/);
  assert.deepEqual(filesIn(box.cwd), ["lib/tenon/mine.c"]);
});

function filesOfCMake(root) {
  text("cmake", ["--install", build, "--prefix", join(root, "plain")]);
  return filesIn(join(root, "plain"));
}

const skip = spawnSync("dpkg", ["--version"]).status !== 0 && "packages are made only where there is dpkg";
const folder = fs.mkdtempSync(join(tmpdir(), "tenon-packages-"));
after(() => fs.rmSync(folder, { recursive: true }));
let made;
const packaged = (ending) => (made ??= script("package", folder).split("\n")).find((path) => path.endsWith(ending));

test("the tarball", { skip }, async (t) => {
  const box = await account(t, "any where");
  fs.mkdirSync(box.prefix);
  text("tar", ["-xzf", packaged(".tar.gz"), "-C", box.prefix, "--strip-components", "1"]);
  await works(box);
  assert.ok(fs.readFileSync(packaged(".vsix")).equals(fs.readFileSync(join(box.prefix, "lib/tenon/tenon.vsix"))));
});

test("the .deb", { skip }, async (t) => {
  const box = await account(t, "root/usr");
  text("dpkg-deb", ["--extract", packaged(".deb"), join(box.home, "root")]);
  await works(box);
  const depends = text("dpkg-deb", ["--field", packaged(".deb"), "Depends"]);
  for (const name of ["bubblewrap", "ripgrep", "libc6", "libssl3"]) assert.ok(depends.includes(name), name);
  const files = filesIn(join(box.prefix, "share"));
  for (const name of ["zsh/vendor-completions/_tenon", "man/man1/tenon.1.gz", "doc/tenon/copyright"])
    assert.ok(files.includes(name), name);
  for (const name of ["c6", "cli11", "cmark-gfm", "pcre2", "tree-sitter", "tree-sitter-bash", "webp", "zstd"])
    assert.ok(files.includes(`doc/tenon/notices/${name}`), name);
});
