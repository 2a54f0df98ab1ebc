// Text from a model stays text, and the view can be used with a screen reader at any size.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";

import axe from "axe-core";

import { chats, edits, says } from "./chat.js";

const open = chats();
const diagram = (source) => `\`\`\`mermaid\n${source}\n\`\`\``;

// The content policy is off, so this is the view's own doing. The only other server is the test's.
test("hostile Markdown, HTML and diagrams run nothing and load nothing", async (t) => {
  const loads = [];
  const server = createServer((request, response) => loads.push(request.url) && response.end());
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  const url = `http://127.0.0.1:${server.address().port}`;
  const img = `<img src='${url}/img' onerror='window.ran=1'>`;
  const loose = { securityLevel: "loose", htmlLabels: true, flowchart: { htmlLabels: true } };
  const diagrams = [
    `graph LR\n A["${img}"] --> B\n click A "javascript:window.ran=1"`,
    `%%{init: ${JSON.stringify(loose)}}%%\ngraph LR\n A["${img}"]`,
    `%%{init: {"themeCSS": "* { background: url(${url}/css); fill: url(${url}/fill) }"}}%%\ngraph LR\n A`,
    `graph LR\n A@{ img: "${url}/node" }`,
    `graph LR\n A@{ label: "}", "\\x69mg": "${url}/escaped" }`,
    `graph LR\n A\n style A mask-image:url(${url}/style)`,
    `stateDiagram-v2\n classDef x mask-image:url(${url}/class)\n A:::x --> B`,
    `sequenceDiagram\n participant A\n properties A: {"icon": "${url}/icon"}\n A->>A: hi`,
    `graph LR\n A["$$x$$ ${img}"]`,
    `classDiagram\n class A["${img}"]`,
    "no diagram at all",
  ];
  const reply = [
    `<script>window.ran=1</script>`,
    `Inline ${img} and <iframe src="${url}/frame"></iframe> &lt;b&gt;`,
    `<style>body { background: url(${url}/body) }</style>`,
    `![leak](${url}/markdown)`,
    `[one](javascript:window.ran=1) [two](JaVa&#83;cript:window.ran=1) [three](data:text/html,x)`,
    `\`\`\`"><img src=${url}/language>\n${img}\n\`\`\``,
    `${">".repeat(300)} deep`,
    ...diagrams.map(diagram),
    "The end.",
  ].join("\n\n");
  const files = { "a.txt": `${img}\n` };
  const script = [
    [{ says: `${">".repeat(5000)} deeper` }, { calls: "bash", with: { command: "cat a.txt" } }],
    says(reply),
  ];
  const { page, log, turn, sees, until } = await open(t, script, { files, bypassCSP: true });
  const asked = [];
  page.on("request", (request) => request.url().startsWith(url) && asked.push(request.url()));
  await turn(img, "The end.");
  await until(() => log.locator(".diagram, .diagram-failed").count(), diagrams.length);
  await sees("<script>window.ran=1</script>");
  await sees("<b>");
  assert.equal(await log.locator("script, iframe, style, img:not(.diagram)").count(), 0);
  const links = await log.getByRole("link").evaluateAll((all) => all.map((link) => link.getAttribute("href")));
  assert.deepEqual(
    links.filter((href) => !href.startsWith(url)),
    [],
  );
  assert.equal(await page.evaluate(() => window.ran), undefined);
  assert.deepEqual([...asked, ...loads], []);
});

test("diagrams are drawn under the content policy, and paths open their file", async (t) => {
  const kinds = ["graph LR\n A --> B", "sequenceDiagram\n A->>B: hi", "classDiagram\n A <|-- B", 'pie\n "a": 1'];
  const { page, log, turn, until } = await open(t, [says(`${kinds.map(diagram).join("\n\n")}\n\nSee \`a.txt:1\`.`)]);
  await turn("Draw", "See");
  const drawn = () => log.locator("img.diagram").evaluateAll((all) => all.filter((img) => img.naturalWidth).length);
  await until(drawn, kinds.length);
  await log.getByRole("link", { name: "a.txt:1" }).click();
  await page.waitForURL(/files.*a\.txt.*line=1/);
});

for (const [colorScheme, width] of [
  ["light", 1200],
  ["dark", 300],
]) {
  test(`it passes an accessibility audit and fits, in ${colorScheme} at ${width} px`, async (t) => {
    const todos = [{ content: "Edit", status: "in_progress" }];
    const table = `| a | b |\n|---|---|\n| ${"wide ".repeat(30)} | ${"x".repeat(200)} |`;
    const reply = `# Done\n\n${table}\n\n- [x] one\n\n\`\`\`js\nconst a = f("b", 1); // c\n\`\`\``;
    const script = [[{ thinks: "Hm." }, { calls: "todo", with: { todos } }], ...edits("old", "new"), says(reply)];
    const options = { colorScheme, viewport: { width, height: 700 }, reducedMotion: "reduce" };
    const { page, view, input, log, sheet, approval, button, send, sees, idle } = await open(t, script, options);
    await page.evaluate(axe.source);
    const audit = async () => {
      const { violations } = await page.evaluate(() => window.axe.run(".chat"));
      assert.deepEqual(
        violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`)),
        [],
      );
      for (const part of [view, log]) assert.ok(await part.evaluate((it) => it.scrollWidth <= it.clientWidth));
    };
    await audit();
    await send("Change it");
    await approval.waitFor();
    await button(/^To do/).click();
    await audit();
    await button("Allow once").click();
    await sees("Done");
    await idle();
    await input.pressSequentially("/co");
    await view.getByRole("listbox").waitFor();
    await audit();
    for (const name of ["All sessions", "Session menu", /^Model:/, /^Context and cost/]) {
      await button(name).press("Enter");
      await sheet.locator("li, dl").first().waitFor();
      await audit();
      await page.keyboard.press("Escape");
      await sheet.waitFor({ state: "detached" });
      assert.ok(await button(name).evaluate((it) => it === document.activeElement));
    }
  });
}
