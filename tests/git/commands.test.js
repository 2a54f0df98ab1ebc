import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { choose, done, lacks, project, textOf } from "../support/js/calls.js";
import { address, awsKey, hooks, ship, withRepository } from "./repository.js";

const needsGh = { skip: lacks("gh", "--version") };
const noSandbox = lacks("bwrap", "--unshare-all", "--ro-bind", "/", "/", "true");

test("/commit takes one reply and one approval, and shows no secret", { skip: noSandbox }, async (t) => {
  const title = `Don't pick "$(touch x)" pears`;
  const paths = ["a.txt", "[id].txt", "new dir", "gone.txt"];
  const box = await withRepository(t, [ship({ action: "commit", title, body: "Why:\n\n- `ripe`", paths })], {
    mode: "ask",
  });
  box.commit({ ".env": "WORD=first\n", "gone.txt": "x" }, "Add settings");
  box.git("rm", "gone.txt");
  const files = {
    "a.txt": "pears\n",
    ".env": "WORD=hush\n",
    "[id].txt": "1",
    "i.txt": "2",
    "new dir/b": "3",
    staged: "4",
  };
  for (const [name, text] of Object.entries(files)) box.write(name, text);
  box.git("add", "staged");
  box.write(".git/hooks/pre-commit", "#!/bin/sh\necho the hook ran\n");
  fs.chmodSync(join(box.cwd, ".git/hooks/pre-commit"), 0o755);

  const user = await box.user();
  await user.prompt("/commit all but the notes");
  assert.match(
    await box.request(1),
    /all but the notes[^]*\?\? i.txt[^]*-apples\\n\+pears[^]*Add settings\\nPlant the orchard/,
  );
  assert.doesNotMatch(await box.request(2), /hush/);
  assert.match(await box.request(2), /the hook ran/);
  assert.equal(user.questions.length, 1);
  assert.match(textOf(user.questions[0].toolCall), /git commit -m/);
  assert.equal(box.git("log", "-1", "--format=%B").trim(), `${title}\n\nWhy:\n\n- \`ripe\``);
  assert.equal(box.git("status", "--short"), " M .env\nA  staged\n?? i.txt\n");
});

test("a commit of what is staged leaves the rest, and a deny rule holds", async (t) => {
  const calls = [
    ship({ action: "commit", title: "Stage", branch: "other" }),
    ship({ action: "commit", title: "Stage" }),
  ];
  const box = await withRepository(t, calls, { permissions: { deny: ["Bash(git switch *)"] } });
  box.write("a.txt", "staged\n");
  box.git("add", "a.txt");
  box.write("a.txt", `not staged ${awsKey}\n`);
  assert.match((await box.texts())[0], /deny rule/);
  assert.equal(box.git("show", "main:a.txt"), "staged\n");
});

test("/review has a reviewer of its own look at the right change", async (t) => {
  const report = [{ says: "a.txt:1 is unripe." }];
  const box = await withRepository(t, [report, done, report, done, report, done, report]);
  const user = await box.user();
  await assert.rejects(user.prompt("/review"), /nothing to review/);
  box.git("switch", "-c", "pears");
  const first = box.commit({ "a.txt": "pears\n" }, "Swap the fruit");
  box.commit({ "b.txt": "plums\n" });

  await user.prompt("/review");
  assert.match(await box.request(1), /You review code[^]*Swap the fruit[^]*\+pears[^]*\+plums/);
  assert.match(await box.request(2), /a.txt:1 is unripe/);
  assert.doesNotMatch(await box.request(2), /You review code|plums/);
  box.write("a.txt", "figs\n");
  await user.prompt("/review mind the edges");
  assert.match(await box.request(3), /mind the edges[^]*-pears\\n\+figs/);
  await user.prompt(`/review ${first}`);
  assert.doesNotMatch(await box.request(5), /plums|figs/);
  await user.prompt(`/review ${first}..HEAD`);
  assert.match(await box.request(7), /\+plums/);
  assert.doesNotMatch(await box.request(7), /\+pears/);
});

test("/review takes no stray file for the change, and no empty change", async (t) => {
  const box = await withRepository(t, [done]);
  box.git("switch", "-c", "pears");
  box.write("stray", "");
  const user = await box.user();
  await assert.rejects(user.prompt("/review main"), /no commit that main lacks/);
  box.write("a.txt", "pears\n");
  box.git("commit", "-am", "Swap the fruit");
  await user.prompt("/review");
  assert.match(await box.request(1), /\?\? stray[^]*\+pears/);
});

