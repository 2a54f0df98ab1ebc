import assert from "node:assert/strict";
import { test } from "node:test";

import { done, lacks, project, read, shelved } from "../support/js/calls.js";
import { python, sample, systemPython } from "./samples.js";

const notebook = (args) => shelved("notebook")({ path: "a.ipynb", ...args });
const needs = { skip: lacks(systemPython, "-c", "import nbformat") };

const start = String.raw`
import json, sys, nbformat
from nbformat.v4 import new_notebook, new_code_cell as code, new_markdown_cell as markdown, new_output as output
given = json.load(sys.stdin)
book = new_notebook(metadata={"odd": [1.0, 1e-07, float("nan"), "é\u001b"]}, cells=[
    markdown("# Prices\nIn €.", id="intro"),
    code("total = 20 + 21\nprint(total)", id="sum", execution_count=1, outputs=[output("stream", text="41\n")]),
    code("plot()", id="plot", execution_count=2, outputs=[output("display_data", {"image/png": given["plot"]})]),
    code("1 / 0", id="fault", outputs=[output("error", ename="E", evalue="", traceback=["\x1b[31mZeroDivision\x1b[0m"])]),
    code("spam()", id="spam", outputs=[output("stream", text="spam\n" * 2000 + "the end\n")]),
])
`;
const made = (program = "", given = {}) =>
  python(
    `${start}${program}\nsys.stdout.buffer.write((nbformat.writes(book) + "\\n").encode())`,
    JSON.stringify({ plot: sample("invoice.png").toString("base64"), ...given }),
  ).toString();

test("a notebook is read by cell, with its plots", needs, async (t) => {
  const box = await project(t, [read("a.ipynb"), read("bad.ipynb")], {
    "a.ipynb": made(),
    "bad.ipynb": made()
      .replace('    "plot()"', '<<<<<<< HEAD\n    "plot()"')
      .replace(/"iVBOR.*"/, '""'),
  });
  const [text, bad] = await box.texts();
  assert.match(
    text,
    /^\[Cell 1: markdown, id intro\]\n# Prices\nIn €.\n\[Cell 2: code, id sum\]\n.*\nprint\(total\)\n\[Output\]\n41\n/,
  );
  assert.match(
    text,
    /plot\(\)\n\[Output\]\n\[Image 1: a plot\]\n[^]*\[Output\]\nZeroDivision\n[^]*bytes left out[^]*the end/,
  );
  assert.doesNotMatch(text, /iVBOR/);
  assert.match(await box.request(2), /"media_type":"image\/png"/);
  assert.match(bad, /raw text, as the notebook is damaged: its JSON breaks at `<<<<<<< HEAD/);
});

test("a long output is cut within no word, which may be a key", async (t) => {
  const key = "made-up-key-0123456789";
  const text = `${" ".repeat(1990)}${key} middle ${key}${" ".repeat(1990)}`;
  const cells = [{ cell_type: "code", source: "", outputs: [{ output_type: "stream", text }] }];
  const box = await project(t, [read("a.ipynb")], { "a.ipynb": JSON.stringify({ cells, nbformat: 4 }) });
  const [shown] = await box.texts();
  assert.match(shown, /52 bytes left out/);
  assert.doesNotMatch(shown, /made|789/);
});

test("a notebook with a plot keeps its text when it is mentioned or pinned", needs, async (t) => {
  const box = await project(t, [done], { "a.ipynb": made() });
  await (await box.user()).prompt("Explain @a.ipynb");
  assert.match(await box.request(1), /total = 20 \+ 21[^]*"media_type":"image\/png"/);
  const user = await box.user();
  await user.prompt("/pin a.ipynb");
  await user.prompt("Explain it");
  assert.match(await box.request(2), /pinned a.ipynb[^]*total = 20 \+ 21/);
});

test("random changes leave the very bytes that nbformat writes, and can be undone", needs, async (t) => {
  let seed = 7;
  const below = (n) => (seed = (seed * 48271) % 2147483647) % n;
  const pieces = ["x = 1", "\n", "\n", '"', "\\", "é😀", "\t", "]},", " ", "\u001b"];
  const steps = [];
  for (let count = 5; steps.length < 40;) {
    const action = count === 0 ? "insert" : ["edit", "edit", "insert", "remove"][below(4)];
    const source = Array.from({ length: below(6) }, () => pieces[below(pieces.length)]).join("");
    const cell = action === "insert" ? below(count + 1) : 1 + below(count);
    steps.push({ action, cell, source, type: ["code", "markdown", "raw"][below(3)] });
    count += { edit: 0, insert: 1, remove: -1 }[action];
  }
  for (const dress of [(text) => text, (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`]) {
    const box = await project(t, [read("a.ipynb"), ...steps.map(notebook)], { "a.ipynb": dress(made()) });
    const ids = (await box.texts()).slice(1).map((text) => /, id (\w+),/.exec(text)?.[1]);
    const replayed = made(
      `
for step, id in zip(given["steps"], given["ids"]):
    at, make = step["cell"] - 1, getattr(nbformat.v4, f"new_{step['type']}_cell")
    if step["action"] == "insert":
        book.cells.insert(at + 1, make(step["source"], id=id))
    elif step["action"] == "remove":
        del book.cells[at]
    elif (book.cells[at].cell_type, book.cells[at].source) != (step["type"], step["source"]):
        book.cells[at] = make(step["source"], id=book.cells[at].id)
nbformat.validate(book)`,
      { steps, ids },
    );
    assert.equal(box.read("a.ipynb"), dress(replayed));
    box.run("undo");
    assert.equal(box.read("a.ipynb"), dress(made()));
  }
});

