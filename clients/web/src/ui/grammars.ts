// Loaded when the first code is shown.
import cmake from "highlight.js/lib/languages/cmake";
import dockerfile from "highlight.js/lib/languages/dockerfile";
import { common, createLowlight } from "lowlight";

import type { Span } from "./highlight";

const lowlight = createLowlight({ ...common, cmake, dockerfile });
lowlight.registerAlias({ xml: ["vue", "svelte"], json: ["jsonl"], cmake: ["cmakelists.txt"] });

type Node = ReturnType<typeof lowlight.highlight>["children"][number];

/** The spans of each line, or nothing for an unknown language. */
export function highlight(text: string, language: string): Span[][] {
  if (!lowlight.registered(language)) return [];
  const lines: Span[][] = [[]];
  const walk = (node: Node, kind?: string) => {
    if (node.type === "element") {
      for (const child of node.children) walk(child, (node.properties.className as string[]).join(" "));
    } else if (node.type === "text") {
      node.value.split("\n").forEach((part, n) => {
        if (n > 0) lines.push([]);
        if (part) lines.at(-1)?.push({ text: part, kind });
      });
    }
  };
  for (const node of lowlight.highlight(language, text).children) walk(node);
  return lines;
}
