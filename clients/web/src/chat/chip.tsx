import { FileText, type IconNode, X } from "lucide";
import { useState } from "preact/hooks";

import type { ContentBlock } from "../acp";
import type { Chip } from "../host";
import { strings } from "../strings";
import { Icon, IconButton } from "../ui/icon";
import { PathLink } from "../ui/surroundings";

function Picture({ block, alt }: { block: ContentBlock; alt: string }) {
  return block.type === "image" ? <img src={`data:${block.mimeType};base64,${block.data}`} alt={alt} /> : null;
}

export function Zoomable(props: { block: ContentBlock; alt: string }) {
  const [isLarge, setLarge] = useState(false);
  return (
    <button type="button" class="zoomable" aria-expanded={isLarge} onClick={() => setLarge(!isLarge)}>
      <Picture {...props} />
    </button>
  );
}

export function ChipView({ chip, icon = FileText, remove }: { chip: Chip; icon?: IconNode; remove?: () => void }) {
  const { label, path, line, block } = chip;
  return (
    <span class="chip row small">
      {block?.type === "image" ? <Picture block={block} alt="" /> : <Icon of={icon} class="dim" />}
      <span class="clip">
        {path ? (
          <PathLink path={path} line={line}>
            {label}
          </PathLink>
        ) : (
          label
        )}
      </span>
      {remove && <IconButton icon={X} label={strings.remove(label)} onClick={remove} />}
    </span>
  );
}
