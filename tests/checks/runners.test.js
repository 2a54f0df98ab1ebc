// Each project has a failing test or two among dozens that pass and chatter.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { choose, lacks, project, shelved } from "../support/js/calls.js";
import { eventually } from "../support/js/eventually.js";
import { repository } from "../support/js/sandbox.js";

const runTests = shelved("run_tests");
const slow = (...command) => (process.env.TENON_FULL ? lacks(...command) : "only with --full");
const rustup = spawnSync("rustup", ["show", "home"], { encoding: "utf8" }).stdout?.trim();

const runners = {
  pytest: {
    skip: lacks("/usr/bin/python3", "-c", "import pytest"),
    shows: [/test_prices.py:16/, /assert 41 == 42/, /the basket has 2 items/, /JSONDecodeError/, /2 failed, 60 passed/],
  },
  unittest: { also: "python3 -B -m unittest -v", shows: [/test_prices.py", line 6/, /41 != 42/, /Ran 61 tests/] },
  node: { also: "node --test --test-reporter=spec", shows: [/prices.test.js:6:28/, /41 !== 42/, /fail 1/] },
  tsc: { shows: [/prices.ts\(1,14\): error TS2322/] },
  ctest: { shows: [/prices.c:5: got 41, want 42/, /1 tests failed out of 31/] },
  go: {
    skip: slow("go", "version"),
    also: "go test -v ./...",
    shows: [/:15: got 41, want 42/, /nil map/, /prices_test.go:20/],
  },
  cargo: { skip: slow("cargo", "-V"), shows: [/src\/lib.rs:12:9/, /left: 41/, /12 passed; 1 failed/] },
};

for (const [name, { skip, also, shows }] of Object.entries(runners)) {
  test(`${name} is found, and gives its failures without the noise`, { skip }, async (t) => {
    const box = await project(t, [runTests({}), ...(also ? [runTests({ command: also })] : [])]);
    fs.cpSync(join(repository, "tests/checks/projects", name), box.cwd, { recursive: true });
    if (name === "tsc") fs.symlinkSync(join(repository, "tests/node_modules"), join(box.cwd, "node_modules"));
    const env = { PATH: `/usr/bin:${box.env.PATH}`, RUSTUP_HOME: rustup, RUST_BACKTRACE: "1", GOTOOLCHAIN: "local" };
    const { calls } = await (await box.user({ env })).prompt();
    const results = calls.filter(({ kind }) => kind !== "execute");
    assert.equal(results.length, also ? 2 : 1);
    for (const { text, status } of results) {
      const failure = text.slice(text.indexOf("Failed: "));
      assert.equal(status, "failed");
      for (const wanted of shows) assert.match(failure, wanted);
      assert.doesNotMatch(failure, /fine|chatter|node:internal|\/rustc\/|decoder.py|testing.go|Compiling|Building/i);
      assert.ok(failure.length < 1500, `${failure.length} bytes`);
    }
  });
}

test("a failure amid megabytes of an unknown runner's output is found, wherever it is", async (t) => {
  const places = [1, 7919, 31337, 59990];
  const command = (at) =>
    `seq -f 'case %g went as planned' 60000 | sed '${at}a FAILED: total\\n  got 41'; echo 1 wrong; exit 3`;
  const box = await project(
    t,
    places.map((at) => runTests({ command: command(at) })),
  );
  const texts = await box.texts();
  assert.equal(texts.length, 2 * places.length);
  for (const text of texts) {
    assert.match(text, /FAILED: total\n {2}got 41[^]*1 wrong\n\[Exit status 3\]/);
    assert.ok(text.length < 13000);
  }
});

test("a pass is short, a hang names what hung, and a broken build ends the run", async (t) => {
  const hang = runTests({ command: "echo '=== RUN   TestHangs'; sleep 600", timeout: 2 });
  const box = await project(t, [runTests({ command: "seq 5000" }), hang, runTests({ workdir: "c" }), runTests({})], {
    "c/Makefile": "all:\n\tfalse\ntest:\n\ttouch ran\n",
  });
  const { calls } = await (await box.user()).prompt();
  const [passed, hung, broken, none] = calls.filter(({ kind }) => kind !== "execute").map(({ text }) => text);
  assert.match(passed, /^Passed: seq 5000\n4992\n/);
  assert.match(hung, /TestHangs\n\[Timed out/);
  assert.match(broken, /^Failed: make\n[^]*Not run: make test/);
  assert.match(none, /found no tests or checks/);
  assert.ok(!fs.existsSync(join(box.cwd, "c/ran")));
});

test("make's first rule is run only if it builds", async (t) => {
  const rules = { a: "deploy: all", b: "all:", c: "prices: prices.c", d: ".DEFAULT_GOAL := deploy\nall:" };
  const files = { "c/prices.c": "", "e/Makefile": "deploy:\n" };
  for (const [name, rule] of Object.entries(rules))
    files[`${name}/Makefile`] = `# Use: make\nCC := cc\nURL = a:b\n.PHONY: test\n${rule}\n\t@true\ntest:\n`;
  const calls = [..."abcde"].map((workdir) => runTests({ workdir }));
  const user = await (await project(t, calls, files)).user();
  const ran = (await user.prompt()).calls.filter(({ kind }) => kind === "execute").map(({ title }) => title);
  assert.deepEqual(ran, ["make test", "make", "make test", "make", "make test", "make test"]);
});

test("a check that is sent to the background has not passed", async (t) => {
  const box = await project(t, [runTests({})], {}, { checks: ["touch started; sleep 600", "true"] });
  const user = await box.user();
  const texts = user.texts();
  await eventually(() => assert.ok(fs.existsSync(join(box.cwd, "started"))));
  await eventually(() => user.request("_tenon/jobs/background", { sessionId: user.sessionId }));
  assert.match((await texts)[0], /^Not finished: touch started[^]*Not run: true/);
});

test("each check asks as a command does, obeys rules, and can be undone", async (t) => {
  const settings = { mode: "ask", checks: ["touch made", "touch denied", "touch later"] };
  const box = await project(t, [runTests({})], {}, { ...settings, permissions: { deny: ["Bash(touch denied)"] } });
  const user = await box.user();
  user.onChoice = (question) => choose(question, "Allow once");
  assert.match(
    (await user.texts())[0],
    /Passed: touch made[^]*Not run: touch denied\nRefused: the deny rule[^]*Not run: touch later/,
  );
  assert.deepEqual(
    user.questions.map(({ toolCall }) => toolCall.title),
    ["touch made"],
  );
  assert.deepEqual(fs.readdirSync(box.cwd), ["made"]);
  box.run("undo");
  assert.deepEqual(fs.readdirSync(box.cwd), []);
});

test(
  "/test runs them in the sandbox before the model's first reply",
  { skip: lacks("bwrap", "--unshare-all", "--ro-bind", "/", "/", "true") },
  async (t) => {
    const box = await project(t, [], { "scripts/test": 'echo "confined: $TENON_SANDBOX"; exit 1' }, { mode: "auto" });
    fs.chmodSync(join(box.cwd, "scripts/test"), 0o755);
    const user = await box.user();
    await user.prompt("/test");
    assert.match(await box.request(1), /Failed: scripts\/test\\nconfined: 1/);
    assert.deepEqual(user.questions, []);
  },
);
