import "./files.css";

import { FileCode, Search } from "lucide";

import { baseName, nameIn } from "../../../format";
import { IconButton } from "../../../ui/icon";
import { Blank, type PageProps } from "../../parts/page";
import { words } from "../strings";
import { Tree } from "./tree";
import { Viewer } from "./viewer";

export function Files({ chat, cwd, query, onFind }: PageProps) {
  const path = query.path && nameIn(cwd, query.path);
  return (
    <div class="page">
      <h1 class="spoken">{words.pages.files}</h1>
      <div class="explorer" data-shows={path ? "file" : "tree"}>
        <div class="explorer-side">
          <div class="page-bar">
            <h2 class="clip grow" title={cwd}>
              {baseName(cwd)}
            </h2>
            <IconButton icon={Search} label={words.files.find} onClick={onFind} />
          </div>
          <Tree cwd={cwd} selected={path} />
        </div>
        {path ? (
          <Viewer key={path} chat={chat} cwd={cwd} path={path} line={Number(query.line) || undefined} />
        ) : (
          <Blank icon={FileCode} title={words.files.none} hint={words.files.noneHint} />
        )}
      </div>
    </div>
  );
}