for (const settings of [{ mode: "bypass" }, { mode: "bypass", hooks }, { mode: "auto" }, { mode: "auto", sandbox: { enabled: false } }]) {
  test(`no diff shows a secret or denied file with ${JSON.stringify(settings)}`, async (t) => {
    const permissions = { deny: ["Read(private/**)"] };
    const box = await withRepository(t, Array(8).fill(done), { ...settings, permissions });
    box.commit({ "sub/gone.key": "hush\n" });
    box.git("switch", "-c", "pears");
    const odd = "sub/private/it's [é]\n";
    box.commit({ ".env": "hush\n", [odd]: "hush\n", "a.txt": "pears\n" });
    box.git("tag", "-am", "First", "v1");
    box.git("rm", "sub/gone.key");
    for (const name of [".env", ".env.local", odd]) box.write(name, "hush again\n");
    box.git("add", ".env.local");
    box.write("a.txt", "pears and figs\n");

    const user = await box.user({ cwd: join(box.cwd, "sub") });
    const requests = { "/commit": 1, "/pr": 2, "/review": 3, "/review v1": 5, "/review main..HEAD": 7 };
    for (const [command, n] of Object.entries(requests)) {
      await user.prompt(command);
      assert.match(await box.request(n), /Left out[^]*\+pears/, command);
      assert.doesNotMatch(await box.request(n), /hush/, command);
    }
  });
}

test("/review takes a pull request's number", needsGh, async (t) => {
  const box = await withRepository(t, [done]);
  box.addOrigin();
  await (await box.user()).prompt("/review #7");
  assert.match(await box.request(1), /Ripen pears[^]*\+ripe pears/);
});

test("/review leaves the secret and denied files out of a pull request, however long", needsGh, async (t) => {
  const box = await withRepository(t, [done, done, done], { hooks, permissions: { deny: ["Read(private/**)"] } });
  box.commit({ "old.key": "hush\n", "moved.key": "hush\n".repeat(9) });
  box.addOrigin();
  box.commit({
    ".env": "hush\n".repeat(30_000),
    "a.txt": "pears\n++ b/.env\n",
    "old.key": null,
    "moved.key": null,
    moved: `${"hush\n".repeat(9)}more\n`,
    'private/"é"\t': "hush\n",
    "with space/.env": "hush\n",
    z: "plums\n",
  });
  box.pullDiff = box.git("diff", "HEAD~");
  const user = await box.user();
  await user.prompt("/review #7");
  assert.match(await box.request(1), /Left out[^]*\.env[^]*Ripen pears[^]*\+pears[^]*\+plums/);
  assert.doesNotMatch((await box.request(1)) + JSON.stringify(user.updates), /hush/);

  box.pullDiff = `diff --git a/.env b/.env\n+++ b/.env\n@@\n${`+${"hush".repeat(250)}\n`.repeat(17_000)}`;
  await user.prompt("/review #7");
  assert.match(await box.request(3), /over the limit of 16 MiB/);
});

test("/pr pushes a branch of its own, never the main one, and opens the request", needsGh, async (t) => {
  const request = { action: "pull_request", title: "Ripen pears", body: "It's `time`.", draft: true };
  const box = await withRepository(t, [ship(request), ship({ ...request, branch: "pears" })]);
  box.commit({ "old.txt": `${awsKey}\n` }, "What is out already");
  box.addOrigin();
  box.git("config", "push.default", "upstream");
  box.git("config", "branch.pears.merge", "refs/heads/main");
  box.commit({ "old.txt": `${awsKey}\npears\n`, ".github/pull_request_template.md": "## Risks\n" }, "Add pears");

  const { calls } = await (await box.user()).prompt("/pr");
  assert.match(await box.request(1), /Add pears[^]*cat .github[^]*## Risks/);
  assert.match(await box.request(2), /needs a branch of its own/);
  assert.match(calls.at(-1).text, new RegExp(`${address}/pull/7`));
  assert.equal(box.pushed(), "main What is out already\npears Add pears\n");
  const [{ title, body, draft, baseRefName, headRefName }] = box.mutations;
  assert.deepEqual(
    [title, body, draft, baseRefName, headRefName],
    ["Ripen pears", "It's `time`.", true, "main", "pears"],
  );
});

test("/publish makes a private repository of the current branch alone", needsGh, async (t) => {
  const publish = ship({ action: "publish", repository: "orchard", title: "Fruit" });
  const box = await withRepository(t, [publish, publish, publish], { mode: "ask" });
  box.git("switch", "-c", "drafts");
  box.commit({ ".env": "WORD=hush\n" });
  box.git("switch", "main");
  const user = await box.user();
  let asked = 0;
  user.onChoice = (question) =>
    choose(question, question.toolCall.title.startsWith("gh") && ++asked === 1 ? "Reject" : "Allow once");
  await user.prompt("/publish orchard");
  assert.match(await box.request(4), /rejected[^]*published already/);
  assert.equal(box.mutations.length, 1);
  const [{ name, visibility, description }] = box.mutations;
  assert.deepEqual([name, visibility, description], ["orchard", "PRIVATE", "Fruit"]);
  assert.equal(box.pushed(), "main Plant the orchard\n");
});

test("the user's own command of that name wins, and a repository is needed", async (t) => {
  const box = await project(t, [], { ".claude/commands/commit.md": "Commit in rhyme." });
  const user = await box.user();
  await assert.rejects(user.prompt("/pr"), /needs a git repository/);
  await user.prompt("/commit");
  assert.match(await box.request(1), /Commit in rhyme/);
  const { availableCommands } = user.updates.findLast((update) => update.availableCommands);
  const names = availableCommands
    .map(({ name }) => name)
    .filter((name) => /^(commit|review|pr|publish|test)$/.test(name));
  assert.deepEqual(names.sort(), ["commit", "pr", "publish", "review", "test"]);
});
