// Commands for keys, providers and the default model. All is kept by the daemon, for every client.
import * as vscode from "vscode";

import type { Connection } from "./connection";
import { addCommands, plain, withoutIcons } from "./lifetime";
import { folderFor } from "./workspace";

const formats = [
  { label: "openai-chat", description: "Most compatible servers" },
  { label: "openai-responses" },
  { label: "anthropic" },
  { label: "gemini" },
];

const ask = (options: vscode.InputBoxOptions) => vscode.window.showInputBox({ ...options, ignoreFocusOut: true });
const pick = <Item extends vscode.QuickPickItem>(title: string, items: Item[] | Promise<Item[]>) =>
  vscode.window.showQuickPick(items, { title, ignoreFocusOut: true, matchOnDescription: true });

function inform(message: string, warnings: string[] = []): void {
  const show = warnings.length > 0 ? vscode.window.showWarningMessage : vscode.window.showInformationMessage;
  void show(plain([message, ...warnings].join(" ")));
}

export function addAccounts(daemon: Connection): void {
  async function storeKey(provider: string, prompt: string): Promise<void> {
    const key = (await ask({ title: `API key for ${provider}`, prompt, password: true }))?.trim();
    if (!key) return;
    const { address, file, warnings } = await daemon.call("_tenon/auth/login", { provider, key });
    inform(`The key is in ${file ?? "the system's keyring"}, and goes only to ${address}.`, warnings);
  }

  async function setKey(): Promise<void> {
    const { keys, providers } = await daemon.call("_tenon/auth/list", {});
    const items = providers.map((label) => {
      const source = keys.find(({ provider }) => provider === label)?.source;
      return { label, description: source && `has a key: ${source}` };
    });
    const provider = await pick("Set the API key of", items);
    if (provider) await storeKey(provider.label, "tenon keeps it for all its clients.");
  }

  async function removeKey(): Promise<void> {
    const { keys } = await daemon.call("_tenon/auth/list", {});
    const stored = keys.filter(({ source }) => source === "keyring" || source === "file");
    if (stored.length === 0) return inform("tenon has no stored key.");
    const items = stored.map(({ provider, address }) => ({ label: provider, description: address }));
    const provider = (await pick("Remove the stored key of", items))?.label;
    if (!provider) return;
    const { warnings } = await daemon.call("_tenon/auth/logout", { provider });
    inform(`Removed the key of ${provider}.`, warnings);
  }

  async function addProvider(): Promise<void> {
    const { providers } = await daemon.call("_tenon/auth/list", {});
    const name = await ask({
      title: "The provider's name",
      prompt: "Its models will be called NAME/ID.",
      validateInput: (text) => {
        if (providers.includes(text)) return "There is a provider of this name already.";
        return /^[a-z][a-z0-9-]*$/.test(text) ? undefined : "Use small letters, digits and hyphens.";
      },
    });
    if (!name) return;
    const url = await ask({
      title: `The address of ${name}`,
      placeHolder: "https://ai.example.com/v1",
      validateInput: (text) => (/^https?:\/\/\S+$/.test(text) ? undefined : "It starts with https:// or http://."),
    });
    const format = url && (await pick(`The format that ${name} speaks`, formats))?.label;
    if (!format) return;
    await daemon.call("_tenon/config/set", { key: `providers.${name}`, value: JSON.stringify({ url, format }) });
    await storeKey(name, "The provider is added. Leave this empty if it needs no key.");
  }

  async function chooseModel(): Promise<void> {
    const { models, problems } = await daemon.call("_tenon/models/list", {});
    if (models.length === 0) return inform("There is no model yet. Set a key or add a provider.", problems);
    const items = models.map(({ name, is_default, input_price, output_price }) => {
      const price = input_price ? `$${input_price} in, $${output_price} out per million tokens` : "";
      return {
        name,
        label: withoutIcons(name),
        description: [is_default && "default", price].filter(Boolean).join(" · "),
      };
    });
    const model = await pick("The model of new sessions", items);
    if (!model) return;
    await daemon.call("_tenon/config/set", { key: "model", value: JSON.stringify(model.name) });
    inform(`New sessions use ${model.name}.`);
  }

  async function doctor(): Promise<void> {
    const { checks } = await daemon.call("_tenon/doctor", { cwd: folderFor() });
    const items = checks.map(({ name, ok, detail }) => ({
      label: `$(${ok ? "pass" : "error"}) ${name}`,
      detail: withoutIcons(detail),
    }));
    await vscode.window.showQuickPick(items, { title: "tenon's set-up" });
  }

  addCommands({ setKey, removeKey, addProvider, chooseModel, doctor });
}
