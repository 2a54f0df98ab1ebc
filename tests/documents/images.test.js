import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { test } from "node:test";

import { choose, lacks, project, shelved } from "../support/js/calls.js";
import { python, sample, systemPython } from "./samples.js";

const image = shelved("image");
const needs = { skip: lacks(systemPython, "-c", "import PIL") };
const bytesOf = (box, name) => fs.readFileSync(join(box.cwd, name));
const pillow = (program) => python(`import sys\nfrom PIL import Image, ImageOps, ImageChops, ImageStat\n${program}`);

// A provider that gives these answers in turn, each as a status and a body.
async function provider(t, answers) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = new Response(await buffer(request), { headers: { "content-type": request.headers["content-type"] } });
    const fields = request.url.endsWith("/edits") ? Object.fromEntries(await body.formData()) : await body.json();
    const [status, answer] = answers[requests.push({ url: request.url, headers: request.headers, fields }) - 1];
    response.writeHead(status, { connection: "close" }).end(JSON.stringify(answer));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  return { requests, url: `http://127.0.0.1:${server.address().port}` };
}

test("crop, resize, rotate and flip give the pixels that Pillow gives", needs, async (t) => {
  const cases = [
    [{ crop: [10, 20, 50, 30] }, "a.crop((10, 20, 60, 50))", 0],
    [{ rotate: 90 }, "a.rotate(-90, expand=True)", 0],
    [{ rotate: -90, flip: "vertical" }, "ImageOps.flip(a.rotate(90, expand=True))", 0],
    [{ rotate: 180, flip: "horizontal" }, "ImageOps.flip(a)", 0],
    [{ width: 60 }, "a.resize((60, 40))", 3],
    [
      { crop: [0, 0, 60, 80], height: 40, rotate: 270 },
      "a.crop((0, 0, 60, 80)).resize((30, 40)).rotate(90, expand=True)",
      3,
    ],
    [{ rotate: 30 }, "a.rotate(-30, Image.BILINEAR, expand=True).resize(b.size)", 6],
    [{ output: "out.webp" }, "a", 3],
    [{ output: "out.JPG" }, "a", 3],
    [{ path: "photo.jpg" }, "ImageOps.exif_transpose(Image.open('photo.jpg'))", 2],
  ].map(([args, ...rest], n) => [{ action: "edit", path: "a.png", output: `${n}.png`, ...args }, ...rest]);
  const box = await project(
    t,
    cases.map(([args]) => image(args)),
  );
  const begin = `import os\nos.chdir(${JSON.stringify(box.cwd)})\n`;
  pillow(`${begin}a = Image.new("RGB", (120, 80))
a.putdata([(2 * x, 3 * y, x + y) for y in range(80) for x in range(120)])
a.save("a.png")
exif = Image.Exif()
exif[274] = 6
a.save("photo.jpg", exif=exif)`);
  assert.match((await box.texts())[0], /^Wrote 0.png: 50x30 pixels/);
  const compare = ([{ output }, expression, within]) => `b = Image.open("${output}").convert("RGBA")
wanted = (${expression}).convert("RGBA")
off = max(ImageStat.Stat(ImageChops.difference(b, wanted)).mean)
assert b.size == wanted.size and off <= ${within}, ("${output}", b.size, wanted.size, off)`;
  pillow(`${begin}a = Image.open("a.png").convert("RGBA")\n${cases.map(compare).join("\n")}`);
});

test("an image is replaced only on request, and can be brought back", async (t) => {
  const edit = (args) => image({ action: "edit", path: "a.png", output: "b.png", ...args });
  const wrong = [
    [{ output: "a.png" }, /a.png exists/],
    [{ crop: [700, 0, 100, 10] }, /does not lie within the image, which has 760x\d+/],
    [{ crop: [1, 2] }, /expected x, y, width and height/],
    [{ width: 100000 }, /over the limit of 52 million/],
    [{ width: -5 }, /at least one pixel/],
    [{ output: "b.bmp" }, /ends in .png, .jpg or .webp/],
    [{ path: "cut.png" }, /damaged/],
    [{ path: "private/a.png" }, /deny rule/],
    [{ output: "kept/b.png" }, /deny rule/],
  ];
  const png = sample("invoice.png");
  const box = await project(
    t,
    [...wrong.map(([args]) => edit(args)), edit({ path: "kept/a.png", output: "a.png", overwrite: true, width: 76 })],
    { "a.png": png, "kept/a.png": png, "private/a.png": png, "cut.png": png.subarray(0, 900) },
    { permissions: { deny: ["Read(private/**)", "Edit(kept/**)"] } },
  );
  const texts = await box.texts();
  wrong.forEach(([, wanted], n) => assert.match(texts[n], wanted));
  assert.ok(!fs.existsSync(join(box.cwd, "b.png")));
  assert.equal(bytesOf(box, "a.png").readUInt32BE(16), 76);
  box.run("undo");
  assert.deepEqual(bytesOf(box, "a.png"), png);
});

