// What lasts as long as the extension, and how its commands fail.
import { effect } from "@preact/signals";
import * as vscode from "vscode";

import { messageOf } from "../../web/src/rpc";
import { obstacle } from "./program";
import { startIfStopped } from "./stopped";

const kept: vscode.Disposable[] = [];

export function keep<Kept extends vscode.Disposable>(disposable: Kept): Kept {
  kept.push(disposable);
  return disposable;
}

export function disposeAll(): void {
  for (const disposable of kept.splice(0).reverse()) disposable.dispose();
}

/** Runs now, and again whenever a signal that it read has changed. */
export const watch = (run: () => void) => void keep({ dispose: effect(run) });

/** Notifications turn `[text](address)` into a link, which could run a command. */
export const plain = (text: string) => text.replaceAll("](", "] (");

/** Labels turn `$(name)` into an icon. */
export const withoutIcons = (text: string) => text.replaceAll("$(", "\\$(");

export const complain = (error: unknown) => void vscode.window.showErrorMessage(`tenon: ${plain(messageOf(error))}`);

type Commands = Record<string, (...args: never[]) => unknown>;

/** Each is registered as `tenon.NAME`. */
export function addSetupCommands(commands: Commands): void {
  for (const [name, run] of Object.entries(commands)) {
    const attempt = async (...args: never[]) => await run(...args);
    keep(vscode.commands.registerCommand(`tenon.${name}`, (...args: never[]) => attempt(...args).catch(complain)));
  }
}

/** While there is an obstacle, these show the view that explains it. */
export function addCommands(commands: Commands): void {
  for (const [name, run] of Object.entries(commands)) {
    addSetupCommands({
      [name]: async (...args) => {
        if (obstacle.value) return vscode.commands.executeCommand("tenon.setup.focus");
        await startIfStopped();
        return run(...args);
      },
    });
  }
}

/** Returns a function that has `run` called once within `ms`, however often it is called meanwhile. */
export function batched(ms: number, run: () => void): () => void {
  let timer: NodeJS.Timeout | undefined;
  keep({ dispose: () => clearTimeout(timer) });
  return () => {
    timer ??= setTimeout(() => {
      timer = undefined;
      run();
    }, ms);
  };
}