test("an edit changes one cell, and a wrong one nothing", needs, async (t) => {
  const piece = { action: "edit", id: "sum", old_string: "21", new_string: "22" };
  const calls = [notebook(piece), read("a.ipynb")];
  calls.push(
    ...[{ id: "gone" }, { old_string: "total" }, { old_string: "23" }].map((each) => notebook({ ...piece, ...each })),
  );
  calls.push(notebook({ action: "delete", cell: 6 }), notebook(piece), done, notebook({ action: "remove", cell: 1 }));
  const box = await project(t, calls, { "a.ipynb": made() });
  const user = await box.user();
  const [unread, , gone, twice, absent, past, edited] = await user.texts();
  assert.match(unread, /Read it first/);
  assert.match(gone, /0 cells have the id gone/);
  assert.match(twice, /more than once/);
  assert.match(absent, /not in that cell/);
  assert.match(past, /no cell 6: the notebook has 5/);
  assert.match(edited, /Edited cell 2 of a.ipynb. Its outputs were cleared/);
  assert.equal(box.read("a.ipynb"), made(`book.cells[1] = code("total = 20 + 22\\nprint(total)", id="sum")`));

  const users = made("book.cells.reverse()");
  box.write("a.ipynb", users);
  assert.match((await user.texts())[0], /changed since you read it/);
  assert.equal(box.read("a.ipynb"), users);
});

test("new notebooks and cells are valid in their version", needs, async (t) => {
  const old =
    '{"nbformat":4,"nbformat_minor":0,"metadata":{},"cells":[{"cell_type":"markdown","source":"Hi","metadata":{}}]}';
  const insert = (path) => notebook({ path, action: "insert", source: "x = 1\ny = 2" });
  const box = await project(t, [insert("new.ipynb"), read("old.ipynb"), insert("old.ipynb")], { "old.ipynb": old });
  await box.texts();
  for (const name of ["new.ipynb", "old.ipynb"]) {
    const check =
      "import json, nbformat, sys; b = json.load(sys.stdin); nbformat.validate(b); print(b['cells'][-1]['source'])";
    assert.equal(python(check, box.read(name)).toString(), "['x = 1\\n', 'y = 2']\n");
  }
  assert.ok(box.read("old.ipynb").startsWith(old.slice(0, -2)));
});
