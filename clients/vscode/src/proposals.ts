// Edits that wait for approval, in the diff editor. The chat view shows every question too, and the first answer wins.
import { randomUUID } from "node:crypto";

import { signal } from "@preact/signals";
import * as vscode from "vscode";

import type { PermissionRequest, Requests, ToolCall } from "../../web/src/acp";
import type { Proposal } from "../../web/src/host";
import type { Connection } from "./connection";
import { type Texts, type Unasked, schemes, textOf } from "./editors";
import { filesOf, sidesOf } from "./hunks";
import { addCommands, complain, watch } from "./lifetime";
import type { Sessions } from "./sessions";
import { nameOf, setContext, settings, uriOf } from "./workspace";

type Answer = Requests["session/request_permission"]["result"];
type FilePatch = ReturnType<typeof filesOf>[number];

interface Waiting {
  /** Of its texts. A question that is asked again gets a new one. */
  key: string;
  sessionId: string;
  toolCallId: string;
  files: FilePatch[];
  shown: boolean;
  answer(answer: Answer): void;
}

const mostTabs = 8;
/** A click or key that comes sooner after a diff has come into view was meant for something else. */
const timeToNotice = 500;
const leftToOthers = () => new Promise<never>(() => {});

export function patchesOf({ content }: ToolCall): FilePatch[] {
  return (content ?? []).flatMap((part) => filesOf((part as { patch?: { text?: string } }).patch?.text ?? ""));
}

export class Proposals {
  private readonly waiting = signal<readonly Waiting[]>([]);
  private readonly holds = signal(0);

  constructor(
    daemon: Connection,
    sessions: Sessions,
    private readonly texts: Texts,
    unasked: Unasked,
  ) {
    daemon.handle("session/request_permission", (request, withdrawn) => this.ask(request, withdrawn));
    daemon.handle("elicitation/create", leftToOthers);
    watch(() => setContext("justProposed", this.holds.value > 0));
    watch(() => {
      setContext("hasProposal", this.waiting.value.length > 0);
      for (const each of this.waiting.value) {
        if (!sessions.isInFront(each.sessionId) || each.shown || !settings().get("openProposedEdits")) continue;
        this.holdAnswers(() => this.open(each, each.files.slice(0, mostTabs), unasked.options));
      }
    });
    const choose = (waiting: Waiting, optionId: string, text?: string) => {
      unasked.attended();
      waiting.answer({ outcome: { outcome: "selected", optionId }, _meta: { tenon: { text } } });
    };
    addCommands({
      approve: (uri?: vscode.Uri) => choose(this.meant(uri), "allow"),
      refuse: (uri?: vscode.Uri) => choose(this.meant(uri), "reject"),
      refuseWithReason: async (uri?: vscode.Uri) => {
        const waiting = this.meant(uri);
        const text = await vscode.window.showInputBox({
          prompt: "What should tenon do instead?",
          ignoreFocusOut: true,
        });
        if (text !== undefined) choose(waiting, "reject", text);
      },
    });
  }

  shows(sessionId: string): boolean {
    return this.waiting.value.some((each) => each.sessionId === sessionId && each.shown);
  }

  /** For the chat view's button, which finished calls have too. */
  async show({ sessionId, toolCallId, path, patch, pending }: Proposal): Promise<void> {
    const waiting = this.waiting.value.find((each) => each.sessionId === sessionId && each.toolCallId === toolCallId);
    if (waiting)
      return this.open(
        waiting,
        waiting.files.filter((file) => file.path === path),
        {},
      );
    const uri = uriOf(path);
    const sides = sidesOf(await textOf(uri), filesOf(patch)[0]?.hunks ?? patch, !pending);
    const pair = this.texts.pair(schemes.text, uri, `${sessionId}/${toolCallId}`, sides);
    await vscode.commands.executeCommand("vscode.diff", ...pair, `${nameOf(uri)} (tenon's edit)`);
  }

  private async ask({ sessionId, subject }: PermissionRequest, withdrawn: AbortSignal): Promise<Answer> {
    const files = subject ? patchesOf(subject.toolCall) : [];
    if (!subject || files.length === 0) return leftToOthers();
    const key = randomUUID();
    const { toolCallId } = subject.toolCall;
    const answer = await new Promise<Answer>((answer) => {
      withdrawn.addEventListener("abort", () => answer({ outcome: { outcome: "cancelled" } }));
      this.waiting.value = [...this.waiting.value, { key, sessionId, toolCallId, files, shown: false, answer }];
    });
    this.waiting.value = this.waiting.value.filter((each) => each.key !== key);
    this.holdAnswers(() => this.texts.close((each) => each === key)); // Another's diff may be beneath it.
    return answer;
  }

  private holdAnswers(changeDiffs: () => Promise<void>): void {
    this.holds.value = this.holds.peek() + 1;
    changeDiffs()
      .finally(() => setTimeout(() => this.holds.value--, timeToNotice))
      .catch(complain);
  }

  private async open(waiting: Waiting, files: FilePatch[], options: vscode.TextDocumentShowOptions): Promise<void> {
    waiting.shown = true;
    const { key, files: all } = waiting;
    for (const file of files.toReversed()) {
      const uri = uriOf(file.path);
      const sides = sidesOf(await textOf(uri), file.hunks, false);
      const count = all.length > 1 ? `, ${all.indexOf(file) + 1} of ${all.length}` : "";
      const title = `${nameOf(uri)} (proposed${count}${sides.whole ? "" : ", changed lines only"})`;
      const pair = this.texts.pair(schemes.proposed, uri, key, sides);
      await vscode.commands.executeCommand("vscode.diff", ...pair, title, { ...options, preview: false });
    }
    if (!this.waiting.value.includes(waiting)) await this.texts.close((each) => each === key);
  }

  /** Only the one in the diff that the command came from, so that nothing unseen is approved. */
  private meant(uri = vscode.window.activeTextEditor?.document.uri): Waiting {
    const waiting = this.waiting.value.find(({ key }) => uri?.query === key || uri?.query === `${key}/before`);
    if (!waiting) throw new Error("Go to the diff of an edit that waits for approval first.");
    return waiting;
  }
}
