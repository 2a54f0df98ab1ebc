// The status bar's item, and the badge on the view.
import * as vscode from "vscode";

import type { Changes } from "./changes";
import type { ChatView } from "./chat-view";
import type { Connection } from "./connection";
import { keep, watch } from "./lifetime";
import { obstacle } from "./program";
import { type Sessions, titleOf } from "./sessions";
import { count } from "./workspace";

interface Look {
  icon: string;
  text?: string;
  tooltip: string;
  command?: string;
  sessionId?: string;
  urgent?: boolean;
}

const obstacles = {
  untrusted: { icon: "shield", tooltip: "tenon works only in folders that you trust" },
  missing: { icon: "warning", text: "not installed", tooltip: "The tenon program was not found" },
  folderless: { icon: "hubot", tooltip: "Open a folder for tenon to work in" },
};

function lookOf(daemon: Connection, sessions: Sessions, changes: Changes): Look {
  if (obstacle.value) return obstacles[obstacle.value];
  const link = daemon.link.value;
  if (link.state === "connecting") return { icon: "plug", text: "connecting", tooltip: "Connecting to the daemon" };
  if (link.state === "down") {
    return { icon: "debug-disconnect", text: "offline", tooltip: link.reason ?? "", command: "reconnect" };
  }
  const waiting = sessions.inState("needs_you");
  const running = sessions.inState("running");
  const busy = waiting.length > 0 ? waiting : running;
  const about = { tooltip: busy.map(titleOf).join("\n"), sessionId: busy[0]?.sessionId };
  if (waiting.length > 0) return { icon: "bell-dot", text: "needs you", urgent: true, ...about };
  if (running.length > 0) return { icon: "loading~spin", text: `${running.length} running`, ...about };
  const files = changes.files.value.length;
  if (files === 0) return { icon: "hubot", tooltip: "Open the chat" };
  const text = `${count(files, "file")} to review`;
  return { icon: "diff-multiple", text, tooltip: "List the changed files", command: "changes.focus" };
}

export function addStatus(daemon: Connection, sessions: Sessions, changes: Changes, chat: ChatView): void {
  const item = keep(vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Right, 100));
  item.name = "tenon";
  watch(() => {
    const { icon, text, tooltip, command = "openChat", sessionId, urgent } = lookOf(daemon, sessions, changes);
    const label = text ? `tenon: ${text}` : "tenon";
    item.text = `$(${icon}) ${label}`;
    item.accessibilityInformation = { label, role: "button" };
    item.tooltip = tooltip;
    item.command = { title: tooltip, command: `tenon.${command}`, arguments: sessionId ? [sessionId] : [] };
    item.backgroundColor = urgent ? new vscode.ThemeColor("statusBarItem.warningBackground") : undefined;
  });
  item.show();
  watch(() => {
    const value = sessions.inState("needs_you").length;
    const view = chat.view.value;
    if (view) view.badge = { value, tooltip: value > 0 ? `${count(value, "session")} waiting for you` : "" };
  });
}
