// The rows of the table. `run` gets a Bench and the size; the last thing that it times counts.
// `through` names the interfaces that have the feature, if not all. `most` is the largest size within tenon's limits.
// `power` is that of the size with which the job itself grows, if not 1.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";

import { repository } from "../../support/js/sandbox.js";
import { importLong } from "../../web/chat.js";
import { code, docx, files, html, lines, notebook, pdf, png, sections, sentence, statement, times } from "./samples.js";

export const features = [];
const feature = (name, usual, run, more) => features.push({ name, usual, run, ...more });

const says = (text) => [{ says: text }];
const calls = (tool, input) => [{ calls: tool, with: input }];
const shelved = (name, input) => calls("call_tool", { name, arguments: input });
const reads = (path, more) => calls("read", { path, ...more });
const runs = (command, more) => calls("bash", { command, ...more });
const notes = (count, length = 50) => files(count, (n) => [`notes/${n}.py`, `# note_${n}_\n${code(length)}`]);
const cli = { through: ["cli"] };

// Messages

feature("Reply", "4 KB of Markdown", (b, n) => b.turn({ last: says(sections(8 * n)) }));
feature("Reply: code", "100 lines", (b, n) => b.turn({ last: says(`\`\`\`py\n${code(100 * n)}\`\`\``) }));
feature("Reply: table", "20 rows", (b, n) =>
  b.turn({ last: says(`| A | B |\n|---|---|\n${lines(20 * n, (k) => `| ${k} | ${sentence(k)} |`)}`) }),
);
feature("Reply: list", "20 items", (b, n) => b.turn({ last: says(lines(20 * n, (k) => `- ${sentence(k)}`)) }));
feature("Reasoning", "4 KB", (b, n) => b.turn({ last: [{ thinks: lines(60 * n, sentence) }] }));
feature("Pasted prompt", "20 KB", async (b, n) => {
  const [text, word] = [code(500 * n), b.script()];
  await b.timed(() => b.ui.type(text).then(() => b.ui.enter(word)));
  b.check(`value_${500 * n} `);
});
feature(
  "Mentions",
  "3 files",
  (b, n) => {
    b.write(notes(3 * n, 20));
    return b.turn({ text: `See ${times(3 * n, (k) => `@notes/${k}.py`).join(" ")} now`, heard: `note_${3 * n}_` });
  },
  { most: 10 },
);
feature("AGENTS.md", "2 KB", (b, n) => {
  b.write({ "AGENTS.md": lines(30 * n, sentence) });
  return b.turn({ heard: `Sentence ${30 * n} ` });
});

// Files

const readsNotes = (count) => times(count, (k) => reads(`notes/${k}.py`));

function steps(b, count) {
  b.write(notes(count));
  return b.turn({ replies: readsNotes(count), heard: `note_${count}_` });
}

feature("Steps", "20 reads", (b, n) => steps(b, 20 * n), { power: 2 }); // Each request has all the steps before it.
feature("Calls in one reply", "10 reads", (b, n) => {
  b.write(notes(10 * n));
  return b.turn({ replies: [readsNotes(10 * n).flat()], heard: `note_${10 * n}_` });
});
feature("Read", "2,000 lines", (b, n) => {
  b.write({ "long.py": code(2000 * n) });
  return b.turn({ replies: [reads("long.py"), reads("long.py", { offset: 2000 * n })], heard: `value_${2000 * n} ` });
});

async function changes(b, replies, path, expected) {
  await b.turn({ replies });
  assert.ok(b.box.read(path).includes(expected), `${path} lacks ${expected}`);
}

feature("Write", "200 lines", (b, n) => {
  const content = code(200 * n);
  return changes(b, [calls("write", { path: "new.py", content })], "new.py", content);
});
feature("Rewrite", "200 lines, half new", (b, n) => {
  b.write({ "old.py": code(200 * n) });
  const content = lines(200 * n, (k) => statement(k % 2 ? k : `${k}0_0`));
  return changes(b, [reads("old.py"), calls("write", { path: "old.py", content })], "old.py", content);
});
feature("Edit", "2 places in 500 lines", (b, n) => {
  b.write({ "old.py": code(500 * n) });
  const edits = times(2 * n, (k) => ({ old_string: `value_${250 * k} =`, new_string: `edited_${k} =` }));
  return changes(b, [reads("old.py"), calls("edit", { path: "old.py", edits })], "old.py", `edited_${2 * n} `);
});

