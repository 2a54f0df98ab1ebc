// Wires the parts together. Nothing here waits, and the daemon is reached only after activation.
import * as vscode from "vscode";

import { addAccounts } from "./accounts";
import { addAsking } from "./asking";
import { Changes } from "./changes";
import { ChatView } from "./chat-view";
import { Connection } from "./connection";
import { EditorState } from "./editor-state";
import { Texts, Unasked } from "./editors";
import { addFollowing } from "./follow";
import { addInlineEdit } from "./inline-edit";
import { addSetupCommands, disposeAll, keep, watch } from "./lifetime";
import { Marks } from "./marks";
import { addNotifications } from "./notifications";
import { addParticipant } from "./participant";
import { locateProgram, obstacle, program } from "./program";
import { Proposals } from "./proposals";
import { Relay } from "./relay";
import { addReloading } from "./reloading";
import { Review } from "./review";
import { Sessions } from "./sessions";
import { addStatus } from "./status";
import { noteSocket } from "./stopped";
import { Turns } from "./turns";
import { setContext } from "./workspace";

export function activate(context: vscode.ExtensionContext): void {
  program();
  watch(() => setContext("obstacle", obstacle.value));

  const relay = keep(new Relay(program));
  const daemon = new Connection(relay);
  daemon.onFresh(() => {
    const status = daemon.call("_tenon/daemon/status", {});
    status.then(({ socket }) => noteSocket(socket)).catch(() => {}); // The next connection tries again.
  });
  const sessions = new Sessions(daemon);
  const unasked = new Unasked();
  const editor = new EditorState(daemon, unasked);
  const turns = new Turns(daemon, sessions, editor);
  const texts = new Texts();
  const proposals = new Proposals(daemon, sessions, texts, unasked);
  const changes = new Changes(daemon, sessions);
  const review = new Review(changes, texts);
  const chat = new ChatView({
    context,
    sessions,
    editor,
    showDiff: (proposal) => proposals.show(proposal),
    review: (sessionId) => review.showSession(sessionId),
  });
  new Marks(changes);
  addReloading();
  addAsking(chat, sessions);
  addInlineEdit(turns);
  addFollowing(daemon, sessions, unasked);
  addParticipant(turns, vscode.Uri.joinPath(context.extensionUri, "media", "icon.png"));
  addAccounts(daemon);
  addStatus(daemon, sessions, changes, chat);
  addNotifications(sessions, (sessionId) => chat.shows(sessionId) || proposals.shows(sessionId));

  const reconnect = () => {
    noteSocket(undefined);
    relay.restart();
    chat.reconnect();
    return daemon.settled();
  };
  keep(vscode.workspace.onDidGrantWorkspaceTrust(reconnect));
  keep(vscode.workspace.onDidChangeWorkspaceFolders(program));
  keep(vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("tenon.path") && reconnect()));
  const openWalkthrough = () =>
    vscode.commands.executeCommand("workbench.action.openWalkthrough", `${context.extension.id}#start`);
  addSetupCommands({
    reconnect,
    locate: locateProgram,
    // VS Code begins to load extensions' walkthroughs on the first call, and shows one of its own meanwhile.
    walkthrough: () => openWalkthrough().then(openWalkthrough),
  });
}

export const deactivate = disposeAll;
