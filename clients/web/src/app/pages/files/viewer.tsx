import { useSignal } from "@preact/signals";
import { ArrowLeft, BookOpen, FileX, MessageSquarePlus, WrapText } from "lucide";

import type { Chat } from "../../../chat";
import { baseName } from "../../../format";
import { IconButton } from "../../../ui/icon";
import { Markdown } from "../../../ui/markdown";
import { CopyButton } from "../../../ui/surroundings";
import { daemon } from "../../connection";
import { Blank, FilePath } from "../../parts/page";
import { useQuery } from "../../parts/query";
import { go } from "../../route";
import { wrapsLines } from "../../storage";
import { words } from "../strings";
import { Source } from "./source";

const say = words.files;

export function Viewer({ chat, cwd, path, line }: { chat: Chat; cwd: string; path: string; line?: number }) {
  const read = () => daemon.call("_tenon/files/read", { cwd, path });
  const { data, error } = useQuery(read, [], ["_tenon/changes/updated"]);
  const text = data?.text;
  const rendered = useSignal(false);
  const reason = error ?? data?.hidden;

  function attach() {
    const [name, full] = [baseName(path), path.startsWith("/") ? path : `${cwd}/${path}`];
    const uri = `file://${full.split("/").map(encodeURIComponent).join("/")}`;
    chat.take({
      type: "attach",
      chip: { id: uri, label: name, path: full, block: { type: "resource_link", uri, name } },
    });
    go("chat");
  }

  return (
    <section class="explorer-file" aria-label={path}>
      <div class="page-bar">
        <IconButton icon={ArrowLeft} class="explorer-back" label={say.back} onClick={() => go("files")} />
        <h2 class="grow">
          <FilePath path={path} />
        </h2>
        {text && /\.(md|markdown)$/i.test(path) && (
          <IconButton
            icon={BookOpen}
            label={say.preview}
            aria-pressed={rendered.value}
            onClick={() => (rendered.value = !rendered.value)}
          />
        )}
        {text && (
          <>
            <IconButton
              icon={WrapText}
              label={say.wrap}
              aria-pressed={wrapsLines.value}
              onClick={() => (wrapsLines.value = !wrapsLines.value)}
            />
            <CopyButton text={text} />
          </>
        )}
        {data && <IconButton icon={MessageSquarePlus} label={say.attach} onClick={attach} />}
      </div>
      {reason || text === "" ? (
        <Blank icon={FileX} title={reason ? say.notShown : say.emptyFile} hint={reason} />
      ) : rendered.value ? (
        <div class="explorer-prose" tabIndex={0}>
          <Markdown text={text ?? ""} />
        </div>
      ) : (
        <div class={wrapsLines.value ? "explorer-code explorer-wrapping" : "explorer-code"}>
          {text && <Source text={text} path={path} line={line} />}
        </div>
      )}
    </section>
  );
}
