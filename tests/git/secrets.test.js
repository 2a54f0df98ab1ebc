import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";

import { choose, done, lacks } from "../support/js/calls.js";
import { awsKey, hooks, privateKey, ship, withRepository } from "./repository.js";

const needsGh = { skip: lacks("gh", "--version") };
const publish = ship({ action: "publish", repository: "orchard" });
const findings = (text) => text.match(/(?<=^- ).*/gm);

test("publishing refuses keys and secret files anywhere in the history", needsGh, async (t) => {
  const box = await withRepository(t, [publish], { permissions: { deny: ["Read(private/**)"] } });
  const files = {
    "a copy": "WORD=hush\n",
    "b/.ENV": "WORD=hush\n",
    "b/.env.example": "KEY=AKIAIOSFODNN7EXAMPLE\nURL=postgres://me:your_password@db.test/a\n",
    "c.bin": Buffer.from(`\xff\0\n${awsKey}\0`, "latin1"),
    "d.ps1": Buffer.from(`\ufeff$token = "${box.env.GH_TOKEN}"`, "utf16le"),
    "e.json": JSON.stringify({ key: privateKey }),
    "private/plan.txt": "Sell the farm",
  };
  const added = box.commit(files);
  box.commit(Object.fromEntries(Object.keys(files).map((name) => [name, null])));
  const told = box.commit({ f: "" }, `Use ${awsKey}`);
  box.git("switch", "-c", "side", "HEAD~");
  box.commit({ g: "" });
  box.git("switch", "main");
  box.git("merge", "--no-commit", "side");
  const merged = box.commit({ "in merge": `db = "postgres://app:${"Zk3qP9xLm2Vw7"}@db.test/a"` });
  box.git("replace", added, `${added}~`);

  const [text] = await box.texts();
  assert.deepEqual(findings(text), [
    `the message in commit ${told} holds an AWS access key`,
    `b/.ENV in commit ${added} is a secret file`,
    `c.bin:2 in commit ${added} holds an AWS access key`,
    `d.ps1:1 in commit ${added} holds one of the user's own keys`,
    `e.json:1 in commit ${added} holds a private key`,
    `private/plan.txt in commit ${added} is kept from being read by a permission rule`,
    `in merge:1 in commit ${merged} holds a password in an address`,
  ]);
  assert.ok(!text.includes(awsKey));
  assert.deepEqual([box.mutations, box.pushed()], [[], ""]);
});

test("a key is found in whichever commit brought it", needsGh, async (t) => {
  let seed = 11;
  const below = (n) => (seed = (seed * 48271) % 2147483647) % n;
  const box = await withRepository(t, [publish]);
  const texts = ["", "", ""];
  const planted = [];
  for (let n = 0; n < 24; n++) {
    const file = below(3);
    const plants = below(3) === 0;
    const line = plants ? `id = ${awsKey.slice(0, -1)}${String.fromCharCode(65 + n)}\r\n` : `line ${n}\r\n`;
    texts[file] = (below(4) === 0 ? "" : texts[file]) + line;
    const commit = box.commit({ [file]: texts[file] });
    if (plants)
      planted.push(`${file}:${texts[file].split("\n").length - 1} in commit ${commit} holds an AWS access key`);
  }
  assert.deepEqual(findings((await box.texts())[0]), planted);
});

for (const settings of [{ mode: "ask" }, { mode: "ask", hooks }]) {
  test(`what is committed while the question waits is looked at, with ${Object.keys(settings)}`, needsGh, async (t) => {
    const box = await withRepository(t, [publish], settings);
    const user = await box.user();
    user.onChoice = (question) => (box.commit({ id_rsa: "hush" }), choose(question, "Allow once"));
    assert.match((await user.texts())[0], /id_rsa in commit \w+ is a secret file/);
    assert.deepEqual([box.mutations, box.pushed()], [[], ""]);
  });
}

test("twenty findings are listed, and keys that are out already do not count, however many", async (t) => {
  const commit = (body) => ship({ action: "commit", title: "More", body, paths: ["keys"] });
  const box = await withRepository(t, [commit(`${awsKey}\n`.repeat(21)), commit("")]);
  const keys = Array.from({ length: 30_000 }, (_, n) => `${"glpat"}-Q7TZ3MNB5XW2KD4Rabcd${n}\n`).join("");
  box.commit({ keys });
  box.write("keys", `${keys}pears\n`);
  assert.equal(findings((await box.texts())[0]).length, 20);
  assert.equal(box.git("log", "-1", "--format=%s"), "More\n");
});

test("a pull request and a commit refuse them too, and a subfolder is not published", needsGh, async (t) => {
  const request = (body) => ship({ action: "pull_request", title: "Pears", body, branch: "pears" });
  const commit = (paths) => ship({ action: "commit", title: "All", paths });
  const box = await withRepository(t, [request(awsKey), commit(["."]), commit([]), done, publish]);
  box.addOrigin();
  const head = box.commit({ "sub/b.txt": awsKey });
  box.write("server.key", "hush");
  box.write("c.txt", privateKey);
  box.git("add", "c.txt");
  const [pulled, all, staged] = (await box.texts()).map(findings);
  assert.deepEqual(pulled, [
    "the title or body holds an AWS access key",
    `sub/b.txt:1 in commit ${head} holds an AWS access key`,
  ]);
  assert.deepEqual(all, ["server.key is a secret file", "c.txt:1 holds a private key"]);
  assert.deepEqual(staged, ["c.txt:1 holds a private key"]);
  assert.match((await (await box.user({ cwd: join(box.cwd, "sub") })).texts())[0], /only a part of the repository/);
  assert.deepEqual([box.git("log", "-1", "--format=%s"), box.pushed()], ["Change\n", "main Plant the orchard\n"]);
});

test("an object that is too large to check is refused", needsGh, async (t) => {
  const box = await withRepository(t, [publish]);
  box.git("config", "core.compression", "1");
  box.commit({ huge: Buffer.alloc(101 << 20) });
  assert.match((await box.texts())[0], /huge is over the limit of 100 MiB/);
});