function patchesNotes(b, count) {
  b.write(notes(count));
  const hunks = lines(count, (k) => `*** Update File: notes/${k}.py\n@@\n-# note_${k}_\n+# patched_${k}_`);
  const patch = calls("apply_patch", { input: `*** Begin Patch\n${hunks}*** End Patch` });
  return changes(b, [readsNotes(count).flat(), patch], `notes/${count}.py`, "patched");
}

feature("Patch", "4 files", (b, n) => patchesNotes(b, 4 * n));
feature("Grep", "500 files", (b, n) =>
  b.turn({ replies: [calls("grep", { pattern: "def handle_\\d*00_1" })], heard: `handle_${500 * n}_1` }),
);
feature("Glob", "500 files", (b, n) =>
  b.turn({ replies: [calls("glob", { pattern: "module_*00.py" })], heard: `module_${500 * n}.py` }),
);
feature("Replace in files", "5 of 500 files", (b, n) => {
  const call = shelved("replace_in_files", { pattern: "def handle_(\\d*00)_5", replacement: "def serve_$1" });
  return changes(b, [call], `src/part_${20 * n}/module_${500 * n}.py`, "def serve_");
});

function showsImage(b, pixels) {
  b.write({ "shot.png": png(pixels) });
  return b.turn({ text: "See @shot.png now", heard: '"type":"image"' });
}

feature("Image", "0.4 megapixels", (b, n) => showsImage(b, 400_000 * n), { most: 10 });
feature("Image, scaled down", "4.2 megapixels", (b, n) => showsImage(b, 4_200_000 * n), { ...cli, most: 12 });
feature("PDF and Word", "5 pages each", (b, n) => {
  b.write({ "a.pdf": pdf(5 * n), "a.docx": docx(200 * n) });
  return b.turn({ replies: [reads("a.pdf"), reads("a.docx")], heard: "Sentence 200 " });
});
feature(
  "OCR",
  "1 page of 5 lines",
  (b, n) => {
    b.write({ "a.pdf": pdf(n, 5) });
    const heard = `[Page ${n} of ${n}]\\nSentence 1 `;
    return b.turn({ replies: [shelved("image", { action: "ocr", path: "a.pdf" })], heard });
  },
  { most: 10 },
);
feature("Notebook", "20 cells", (b, n) => {
  b.write({ "a.ipynb": notebook(20 * n) });
  const edit = shelved("notebook", { action: "edit", path: "a.ipynb", cell: 20 * n, source: "edited()" });
  return changes(b, [reads("a.ipynb"), edit], "a.ipynb", "edited()");
});

// Commands

const echoes = (count) => times(count, (k) => runs(`umask 022; echo ran_$((${k}))_`));

feature("Commands", "10", (b, n) => b.turn({ replies: echoes(10 * n), heard: `ran_${10 * n}_` }));
feature("A command's output", "10,000 lines", (b, n) =>
  b.turn({ replies: [runs(`seq -f line_%.0f ${10_000 * n}`)], heard: `line_${10_000 * n}` }),
);
feature("A command's changes", "20 files", (b, n) =>
  changes(b, [runs(`mkdir out; seq ${1000 * n} | split -d -a 4 -l 50 - out/`)], "out/0019", "1000"),
);
feature("Job", "10,000 lines", async (b, n) => {
  const last = `line_${10_000 * n}`;
  await b.turn({ replies: [runs(`read go; seq -f line_%.0f ${10_000 * n}; read end`, { background: true })] });
  const follows = calls("job", { id: 1, input: "\n", until: last, wait: 60, stop: true });
  await b.turn({ replies: [follows], heard: `${last}\\n` });
});
feature("Permission rules", "50, for 5 commands", (b) => b.turn({ replies: echoes(5), heard: "ran_5_" }), {
  settings: (n) => ({ permissions: { deny: times(50 * n, (k) => `Bash(tool_${k} *)`) } }),
});
feature(
  "Hooks",
  "2, on 3 calls",
  async (b, n) => {
    await b.turn({ replies: echoes(3 * n) });
    assert.equal(fs.readFileSync(join(b.box.root, "hooked"), "utf8").length, 6 * n);
  },
  {
    settings() {
      const hooks = [{ hooks: [{ type: "command", command: "cat >/dev/null; echo >>~/hooked" }] }];
      return { hooks: { PreToolUse: hooks, PostToolUse: hooks } };
    },
  },
);