test("OpenAI's API draws, and removes a background", async (t) => {
  const png = sample("dark.png");
  const drawn = [200, { data: [{ b64_json: png.toString("base64") }] }];
  const { requests, url } = await provider(t, [drawn, drawn, [400, { error: { message: "Blocked by moderation" } }]]);
  const generate = (output) => image({ action: "generate", prompt: "A pear", shape: "portrait", output });
  const calls = [generate("pear.png"), image({ action: "remove_background", path: "a.png", output: "b.png" })];
  const box = await project(t, [...calls, generate("pear.png"), generate("c.png")], { "a.png": sample("invoice.png") });
  const user = await box.user({ env: { OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: "made-up-image-key" } });
  const [, opaque, taken, blocked] = await user.texts();

  assert.deepEqual(bytesOf(box, "pear.png"), png);
  assert.equal(requests[0].url, "/v1/images/generations");
  assert.equal(requests[0].headers.authorization, "Bearer made-up-image-key");
  assert.deepEqual(requests[0].fields, {
    model: "gpt-image-2",
    prompt: "A pear",
    output_format: "png",
    size: "1024x1536",
  });
  assert.equal(requests[1].fields.background, "transparent");
  assert.equal(Buffer.from(await requests[1].fields.image.arrayBuffer()).readUInt32BE(16), 760);
  assert.match(opaque, /no part of it is transparent/);
  assert.match(taken, /pear.png exists/);
  assert.match(blocked, /Blocked by moderation/);
  assert.equal(requests.length, 3);
  box.run("undo");
  assert.deepEqual(fs.readdirSync(box.cwd), ["a.png"]);
});

test("Gemini draws, once the user lets the prompt go there", async (t) => {
  const parts = [
    { text: "Here." },
    { inlineData: { mimeType: "image/png", data: sample("dark.png").toString("base64") } },
  ];
  const answer = (parts) => [200, { candidates: [{ content: { parts } }] }];
  const { requests, url } = await provider(t, [answer(parts), answer([{ text: "I cannot draw that." }])]);
  const generate = (args) => image({ action: "generate", prompt: "A pear", ...args });
  const calls = [generate({ output: "a.png" }), generate({ output: "a.jpg", shape: "landscape" })];
  calls.push(generate({ output: "b.png" }), generate({ output: "b.png", transparent: true }));
  const box = await project(t, calls, {}, { mode: "accept-edits", image_model: "google/painter" });
  const user = await box.user({ env: { GEMINI_BASE_URL: `${url}/v1beta`, GEMINI_API_KEY: "made-up-image-key" } });
  user.onChoice = (question) => choose(question, user.questions.length === 1 ? "Reject" : "Allow once");
  const [rejected, drawn, declined, unable] = await user.texts();

  assert.match(user.questions[0].toolCall.title, /Send a prompt to google\/painter/);
  assert.match(rejected, /rejected/);
  assert.match(drawn, /Wrote a.jpg.*The model made image\/png/);
  assert.match(declined, /made no image. I cannot draw that/);
  assert.match(unable, /makes no transparent images/);
  assert.equal(requests.length, 2);
  assert.equal(requests[0].url, "/v1beta/models/painter:generateContent");
  assert.equal(requests[0].headers["x-goog-api-key"], "made-up-image-key");
  assert.deepEqual(requests[0].fields, {
    contents: [{ role: "user", parts: [{ text: "A pear" }] }],
    generationConfig: { responseModalities: ["TEXT", "IMAGE"], imageConfig: { aspectRatio: "3:2" } },
  });
});

test("without an image model the way to one is named", async (t) => {
  const box = await project(t, [image({ action: "generate", prompt: "A pear", output: "a.png" })]);
  assert.match((await box.texts())[0], /No image model is set up.*image_model/);
});
