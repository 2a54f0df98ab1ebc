// A Mermaid diagram, shown as an image: in one, nothing runs, loads or can be clicked.
import { signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";

import { strings } from "../strings";

const system = matchMedia("(prefers-color-scheme: dark)");
const isDark = signal(false);
let drawings = 0;

function readScheme(): void {
  const scheme = getComputedStyle(document.documentElement).colorScheme;
  isDark.value = scheme === "dark" || (scheme !== "light" && system.matches);
}
system.addEventListener("change", readScheme);
for (const element of [document.documentElement, document.body]) {
  new MutationObserver(readScheme).observe(element, { attributeFilter: ["class", "data-theme"] });
}

async function draw(source: string, dark: boolean) {
  // Mermaid fetches a node's picture in order to measure it.
  if (/@\{[^}]*img/.test(source)) throw new Error("a diagram cannot hold pictures");
  const { default: mermaid } = await import("mermaid");
  const fixed = {
    securityLevel: "strict",
    htmlLabels: false,
    startOnLoad: false,
    suppressErrorRendering: true,
  } as const;
  mermaid.initialize({
    ...fixed,
    secure: [...Object.keys(fixed), "secure", "maxTextSize", "maxEdges", "themeCSS", "themeVariables", "fontFamily"],
    theme: dark ? "dark" : "neutral",
    fontFamily: "sans-serif",
  });
  const bench = document.body.appendChild(Object.assign(document.createElement("div"), { className: "diagram-bench" }));
  try {
    const { svg } = await mermaid.render(`diagram-${++drawings}`, source, bench);
    const width = Number(/viewBox="\S+ \S+ (\S+)/.exec(svg)?.[1]) || undefined;
    return { src: `data:image/svg+xml,${encodeURIComponent(svg.replaceAll("&nbsp;", "&#160;"))}`, width };
  } finally {
    bench.remove();
  }
}

/** The children are shown until it is drawn, and if it cannot be. */
export function Diagram({ source, children }: { source: string; children: ComponentChildren }) {
  const [image, setImage] = useState<{ src: string; width?: number } | "failed">();
  const dark = isDark.value;
  useEffect(() => {
    readScheme();
    if (dark !== isDark.peek()) return;
    let wanted = true;
    void draw(source, dark)
      .catch(() => "failed" as const)
      .then((result) => wanted && setImage(result));
    return () => void (wanted = false);
  }, [source, dark]);

  if (typeof image === "object") {
    return <img class="diagram" {...image} alt={strings.diagram(source)} onError={() => setImage("failed")} />;
  }
  return (
    <>
      {children}
      {image && <p class="diagram-failed small dim">{strings.diagramFailed}</p>}
    </>
  );
}
