// How text anywhere in the page opens and copies things. Outside a chat it is done the browser's way.
import { Check, Copy } from "lucide";
import { type ComponentChildren, createContext } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";

import type { Host } from "../host";
import { strings } from "../strings";
import { IconButton } from "./icon";

interface Surroundings extends Pick<Host, "copy" | "openLink" | "insert"> {
  /** The path may be relative. */
  openPath?(path: string, line?: number): void;
}

export const Surroundings = createContext<Surroundings>({
  copy: (text) => void navigator.clipboard.writeText(text),
  openLink: (url) => void open(url, "_blank", "noopener,noreferrer"),
});

export function PathLink({ path, line, children }: { path: string; line?: number; children: ComponentChildren }) {
  const around = useContext(Surroundings);
  if (!around.openPath) return <>{children}</>;
  const open = (event: Event) => {
    event.preventDefault();
    event.stopPropagation(); // A webview would follow the link too.
    around.openPath?.(path, line);
  };
  return (
    <a class="path" href="#" title={strings.openPath(path)} onClick={open}>
      {children}
    </a>
  );
}

export function CopyButton({ text, label = strings.copy }: { text: string; label?: string }) {
  const around = useContext(Surroundings);
  const [copied, setCopied] = useState(false);
  useEffect(() => {
    const timer = copied ? setTimeout(() => setCopied(false), 1500) : undefined;
    return () => clearTimeout(timer);
  }, [copied]);
  const copy = () => {
    around.copy(text);
    setCopied(true);
  };
  return <IconButton icon={copied ? Check : Copy} label={copied ? strings.copied : label} onClick={copy} />;
}
