// Where the tenon program is, and what keeps this window from using it.
import { accessSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";

import { signal } from "@preact/signals";
import * as vscode from "vscode";

import { folders, settings } from "./workspace";

export const obstacle = signal<"untrusted" | "missing" | "folderless" | undefined>(undefined);

function isProgram(path: string): boolean {
  try {
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return false;
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** Relative paths are passed over: they could name a file of the project. */
function findProgram(setting: string): string | undefined {
  const named = setting.replace(/^~(?=\/)/, homedir()) || "tenon";
  const folders = [...(process.env.PATH ?? "").split(delimiter), join(homedir(), ".local/bin")];
  const candidates = named.includes("/") ? [named] : folders.map((folder) => join(folder, named));
  return candidates.find((path) => isAbsolute(path) && isProgram(path));
}

/** The program, if it is there and may be run. Brings `obstacle` up to date. */
export function program(): string | undefined {
  const path = vscode.workspace.isTrusted ? findProgram(settings().get("path", "")) : undefined;
  if (!path) obstacle.value = vscode.workspace.isTrusted ? "missing" : "untrusted";
  else obstacle.value = folders().length > 0 ? undefined : "folderless";
  return path;
}

export async function locateProgram(): Promise<void> {
  const [chosen] = (await vscode.window.showOpenDialog({ title: "Choose the tenon program" })) ?? [];
  if (!chosen) return;
  if (!isProgram(chosen.fsPath)) throw new Error(`${chosen.fsPath} is not a program.`);
  await settings().update("path", chosen.fsPath, vscode.ConfigurationTarget.Global);
}
