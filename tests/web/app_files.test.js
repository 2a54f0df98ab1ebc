import assert from "node:assert/strict";
import { test } from "node:test";

import { sandbox } from "../support/js/sandbox.js";
import { button, calls, focused, gone, openApp, region, says, shown, textbox } from "./app.js";

const node = (page, name) => page.getByRole("treeitem", { name, exact: true });

test("the tree is walked by keys, and a file is shown in colour", async (t) => {
  const box = await sandbox(t, [], { "src/lib/a.py": "def f():\n  return 1\n", "src/z.c": "", "notes.md": "# Hi\n" });
  const page = await openApp(box, "files");
  await node(page, "src").focus();
  const walk = async (key, to, name) => {
    await page.keyboard.press(key);
    await (name ? node(page, name).waitFor() : focused(node(page, to)));
  };
  await walk("ArrowRight", "src", "lib");
  await walk("ArrowRight", "lib");
  await walk("Enter", "lib", "a.py");
  await walk("ArrowDown", "a.py");
  await page.keyboard.press("Enter");
  await region(page, "src/lib/a.py").locator(".hljs-keyword", { hasText: "return" }).waitFor();
  await walk("ArrowLeft", "lib");
  await page.keyboard.press("ArrowLeft");
  await gone(node(page, "a.py"));
  await walk("z", "z.c");
  await walk("Home", "src");
  await walk("End", "notes.md");
  await page.keyboard.press("Enter");
  await button(page, "Preview").click();
  await page.getByRole("heading", { name: "Hi" }).waitFor();
});

test("odd names, binary and missing files, and paths outside the project", async (t) => {
  const odd = "a b#?&=%+<i>.txt";
  const box = await sandbox(t, [], { [odd]: "<script>odd</script>", "x.bin": "\0\x01\0\0\x02", "../private": "no" });
  const page = await openApp(box, "files");
  await node(page, odd).click();
  await page.reload();
  await region(page, odd).getByText("<script>odd</script>").waitFor();
  await node(page, "x.bin").click();
  await shown(page, "binary");
  for (const [path, reason] of [
    ["lost/x", "does not exist"],
    [`${box.root}/private`, "leads out of the project"],
  ]) {
    await page.goto(page.url().replace(/path=.*/, `path=${path}`));
    await region(page, path).getByText(reason).waitFor();
  }
});

test("long folders and files come in parts, and a link reaches any line", async (t) => {
  const many = Object.fromEntries(Array.from({ length: 620 }, (_, n) => [`many/${1000 + n}`, ""]));
  const long = Array.from({ length: 60_000 }, (_, n) => `int line_${n + 1};\n`).join("");
  const box = await sandbox(t, [], { ...many, "long.c": long });
  const page = await openApp(box, "files?path=long.c&line=45000");
  await page.waitForFunction(() => {
    const line = document.querySelector(".marked");
    return line?.textContent === "int line_45000;\n" && Math.abs(line.getBoundingClientRect().top - 400) < 300;
  });
  assert.ok((await page.locator(".code-line").count()) < 5000);
  await page.locator(".explorer-code pre").evaluate((code) => (code.scrollTop = code.scrollHeight));
  await page.getByText("line_60000;").waitFor();

  await node(page, "many").click();
  await node(page, "Show more (120)").click();
  await node(page, "1619").waitFor();
});

test("the tree and the viewer follow a session's edits, and a file goes to the chat", async (t) => {
  const writes = (path) => calls("write", { path, content: "fresh words\n" });
  const script = [calls("read", { path: "a.txt" }), writes("a.txt"), writes("b.txt"), says("Done."), says("Read.")];
  const box = await sandbox(t, script);
  const page = await openApp(box, "files?path=a.txt");
  await shown(page, "old");
  box.run("run", "--mode", "accept-edits", "Write");
  await region(page, "a.txt").getByText("fresh words").waitFor();
  await node(page, "b.txt").click();
  await button(region(page, "b.txt"), "Add to chat").click();
  await focused(textbox(page, "Message"));
  await page.keyboard.type("Look\n");
  assert.match(await box.request(5), /b\.txt.*fresh words/);
});
