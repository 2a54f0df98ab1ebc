// The chat view in its webview, and approvals in the diff editor.
import assert from "node:assert/strict";

import { eventually } from "../support/js/eventually.js";
import { edits, numbered, reads, says, suite } from "./suite.js";

const scenario = await suite();
const files = { "a.txt": numbered() };

scenario(
  "a prompt's edits are rejected and approved from their diffs",
  {
    files,
    script: [
      reads("a.txt"),
      [edits("a.txt", "line 2.", "wrong")],
      [edits("a.txt", "line 2.", "right")],
      [{ calls: "write", with: { path: "new file.txt", content: "fresh\n" } }],
      says("All **done** in `a.txt`."),
    ],
  },
  async (window, box) => {
    await window.openChat();
    await window.prompt("Change line two");
    await window.line("wrong").waitFor();
    await window.line("line 9.").first().waitFor();
    await window.status("needs you").waitFor();
    await window.action("Say Why").click();
    await window.answer("instead", "Use a better word");
    assert.match(await box.request(3), /Use a better word/);

    await window.line("right").waitFor();
    assert.equal(box.read("a.txt"), numbered());
    await window.action("Approve Proposed Edit").click();
    await window.line("fresh").waitFor();
    assert.equal(box.read("a.txt"), numbered({ 2: "right" }));

    // An answer in the chat closes the diff.
    await window.chat
      .getByRole("group", { name: "Approval" })
      .getByRole("button", { name: /^Allow/ })
      .first()
      .click();
    await window.log.locator("strong", { hasText: "done" }).waitFor();
    await window.tab("proposed").waitFor({ state: "detached" });
    assert.equal(box.read("new file.txt"), "fresh\n");
  },
);

scenario(
  "an edit goes into unsaved text, and a diff does not take the keys of one who is typing",
  {
    files: { "a.txt": numbered().replaceAll("\n", "\r\n") },
    script: [reads("a.txt"), [{ holds: true }, edits("a.txt", "line 3.", "by the model")], says("Edited.")],
  },
  async (window, box) => {
    const onDisk = box.read("a.txt");
    await window.openFile("a.txt");
    await window.page.keyboard.type("mine ");
    await window.openChat();
    await window.prompt("Change line three");
    assert.match(await box.request(2), /mine line 1\./);

    await window.openFile("a.txt");
    await window.keys("Home", "ArrowDown", "Shift+End");
    await window.chat.getByText("a.txt:2").waitFor();
    box.release();
    await window.tab("a.txt (proposed)").waitFor();
    await window.page.keyboard.type("yes");
    await window.line("yes").waitFor();
    await window.status("needs you").waitFor();

    await window.page.locator(".view-line", { hasText: "by the model" }).click();
    await window.action("Approve Proposed Edit").click({ trial: true });
    await window.keys("Control+Alt+y");
    await window.log.getByText("Edited.").waitFor();
    assert.equal(box.read("a.txt"), onDisk);
    await window.command("File: Save All");
    const both = numbered({ 1: "mine line 1.", 2: "yes", 3: "by the model" }).replaceAll("\n", "\r\n");
    await eventually(() => assert.equal(box.read("a.txt"), both));
  },
);

scenario(
  "the window is reloaded in mid-stream, and with an approval open",
  {
    files,
    script: [
      [{ says: "Before the reload," }, { holds: true }, { says: " and after it." }, ...reads("a.txt")],
      [edits("a.txt", "line 2.", "two")],
      says("Finished."),
    ],
  },
  async (window, box) => {
    await window.openChat();
    await window.prompt("Talk");
    await window.log.getByText("Before the reload,").waitFor();
    await window.reload();
    await window.log.getByText("Before the reload,").waitFor();
    box.release();
    await window.log.getByText("Before the reload, and after it.", { exact: true }).waitFor();
    assert.equal((await window.log.innerText()).match(/Before the reload/g).length, 1);

    await window.line("two").waitFor();
    await window.reload();
    await window.line("two").waitFor();
    await window.action("Approve Proposed Edit").click();
    await window.log.getByText("Finished.").waitFor();
    assert.equal(box.read("a.txt"), numbered({ 2: "two" }));
  },
);

scenario(
  "a session of `tenon run --background` is taken over",
  { files, script: [reads("a.txt"), [edits("a.txt", "line 2.", "two")], says("Changed."), says("Still here.")] },
  async (window, box) => {
    const id = box.run("run", "--background", "Work alone").trim();
    await window.notification("needs you: Work alone").getByRole("button", { name: "Open in Chat" }).click();
    await window.line("two").waitFor();
    await window.action("Approve Proposed Edit").click();
    await window.log.getByText("Changed.").waitFor();
    assert.equal(box.read("a.txt"), numbered({ 2: "two" }));

    await window.prompt("And now?");
    await window.log.getByText("Still here.").waitFor();
    assert.match(await box.request(4), /Work alone.*And now\?/);
    assert.ok(box.run("export", id).includes("Still here."));

    await window.command("tenon: Continue Session in the Terminal");
    await window.page.locator(".xterm-rows", { hasText: "Still here." }).waitFor();
    await window.command("Terminal: Kill All Terminals");
    await window.page.locator(".xterm-rows").waitFor({ state: "detached" });
  },
);

scenario(
  "the view runs under its content policy, draws diagrams, and leaves a stopped daemon until it is used",
  { files, script: [says("See `a.txt:30`.\n\n```mermaid\ngraph LR; One-->Two\n```"), says("Back again.")] },
  async (window, box) => {
    await window.openChat();
    await window.prompt("Draw");
    await window.log.getByRole("img").last().waitFor();
    await window.log.getByText("a.txt:30").click();
    await window.page.locator(".statusbar", { hasText: "Ln 30," }).waitFor();

    const refused = await window.log.evaluate(async () => {
      const violation = () =>
        new Promise((resolve) => addEventListener("securitypolicyviolation", resolve, { once: true }));
      new Image().src = "https://images.invalid/a.png";
      const image = await violation();
      document.body.append(Object.assign(document.createElement("script"), { textContent: "window.ran = true" }));
      return [image.effectiveDirective, (await violation()).effectiveDirective, window.ran];
    });
    assert.deepEqual(refused, ["img-src", "script-src-elem", undefined]);

    const stop = async () => {
      box.stopDaemon();
      await window.chat.getByText("The daemon was stopped.").waitFor();
      await window.status("offline").waitFor();
      assert.throws(() => box.run("daemon", "status"));
    };
    for (const start of [() => box.run("daemon", "start"), () => window.openChat()]) {
      await stop();
      await start();
      await window.status(/tenon\s*$/).waitFor();
      await window.chat.locator(".link-banner").waitFor({ state: "detached" });
    }
    await stop();
    await window.prompt("Again");
    await window.log.getByText("Back again.").waitFor();
    assert.match(await box.request(2), /Draw.*a\.txt.*Again/);
  },
);
