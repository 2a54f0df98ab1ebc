// What a user does in a window of VS Code, and what there is to see.
import { eventually } from "../support/js/eventually.js";

export class Window {
  constructor(page, install) {
    this.page = page;
    this.install = install;
    this.chat = page.frameLocator("iframe.webview.ready").frameLocator("#active-frame");
    this.log = this.chat.getByRole("log", { name: "Conversation" });
    this.message = this.chat.getByRole("textbox", { name: "Message" });
    this.input = page.locator(".quick-input-box input");
    this.editor = page.locator(".editor-group-container.active .editor-instance");
  }

  status = (hasText = "") => this.page.locator('[id="tenon.tenon.status"]', { hasText });
  tab = (hasText) => this.page.locator(".tabs-container .tab", { hasText });
  notification = (hasText) => this.page.locator(".notification-toast", { hasText });
  line = (hasText) => this.editor.locator(".view-line", { hasText });
  lenses = (hasText) => this.editor.locator(".codelens-decoration a", { hasText });
  action = (name) => this.page.locator(".editor-actions").getByRole("button", { name });
  choice = (hasText) => this.page.locator(".quick-input-list .monaco-list-row", { hasText }).first();
  dialog = (name) => this.page.locator(".monaco-dialog-box").getByRole("button", { name });

  // The palette lists only what applies when it opens, so it is opened again until it has the entry.
  async pick(typed, entry) {
    await eventually(async () => {
      try {
        await this.keys("F1");
        await this.input.fill(typed, { timeout: 5000 });
        await this.choice(entry).click({ timeout: 5000 });
      } catch (error) {
        await this.page.keyboard.press("Escape");
        throw error;
      }
    });
  }

  command = (title) => this.pick(`>${title}`, title);

  async answer(title, text) {
    await this.page.locator(".quick-input-widget", { hasText: title }).waitFor();
    await this.input.fill(text);
    await this.input.press("Enter");
  }

  async openFile(name) {
    await this.pick(name, name);
    await this.editor.locator(`.monaco-editor.focused[data-uri$="/${name}"]`).waitFor();
  }

  async keys(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  async openChat() {
    await this.command("tenon: Open Chat");
    await this.message.waitFor();
  }

  async prompt(text) {
    await this.message.fill(text);
    await this.chat.getByRole("button", { name: "Send", exact: true }).click();
  }

  async openSession(title) {
    await this.command("tenon: Switch Session");
    await this.chat.getByRole("dialog", { name: "All sessions" }).getByText(title).first().click();
    await this.log.waitFor();
  }

  async reload() {
    await Promise.all([this.page.waitForEvent("load"), this.command("Developer: Reload Window")]);
    await this.status().waitFor();
  }
}