// Questions and review

// Until the question is shown. Clients take no answer for half a second, so the rest is only checked.
async function asks(b, reply) {
  const word = b.script([reply]);
  await b.ui.type("Go on");
  await b.timed(() => b.ui.enterUntilAsked());
  await b.ui.allow(word);
  await b.idle();
  b.check();
}

feature(
  "Approval",
  "A diff of 100 lines",
  async (b, n) => {
    await asks(b, calls("write", { path: "asked.js", content: code(100 * n) }));
    assert.equal(b.box.read("asked.js"), code(100 * n));
  },
  { settings: () => ({ permissions: { ask: ["Edit(asked.js)"] } }) },
);
feature("Plan", "2 KB", async (b, n) => {
  await b.ui.mode("plan");
  await asks(b, calls("present_plan", { plan: sections(4 * n) })).finally(() => b.ui.mode(b.mode));
});
feature("To-do list", "5 items", (b, n) => {
  const todos = (status) => calls("todo", { todos: times(5 * n, (k) => ({ content: `Step ${k}`, status })) });
  return b.turn({ replies: [todos("pending"), todos("completed")] });
});
feature("Review of changes", "4 files", async (b, n) => {
  await patchesNotes(b, 4 * n);
  await b.ui.review(b.timed, /patched_1_/);
});
feature("Undo", "4 files", async (b, n) => {
  await patchesNotes(b, 4 * n);
  await b.turn({ text: "/undo", shows: /Undid|Restored/i });
  assert.match(b.box.read(`notes/${4 * n}.py`), /note_/);
});

// Finding code

feature("Map", "500 files", (b) => b.turn({ text: "/map handle_77_3", shows: /module_77/ }), { most: 40 });
feature("Code search", "500 files", (b) => b.turn({ text: "/where handle_77_3", shows: /module_77/ }), { most: 40 });

const byMeaning = { most: 40, settings: () => ({ embeddings: { model: "site/vectors", wait_seconds: 60 } }) };

async function embeds(b, n) {
  await b.turn({ text: "/where handle_77_3", shows: /module_77/ });
  assert.ok(b.embedded >= 500 * n, `only ${b.embedded} pieces were embedded`);
}

feature("Embedding", "500 files", embeds, byMeaning);
feature(
  "Code search by meaning",
  "500 files",
  (b, n) => embeds(b, n).then(() => b.turn({ text: "/where handle_88_3", shows: /module_88/ })),
  byMeaning,
);
feature("Language server", "20 references", async (b, n) => {
  b.write({ "a.c": `int total(void);\n${lines(20 * n, (k) => `int use_${k}(void) { return total(); }`)}` });
  const find = shelved("lsp", { action: "references", symbol: "total", path: "a.c" });
  await b.turn({ replies: [reads("a.c"), find], heard: "a.c:21:" }); // Starts clangd.
  const rename = shelved("rename_symbol", { path: "a.c", line: 1, symbol: "total", new_name: "sum" });
  const breaks = calls("edit", { path: "a.c", old_string: "use_1(void)", new_string: "use_1(no_type x)" });
  await b.turn({ replies: [rename, reads("a.c"), breaks], heard: "New errors" });
});

// Extensions

const skills = (folder, count) =>
  files(count, (k) => [`${folder}/skills/s${k}/SKILL.md`, `---\ndescription: ${sentence(k)}\n---\nskill_${k}_\n`]);
