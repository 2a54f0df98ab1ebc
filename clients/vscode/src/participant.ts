// @tenon in VS Code's own chat. Each thread there is a session, with tenon's model, tools and permissions.
import * as vscode from "vscode";

import type { ContentBlock, Update } from "../../web/src/acp";
import { messageOf } from "../../web/src/rpc";
import { linkTo } from "./chips";
import { keep } from "./lifetime";
import { patchesOf } from "./proposals";
import { startIfStopped } from "./stopped";
import { type Turns, replyText } from "./turns";
import { folderFor, isFile, uriOf } from "./workspace";

const id = "tenon.agent";

function sessionOf({ history }: vscode.ChatContext): string | undefined {
  const ours = history
    .filter((turn) => turn instanceof vscode.ChatResponseTurn)
    .filter((turn) => turn.participant === id);
  return ours.map((turn) => turn.result.metadata?.sessionId as string | undefined).findLast(Boolean);
}

function linksOf({ references }: vscode.ChatRequest): ContentBlock[] {
  return references.flatMap(({ value }) => {
    if (value instanceof vscode.Uri && isFile(value)) return [linkTo(value)];
    return value instanceof vscode.Location && isFile(value.uri) ? [linkTo(value.uri, value.range)] : [];
  });
}

/** The stream can only grow, so a message that is sent again whole adds just what is new in it. */
function presenter(stream: vscode.ChatResponseStream, sessionId: string): (update: Update) => void {
  let message = { id: "", text: "" };
  return (update) => {
    if (update.sessionUpdate === "agent_message" || update.sessionUpdate === "agent_message_chunk") {
      const before = message.id === update.messageId ? message.text : "";
      const text = (update.sessionUpdate === "agent_message" ? "" : before) + replyText(update);
      const goesOn = before !== "" && text.startsWith(before);
      if (text) stream.markdown(goesOn ? text.slice(before.length) : `\n\n${text}`);
      message = { id: update.messageId, text };
    } else if (update.sessionUpdate === "tool_call_update") {
      if (update.title) stream.progress(update.title.replace(/[\\`*_[\]<>$]/g, "\\$&"));
      for (const { path } of patchesOf(update)) stream.reference(uriOf(path));
    } else if (update.sessionUpdate === "state_update" && update.state === "requires_action") {
      stream.button({ title: "Answer in tenon", command: "tenon.openChat", arguments: [sessionId] });
    }
  };
}

export function addParticipant(turns: Turns, icon: vscode.Uri): void {
  // Some builds of VS Code have no chat.
  if (!(vscode.chat as Partial<typeof vscode.chat> | undefined)?.createChatParticipant) return;
  const participant = vscode.chat.createChatParticipant(id, async (request, context, stream, token) => {
    let sessionId = sessionOf(context);
    try {
      await startIfStopped();
      sessionId ??= await turns.newSession(folderFor());
      const prompt: ContentBlock[] = [{ type: "text", text: request.prompt }, ...linksOf(request)];
      await turns.run({ sessionId, prompt, token, onUpdate: presenter(stream, sessionId) });
      return { metadata: { sessionId } };
    } catch (error) {
      return { metadata: { sessionId }, errorDetails: { message: messageOf(error) } };
    }
  });
  keep(participant).iconPath = icon;
}
