// Places in files, as parts of a prompt.
import { pathToFileURL } from "node:url";

import type * as vscode from "vscode";

import type { ContentBlock } from "../../web/src/acp";
import type { Chip } from "../../web/src/host";
import { isFile, linesOf, nameOf } from "./workspace";

function spanOf(range?: vscode.Range): string {
  if (!range || range.isEmpty) return "";
  const { startLine, endLine } = linesOf(range);
  return startLine === endLine ? `${startLine}` : `${startLine}-${endLine}`;
}

/** Only names the place. */
export function placeChip(uri: vscode.Uri, range?: vscode.Range): Chip {
  const span = spanOf(range);
  return {
    id: `${uri.toString()}#${span}`,
    label: nameOf(uri) + (span && `:${span}`),
    path: isFile(uri) ? uri.fsPath : undefined,
    line: span ? range && range.start.line + 1 : undefined,
  };
}

/** The daemon reads the file or those lines, unsaved changes included, under its permission rules. */
export function linkTo(uri: vscode.Uri, range?: vscode.Range): ContentBlock {
  const span = spanOf(range);
  // The daemon writes it as a Markdown link, which a bracket would end.
  const address = pathToFileURL(uri.fsPath).href.replaceAll("(", "%28").replaceAll(")", "%29");
  const name = placeChip(uri, range).label.replace(/[[\]]/g, "");
  return { type: "resource_link", name, uri: address + (span && `#L${span}`) };
}

export const fileChip = (uri: vscode.Uri, range?: vscode.Range): Chip => ({
  ...placeChip(uri, range),
  block: linkTo(uri, range),
});

/** The selection, or else all. Text that is in no file, as an untitled one or the output panel, goes as it is. */
export function selectionChip({ document, selection }: vscode.TextEditor): Chip {
  if (isFile(document.uri)) return fileChip(document.uri, selection);
  const resource = { uri: document.uri.toString(), text: document.getText(selection.isEmpty ? undefined : selection) };
  return { ...placeChip(document.uri, selection), block: { type: "resource", resource } };
}