const loadsSkill = (b, k) => b.turn({ replies: [calls("skill", { skill: `s${k}` })], heard: `skill_${k}_` });

feature("Skills", "10", (b, n) => {
  b.write(skills(".tenon", 10 * n));
  return loadsSkill(b, 10 * n);
});

// From a git repository beside the project.
async function withPlugin(b, n, use) {
  const kit = join(b.box.root, "kit");
  if (!fs.existsSync(kit)) {
    b.write(skills("../kit", 10 * n));
    for (const words of ["init -q", "add .", "commit -q -m Start"]) b.git("-C", kit, ...words.split(" "));
  }
  const shown = await b.timed(() => b.tenon("plugin", "add", "--yes", `file://${kit}`));
  assert.match(shown, new RegExp(`\\bs${10 * n}\\b`));
  await use?.();
  await b.tenon("plugin", "remove", "kit");
}

feature("Adding a plugin", "10 skills", withPlugin, cli);
feature("A plugin's skill", "10 skills", (b, n) => withPlugin(b, n, () => loadsSkill(b, 10 * n)));
feature(
  "MCP",
  "30 tools, 3 calls",
  async (b, n) => {
    const search = calls("tool_search", { query: `report_${30 * n - 1}` });
    await b.turn({ replies: [search] }); // Starts the server.
    const uses = times(3 * n, (k) => shelved(`mcp__bench__report_${k}`, {}));
    await b.turn({ replies: [search, ...uses], heard: `report ${3 * n}` });
  },
  {
    settings(n) {
      const args = [join(repository, "tests/mcp/program.js"), `many=${30 * n}`];
      return { mcpServers: { bench: { command: process.execPath, args } } };
    },
  },
);
feature("Sub-agents", "2", (b, n) => {
  const delegates = (k) => [calls("agent", { prompt: `Task ${k}` }), says(`report_${k}_`)];
  return b.turn({ replies: times(2 * n, delegates).flat(), heard: `report_${2 * n}_` });
});
feature("Worktree", "500 files", (b) => {
  const work = [calls("write", { path: "made.py", content: code(5) }), says("Made.")];
  return changes(b, [calls("agent", { prompt: "Make it", worktree: true }), ...work], "made.py", "value_5");
});
feature("Team", "5 reports of 2 KB", (b, n) => {
  const replies = times(5, (k) => says(`report_${k}_\n${sections(4 * n)}`));
  return b.turn({ text: "/team Make it", replies, heard: "report_5_" });
});
feature(
  "/deep",
  "3 attempts, 500 files",
  async (b) => {
    const step = (request) =>
      request.includes("tool_result") ? says("Made.") : calls("write", { path: "made.py", content: code(5) });
    const aside = (request) => request.includes("private copy") && step(request);
    await b.turn({ text: "/deep Make it", aside, heard: "passed 1 of 1 checks" });
    assert.equal(b.box.read("made.py"), code(5));
  },
  { settings: () => ({ checks: ["test -s made.py"] }) },
);
feature(
  "Web search",
  "2 searches, 20 hits each",
  (b, n) => {
    const hit = (k) => ({ title: `Order ${k}`, url: `${b.site}/order/${k}`, content: lines(4, sentence) });
    b.page = JSON.stringify({ results: times(20, hit) });
    const searches = times(2 * n, (k) => shelved("web_search", { query: `orders ${k}`, limit: 20 }));
    return b.turn({ replies: searches, heard: "Order 20" });
  },
  { settings: (_, b) => ({ web_search: { engine: "searxng", url: b.site } }) },
);
feature("Fetch", "50 KB of HTML", (b, n) => {
  b.page = html(300 * n);
  return b.turn({ replies: [calls("fetch", { url: `${b.site}/orders` })], heard: "Order 20" });
});
feature("Browser", "30 rows", async (b, n) => {
  b.page = html(30 * n);
  const opens = shelved("browser", { action: "navigate", url: `${b.site}/orders` });
  await b.turn({ replies: [shelved("browser", { action: "navigate", url: "about:blank" })] }); // Starts Chromium.
  await b.turn({ replies: [opens, shelved("browser", { action: "click", ref: "#pay" })], heard: "Paid" });
  await b.turn({ text: "/browser close", shows: /closed/i, untimed: true });
});

