// The daemon names files by their real paths, and VS Code by the way its folders were opened.
import { realpathSync } from "node:fs";
import { basename, join, relative } from "node:path";
import * as vscode from "vscode";

export function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path;
  }
}

const realFolders = new Map<string, string>();

function realFolder({ fsPath }: vscode.Uri): string {
  const real = realFolders.get(fsPath) ?? realPath(fsPath);
  realFolders.set(fsPath, real);
  return real;
}

export const isFile = (uri: vscode.Uri) => uri.scheme === "file";

export const folders = () => (vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri).filter(isFile);

/** The file or folder under its name in the workspace, if it is in it. */
export function inWorkspace(path: string): vscode.Uri | undefined {
  for (const folder of folders()) {
    const below = relative(realFolder(folder), path);
    if (below !== ".." && !below.startsWith("../")) return vscode.Uri.file(join(folder.fsPath, below));
  }
  return undefined;
}

export const uriOf = (path: string) => inWorkspace(path) ?? vscode.Uri.file(path);

export const nameOf = (uri: vscode.Uri) => basename(uri.path);

/** Where a new session works: in the workspace folder that has this file, or else in the first. */
export function folderFor(uri = vscode.window.activeTextEditor?.document.uri): string {
  const folder = (uri && vscode.workspace.getWorkspaceFolder(uri)?.uri) ?? folders()[0];
  if (!folder) throw new Error("Open a folder first.");
  return realFolder(folder);
}

export function documentAt(uri: vscode.Uri): vscode.TextDocument | undefined {
  return vscode.workspace.textDocuments.find((each) => each.uri.toString() === uri.toString());
}

export const tabs = () => vscode.window.tabGroups.all.flatMap((group) => group.tabs);

/** Counted from 1. A selection that ends at the start of a line does not take in that line. */
export function linesOf({ start, end }: vscode.Range): { startLine: number; endLine: number } {
  const endsBefore = end.character === 0 && end.line > start.line;
  return { startLine: start.line + 1, endLine: endsBefore ? end.line : end.line + 1 };
}

export const settings = () => vscode.workspace.getConfiguration("tenon");

export function setContext(name: string, value: unknown): void {
  void vscode.commands.executeCommand("setContext", `tenon.${name}`, value);
}

export const count = (number: number, noun: string) => `${number} ${noun}${number === 1 ? "" : "s"}`;
