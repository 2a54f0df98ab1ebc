import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import fs from "node:fs";
import { test } from "node:test";
import { promisify } from "node:util";

import { done, lacks, project, read, shelved } from "../support/js/calls.js";
import { tenon } from "../support/js/sandbox.js";
import { python, sample } from "./samples.js";

const image = shelved("image");

// The sample, with its main part in place of which Python's zipfile has packed this expression.
const repacked = (expression) =>
  python(
    `import io, sys, zipfile
old, out = zipfile.ZipFile(io.BytesIO(sys.stdin.buffer.read())), io.BytesIO()
with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as new:
    for name in old.namelist():
        new.writestr(name, ${expression} if name == "word/document.xml" else old.read(name))
sys.stdout.buffer.write(out.getvalue())`,
    sample("report.docx"),
  );

test("a Word document is read as Markdown", async (t) => {
  const box = await project(t, [read("Report.DOCX"), read("Report.DOCX", { offset: 5, limit: 1 })], {
    "Report.DOCX": sample("report.docx"),
  });
  const [whole, piece] = await box.texts();
  assert.equal(
    whole.replace(/^\d+\|/gm, "").replace(/footnote\d+/g, "footnote"),
    `# Harvest report

The orchard did well this year, as [the weather](https://example.com/weather) was kind.[^footnote] Grüße, 日本語.

## Steps

1. Pick the fruit
2. Sort it
    - by size
    - by colour
3. Sell it

| Fruit | Crates | Note |
| --- | --- | --- |
| Apples | 120 | red \\| green |
| Pears | 45 |  |

The price is fifteen coins, or (a)/(b^(2)).

[^footnote]: Except in May.`,
  );
  assert.match(piece, /^5\|## Steps\n.*offset=6/);
});

test("formulas, raised and struck text keep their meaning", async (t) => {
  const box = await project(t, [read("a.docx")], { "a.docx": sample("formulas.docx") });
  assert.deepEqual((await box.texts())[0].match(/(?<=^\d+\|).+/gm), [
    "It holds 10^(6) litres of H_(2)O, and costs ~~nine~~ ten coins.",
    "(a+b)^(2)=√(x+1)+√[3](y)",
    "∑_(i=1)^(n)(i)",
    "[[1, 2][3, 4]]",
  ]);
});

test("a damaged or oversized Word document says what is wrong", async (t) => {
  const bomb = repacked(`b" " * (70 << 20)`);
  const liar = Buffer.from(bomb);
  liar.writeUInt32LE(1000, liar.lastIndexOf("word/document.xml") - 46 + 24);
  const flipped = sample("report.docx");
  flipped[flipped.indexOf("word/document.xml") + 200] ^= 0xff;
  const cases = [
    [sample("report.docx").subarray(0, 5000), /damaged or cut short/],
    [flipped, /damaged/],
    ["", /damaged/],
    [Buffer.from("d0cf11e0a1b11ae1", "hex"), /needs a password, or is in Word's old format/],
    [bomb, /would unpack to 73400320 bytes, over the limit of 64 MiB/],
    [liar, /damaged/],
    [repacked(`'<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>'`), /DOCTYPE/],
    [repacked(`"<a>" * 100000`), /200 levels/],
    [repacked(`"<a %s/>" % " ".join("b%d=''" % n for n in range(101))`), /100 attributes/],
    [repacked(`"<a %s/>" % " ".join("b%d=''" % n for n in range(100))`), /no Word document/],
    [repacked(`"<a><b></a>"`), /XML is damaged \(mismatched tag\)/],
    [repacked(`"<workbook/>"`), /no Word document/],
  ];
  const files = Object.fromEntries(cases.map(([bytes], n) => [`${n}.docx`, bytes]));
  const box = await project(
    t,
    Object.keys(files).map((name) => read(name)),
    files,
  );
  const texts = await box.texts();
  cases.forEach(([, wanted], n) => assert.match(texts[n], new RegExp(`^Cannot read ${n}.docx: .*${wanted.source}`)));
});

test("a Word document takes no time that grows with the square of its size", async (t) => {
  const run = `"<r><rPr>" + "<x/>" * 200000 + "</rPr>" + "<t>a</t>" * 200000 + "</r>"`;
  const files = { "a.docx": repacked(`"<document><body><p>" + ${run} + "</p></body></document>"`) };
  const [text] = await (await project(t, [read("a.docx")], files)).texts();
  assert.match(text, /a{1000}/);
});

test("a PDF is read as text, and its pages can be seen", { skip: lacks("pdftotext", "-v") }, async (t) => {
  const calls = [read("a.pdf"), read("scan.pdf"), read("cut.pdf")];
  calls.push(image({ action: "view", path: "a.pdf", page: 2 }), image({ action: "view", path: "a.pdf", page: 3 }), done);
  const pdf = sample("invoice.pdf");
  const box = await project(t, calls, {
    "a.pdf": pdf,
    "scan.pdf": sample("scan.pdf"),
    "cut.pdf": pdf.subarray(0, 3000),
  });
  const [text, scan, cut, page, past] = await box.texts();
  assert.match(text, /^1\|\[Page 1 of 2\]\n2\|Invoice for the harvest/);
  assert.match(text, /Red apples +120 +14\.50[^]*\[Page 2 of 2\]\n.*The fruit is picked/);
  assert.match(scan, /has no text, and may be a scan/);
  assert.match(cut, /Cannot read cut.pdf: the PDF is damaged/);
  assert.match(page, /Page 2 of 2, \d+x2000 pixels/);
  assert.match(past, /no page 3: it has 2/);
  assert.match(await box.request(5), /"media_type":"image\/png"/);
  assert.doesNotMatch(await box.request(2), /application\/pdf/);
  assert.ok((await box.request(3)).includes(sample("scan.pdf").toString("base64")), "a scan goes whole");
  await (await box.user()).prompt("Sum up @scan.pdf");
  assert.match(await box.request(7), /The tool image shows a page[^]*application\/pdf/);
});

test("a mention of a document brings its text", async (t) => {
  const box = await project(t, [], { "report.docx": sample("report.docx") });
  await (await box.user()).prompt("Sum up @report.docx");
  assert.match(await box.request(1), /# Harvest report/);
});

test("OCR gives text, and tables as Markdown", { skip: lacks("tesseract", "-v") }, async (t) => {
  const names = ["invoice.png", "dark.png", "scan.pdf"];
  const calls = names.map((path) => image({ action: "ocr", path }));
  calls.push(image({ action: "ocr", path: "invoice.png", crop: [0, 0, 760, 75] }));
  calls.push(
    image({ action: "ocr", path: "invoice.png", language: "eng+xyz" }),
    image({ action: "ocr", path: "list" }),
  );
  const box = await project(t, calls, Object.fromEntries(names.map((name) => [name, sample(name)])));
  box.write("list", `${box.cwd}/invoice.png\n`); // Tesseract itself would read the files that it names.
  const texts = await box.texts();
  for (const text of texts.slice(0, 3)) {
    assert.match(text, /^Please pay within thirty days/m);
    assert.match(text, /\| Crates \| Price each \|\n\| --- \| --- \| --- \|\n\| Red ?apples \| 120 \| 14.50 \|/);
    assert.match(text, /^\| Winter pears \| {2}\| 22.75 \|$/m);
    assert.match(text, /^\| Friday \| South route \| 117 km \|$/m);
    assert.match(text, /^The fruit is picked.*\n.*from the night/m, "columns of prose are read one after the other");
  }
  assert.equal(texts[3], "Invoice for the harvest");
  assert.match(texts[4], /lacks the language xyz: install the package tesseract-ocr-xyz/);
  assert.match(texts[5], /no PNG, JPEG, GIF or WebP/);
});

test("OCR keeps a large heading, the indentation of code and a list", { skip: lacks("tesseract", "-v") }, async (t) => {
  const box = await project(t, [image({ action: "ocr", path: "a.png" })], { "a.png": sample("slide.png") });
  const [text] = await box.texts();
  assert.match(text, /^Hill Little Title\n+def total\(items\):\n {4}for item in items: +# each one\n {8}yield/);
  assert.match(text, /^\| Name \| Quantity \| Remark \|\n.*\n\| Bolt \| 7 \| in stock \|\n\| Washer/m);
  assert.match(text, /^ *1\. First point\n *2\. Second point$/m);
});

test(
  "a missing program is named with its package",
  { skip: lacks("bwrap", "--dev-bind", "/", "/", "true") },
  async (t) => {
    const calls = [read("a.pdf"), image({ action: "ocr", path: "a.png" }), image({ action: "view", path: "a.pdf" })];
    const box = await project(t, calls, { "a.pdf": sample("invoice.pdf"), "a.png": sample("invoice.png") });
    const programs = ["pdftotext", "pdfinfo", "tesseract"].map((name) => `/usr/bin/${name}`).filter(fs.existsSync);
    const hidden = programs.flatMap((program) => ["--ro-bind", "/dev/null", program]);
    const env = { ...box.env, PATH: "/usr/bin" };
    const script = '"$0" run Look </dev/null; "$0" daemon stop';
    await promisify(execFile)("bwrap", ["--dev-bind", "/", "/", ...hidden, "sh", "-c", script, tenon], {
      cwd: box.cwd,
      env,
    });
    const request = await box.request(4);
    assert.match(request, /passed on whole, as pdftotext is not installed. Install the package poppler-utils/);
    assert.match(request, /application\/pdf/);
    assert.match(request, /tesseract is not installed: install the package tesseract-ocr/);
    assert.match(request, /pdfinfo is not installed: install the package poppler-utils/);
  },
);
