// The chat view, in the browser and in VS Code.
import { launchChromium, newPage, serveWeb } from "../../support/js/browser.js";
import { patience } from "../../support/js/eventually.js";
import { startVsCode } from "../../vscode/harness.js";

// In the page: until the frame after the last of these elements has the pattern. Playwright's waits poll too slowly.
function drawn(body, { selector, shown, patience }) {
  return new Promise((resolve, reject) => {
    const texts = () => [...body.querySelectorAll(selector)].slice(-3).map((element) => element.textContent);
    const check = () => {
      if (!texts().some((text) => shown.test(text))) return;
      observer.disconnect();
      clearTimeout(timer);
      requestAnimationFrame(() => setTimeout(resolve));
    };
    const fail = () => reject(new Error(`${shown} never came after ${body.innerText.slice(-600)}`));
    const timer = setTimeout(fail, patience);
    const observer = new MutationObserver(check);
    observer.observe(body, { subtree: true, childList: true, characterData: true });
    check();
  });
}

// `frame` holds the view, and `review` gets a function that opens the interface's own.
async function chatIn(page, frame, review) {
  const body = await frame.locator("body").elementHandle();
  const sees = (selector, shown) => body.evaluate(drawn, { selector, shown, patience });
  const press = (key, selector, shown) => Promise.all([sees(selector, shown), page.keyboard.press(key)]);

  // As a paste does it: Playwright's own way has Chromium insert a long text line by line.
  const paste = (body, [selector, text]) => {
    const field = body.querySelector(selector);
    field.focus();
    field.value = text;
    field.dispatchEvent(new InputEvent("input", { bubbles: true }));
    return new Promise(requestAnimationFrame);
  };
  const type = (text) => body.evaluate(paste, [".composer textarea", `${text} `]);
  const command = (text, selector, shown) => type(text).then(() => press("Enter", selector, shown));
  const listed = ["[aria-label='All sessions'] ul", /\w/];
  const find = (words) => body.evaluate(paste, ["dialog [type=search]", words]);
  const closeList = () => frame.getByRole("dialog").getByRole("button", { name: "Close" }).click();
  return {
    type,
    async fresh() {
      await command("/new", "body:not(:has(.item)) .option-mode", /\w/);
    },
    mode: (name) => command(`/mode ${name}`, ".option-mode", new RegExp(name, "i")),
    enter: (shown) => press("Enter", ".item", shown),
    enterUntilAsked: () => press("Enter", ".question", /\w/),
    async allow(shown) {
      await sees(".question", /\w/);
      await frame.locator(".question .primary").click();
      await sees(".item", shown);
    },
    review: (timed, shown) => type("/changes").then(() => review(timed, shown, sees)),
    async resume(timed, { title }, shown) {
      await command("/sessions", ...listed);
      await find(title);
      await timed(() => press("Enter", ".item", shown));
    },
    async list(timed, shown) {
      await type("/sessions");
      await timed(() => press("Enter", listed[0], shown));
      await closeList();
    },
    async search(timed, words, shown) {
      await command("/sessions", ...listed);
      await timed(() => Promise.all([sees("dialog li:has(mark)", shown), find(words)]));
      await closeList();
    },
  };
}

export async function web(box) {
  const browser = await launchChromium();
  box.defer(() => browser.close());
  const page = await newPage(browser, box);
  await page.goto(await serveWeb(box));
  await page.locator(".option-mode").waitFor();
  return chatIn(page, page, async (timed, shown, sees) => {
    await timed(() => Promise.all([sees("main", shown), page.keyboard.press("Enter")]));
    await page.goBack();
    await page.locator(".composer textarea").waitFor();
  });
}

export async function vscode(box) {
  const code = await startVsCode();
  box.defer(() => code.close());
  const window = await code.open(box);
  await window.openChat();
  await window.message.click();
  const workbench = await window.page.locator("body").elementHandle();
  return chatIn(window.page, window.chat, async (timed) => {
    const opened = () => workbench.evaluate(drawn, { selector: ".view-lines", shown: /patched_/, patience });
    await timed(() => Promise.all([opened(), window.page.keyboard.press("Enter")]));
    await window.command("View: Close All Editors");
    await window.message.click();
  });
}
