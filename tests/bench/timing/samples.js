// Texts and files of any size.
import { crc32, deflateSync } from "node:zlib";

import { python } from "../../documents/samples.js";

export const times = (count, make) => Array.from({ length: count }, (_, n) => make(n + 1));
export const lines = (count, make) => times(count, (n) => `${make(n)}\n`).join("");
export const files = (count, make) => Object.fromEntries(times(count, make));

export const statement = (n) => `value_${n} = compute(${n}, "text")  # note`;
export const code = (count) => lines(count, statement);
export const sentence = (n) => `Sentence ${n} has **bold** text, some \`code\` and a few more plain words.`;

// About 500 bytes each.
export const sections = (count) =>
  lines(count, (n) => `## Part ${n}\n\n${lines(4, sentence)}\n- one\n- two\n\n\`\`\`py\n${code(4)}\`\`\`\n`);

// 500 modules for each unit of size, of which each imports another.
export const project = (size) =>
  files(500 * size, (n) => [
    `src/part_${Math.ceil(n / 25)}/module_${n}.py`,
    `from module_${n >> 1} import handle_${n >> 1}_1\n\n` +
      lines(5, (k) => `def handle_${n}_${k}(request):\n    return handle_${n >> 1}_1(request) + ${k}\n`),
  ]);

// Texts with the same words are near each other.
export function vector(text) {
  const counts = Array(384).fill(0);
  for (const word of text.match(/\w+/g) ?? []) ++counts[crc32(word) % counts.length];
  return counts;
}

export const html = (rows) =>
  `<!doctype html><title>Orders</title><main><h1>Orders</h1><table>` +
  lines(rows, (n) => `<tr><td><a href="/order/${n}">Order ${n}</a><td>${sentence(n)}<td><button>Cancel</button>`) +
  `</table><button id="pay" onclick="this.textContent = 'Paid'">Pay</button></main>`;

export function notebook(count) {
  const outputs = [{ output_type: "stream", name: "stdout", text: ["42\n"] }];
  const cell = (n) => ({ cell_type: "code", id: `c${n}`, metadata: {}, source: [statement(n)], outputs });
  return JSON.stringify({ cells: times(count, cell), metadata: {}, nbformat: 4, nbformat_minor: 5 }, null, 1);
}

export function png(pixels) {
  const side = Math.round(Math.sqrt(pixels));
  const chunk = (type, data) => {
    const bytes = Buffer.concat([Buffer.alloc(4), Buffer.from(type), data, Buffer.alloc(4)]);
    bytes.writeUInt32BE(data.length);
    bytes.writeUInt32BE(crc32(bytes.subarray(4, -4)), bytes.length - 4);
    return bytes;
  };
  const header = Buffer.from([0, 0, side >> 8, side, 0, 0, side >> 8, side, 8, 2, 0, 0, 0]);
  const row = (y) => Buffer.concat([Buffer.of(0), Buffer.alloc(side * 3, `${sentence(y >> 3)} `)]);
  const data = deflateSync(Buffer.concat(times(side, row)), { level: 1 });
  const signature = Buffer.from("\x89PNG\r\n\x1a\n", "latin1");
  return Buffer.concat([signature, chunk("IHDR", header), chunk("IDAT", data), chunk("IEND", Buffer.of())]);
}

// Without the table of offsets, which readers rebuild.
export function pdf(pages, rows = 40) {
  const text = `BT /F 10 Tf 12 TL 50 750 Td ${lines(rows, (n) => `(${sentence(n)}) '`)}ET`;
  const font = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>";
  const objects = [
    "<</Type/Catalog/Pages 2 0 R>>",
    `<</Type/Pages/Count ${pages}/Kids[${times(pages, (n) => `${n + 3} 0 R`).join(" ")}]>>`,
    `<</Length ${text.length}>>stream\n${text}\nendstream`,
    ...times(pages, () => `<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 3 0 R${font}>>`),
  ];
  const body = lines(objects.length, (n) => `${n} 0 obj\n${objects[n - 1]}\nendobj`);
  return `%PDF-1.4\n${body}trailer<</Root 1 0 R>>\n%%EOF\n`;
}

export function docx(paragraphs) {
  const body = lines(paragraphs, (n) => `<w:p><w:r><w:t>${sentence(n)}</w:t></w:r></w:p>`);
  const names = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"';
  const relation = '<Relationship Type="/officeDocument" Target="word/document.xml"/>';
  const pack = `import sys, zipfile
with zipfile.ZipFile(sys.stdout.buffer, "w", zipfile.ZIP_DEFLATED) as file:
    file.writestr("word/document.xml", sys.stdin.read())
    file.writestr("_rels/.rels", '<Relationships>${relation}</Relationships>')`;
  return python(pack, `<w:document ${names}><w:body>${body}</w:body></w:document>`);
}
