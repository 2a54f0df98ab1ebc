// What the tests of the browser app share.
import assert from "node:assert/strict";
import { after } from "node:test";

import axe from "axe-core";

import { launchChromium, newPage, serveWeb } from "../support/js/browser.js";

export const browser = await launchChromium();
after(() => browser.close());

export const says = (text) => [{ says: text }];
export const calls = (tool, args) => [{ calls: tool, with: args }];
export const edits = (path, from, to) => calls("edit", { path, old_string: from, new_string: to });

// The options are Playwright's for a context.
export async function openApp(box, place, options) {
  const url = await serveWeb(box);
  const page = await newPage(browser, box, options);
  await page.goto(`${url}#/${place}`);
  await page.getByRole("navigation", { name: "Pages" }).waitFor();
  return page;
}

const byRole = (role) => (scope, name) => scope.getByRole(role, { name, exact: true });
export const [button, link, radio, region, textbox] = ["button", "link", "radio", "region", "textbox"].map(byRole);
export const item = (page, text) => page.getByRole("main").getByRole("listitem").filter({ hasText: text });
export const shown = (page, text) => page.getByRole("main").getByText(text).filter({ visible: true }).first().waitFor();
export const gone = (locator) => locator.waitFor({ state: "detached" });
export const focused = (locator) => locator.and(locator.page().locator(":focus")).waitFor();

// By the WCAG rules of axe, and with nothing that makes the page scroll sideways.
export async function checkAccess(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run());
  const found = violations.flatMap(({ id, nodes }) =>
    nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
  );
  assert.deepEqual(found, [], page.url());
  const tooWide = (all) => all.filter((each) => each.scrollWidth > each.clientWidth).map((each) => each.className);
  assert.deepEqual(await page.locator("html, .page, nav").evaluateAll(tooWide), [], page.url());
}
