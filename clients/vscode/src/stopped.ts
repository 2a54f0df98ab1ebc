// A daemon that the user has stopped stays so until they next use tenon. One that crashes leaves its socket behind.
import { existsSync } from "node:fs";

import * as vscode from "vscode";

let socket: string | undefined;

/** Without a path, the next connection may start the daemon. */
export function noteSocket(path?: string): void {
  socket = path;
}

export const isStopped = () => socket !== undefined && !existsSync(socket);

export async function startIfStopped(): Promise<void> {
  if (isStopped()) await vscode.commands.executeCommand("tenon.reconnect");
}