// Tests and git

feature("/test", "1,000 lines", (b) => b.turn({ text: "/test", heard: "FAILED test_last", fails: true }), {
  settings: (n) => ({ checks: [`seq -f 'test_%.0f ... ok' ${1000 * n}; printf 'FAILED %s' test_last; false`] }),
});
feature("/commit", "5 files", async (b, n) => {
  b.write(notes(5 * n));
  const commits = shelved("ship", { action: "commit", title: "Add notes", paths: ["notes"] });
  await b.turn({ text: "/commit", replies: [commits] });
  assert.equal(b.git("diff", "--name-only", "start", "HEAD").split("\n").length, 5 * n + 1);
});

// Sessions and the store. What these leave there would slow those above.

feature("Compaction", "20 steps", async (b, n) => {
  await steps(b, 20 * n);
  await b.turn({ text: "/compact", shows: /compacted/i, heard: "write the summary" });
});
feature("Memory", "5 notes", (b, n) => {
  const saves = times(5 * n, (k) => calls("memory", { action: "note", text: `fact${k}x ${sentence(k)}` }));
  const recalls = calls("memory", { action: "recall", text: "fact1x" });
  return b.turn({ replies: [...saves, recalls], heard: '#1 \\"fact1x' });
});

async function long(b, n) {
  b.long ??= importLong(b.box, 500 * n, (k) => [`Question ${k}?`, `${sentence(k)} Answer${k + 1}x`]);
  await b.ui.resume(b.timed, { id: b.long, title: "Long" }, new RegExp(`Answer${250 * n}x`));
}

feature("Resume", "500 messages", long);
feature("A turn after it", "500 messages", async (b, n) => {
  await long(b, n);
  await b.turn({ heard: "Answer1x" });
});
feature(
  "Export and import",
  "500 messages",
  async (b, n) => {
    await long(b, n);
    const [page, archive] = ["long.html", "archive.json"].map((name) => join(b.box.root, name));
    await b.timed(async () => {
      for (const file of [page, archive]) await b.tenon("export", b.long, "-o", file);
      await b.tenon("import", archive);
    });
    assert.ok(fs.readFileSync(page, "utf8").includes(`Answer${250 * n}x`));
  },
  cli,
);

async function batch(b, n) {
  const items = join(b.box.root, "items.txt");
  fs.writeFileSync(items, lines(20 * n, (k) => `Item${k}x`));
  b.script([], says("Done with haystack."));
  b.results ??= await b.timed(() => b.tenon("batch", items));
  assert.equal(b.results.match(/"stop":"end"/g).length, 20 * n);
}

feature("Batch", "20 items", batch, cli);
feature("List of sessions", "20 more", async (b, n) => {
  await batch(b, n);
  await b.ui.list(b.timed, /Item\d+x/);
});
feature("Search of sessions", "All of the above", async (b, n) => {
  await batch(b, n);
  await b.ui.search(b.timed, "haystack", /Done with/);
});
feature(
  "A schedule's run",
  "In a worktree of 500 files",
  async (b, n) => {
    await b.tenon("cron", "add", "@yearly", "Look", "--worktree");
    const id = String(JSON.parse(await b.tenon("cron", "list", "--json")).at(-1).id);
    const word = b.script([reads(`src/part_${20 * n}/module_${500 * n}.py`)]);
    assert.match(await b.timed(() => b.tenon("cron", "run", id)), word);
    b.check(`handle_${500 * n}_5`);
    await b.idle();
    await b.tenon("cron", "remove", id);
  },
  cli,
);
feature(
  "Schedules",
  "5",
  async (b, n) => {
    for (let k = 1; k <= 5 * n; ++k) await b.tenon("cron", "add", "@yearly", `Chore${k}x`);
    await b.turn({ text: "/cron", shows: new RegExp(`Chore${5 * n}x`) });
  },
  { most: 20 },
);
