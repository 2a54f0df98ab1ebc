// What the suites share: one VS Code for the file, and the makings of scripts.
import { after, test } from "node:test";

import { sandbox } from "../support/js/sandbox.js";
import { startVsCode } from "./harness.js";

export const says = (text) => [{ says: text }];
export const reads = (...paths) => paths.map((path) => ({ calls: "read", with: { path } }));
export const edits = (path, from, to) => ({ calls: "edit", with: { path, old_string: from, new_string: to } });

// A text of 40 lines, "line 1." and so on, with some of them replaced.
export const numbered = (others = {}) =>
  Array.from({ length: 40 }, (_, n) => `${others[n + 1] ?? `line ${n + 1}.`}\n`).join("");

// Returns a function like `test`, whose body gets a window and its sandbox. `prepare` runs before the window opens, and
// may return options for it. With TENON_SCREENSHOTS set to a folder, a failure leaves a picture there.
export async function suite(options) {
  const code = await startVsCode(options);
  after(() => code.close());
  return (name, { script = [], files, prepare, ...opening }, body) =>
    test(name, async (t) => {
      const box = await sandbox(t, script, files);
      const window = await code.open(box, { ...opening, ...(await prepare?.(box)) });
      try {
        await body(window, box);
      } catch (error) {
        const folder = process.env.TENON_SCREENSHOTS;
        if (folder) await window.page.screenshot({ path: `${folder}/${name.replace(/\W+/g, "-").slice(0, 30)}.png` });
        throw error;
      }
    });
}
