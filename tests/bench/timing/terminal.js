// The program `tenon` on a pseudo-terminal, and in a pipe.
import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { promisify, stripVTControlCharacters } from "node:util";

import { patience } from "../../support/js/eventually.js";
import { tenon } from "../../support/js/sandbox.js";

class Window {
  #unread = "";

  constructor(box, words = []) {
    const env = { ...box.env, TERM: "xterm-256color", LANG: "C.UTF-8", TENON: tenon };
    const command = `stty rows 50 cols 120; exec "$TENON" ${words.join(" ")}`;
    this.child = spawn("script", ["-qefc", command, "/dev/null"], { cwd: box.cwd, env });
    this.child.stdout.setEncoding("utf8").on("data", (text) => (this.#unread += text));
    this.ended = once(this.child, "close");
    box.defer(() => this.child.kill("SIGKILL") && this.ended);
  }

  // Types, and waits for what is printed from then on.
  async press(keys, shown) {
    this.#unread = "";
    this.child.stdin.write(keys);
    const signal = AbortSignal.timeout(patience);
    while (!shown.test(stripVTControlCharacters(this.#unread))) {
      this.#unread = this.#unread.slice(-2000);
      await once(this.child.stdout, "data", { signal }).catch(() =>
        assert.fail(`${shown} never came after ${stripVTControlCharacters(this.#unread)}`),
      );
    }
  }
}

export async function terminal(box) {
  const window = new Window(box);
  await window.press("", /\? for keys/);
  const drawn = /❯/;
  const type = (text) => window.press(`\x1b[200~${text}\x1b[201~`, drawn);
  const enter = (shown) => window.press("\r", shown);
  const command = (text, shown) => type(text).then(() => enter(shown));
  const escape = () => window.press("\x1b[27u", drawn);
  return {
    type,
    enter,
    fresh: () => command("/new", /New session/),
    mode: (name) => command(`/mode ${name}`, drawn),
    enterUntilAsked: () => enter(/1\. /),
    allow: (shown) => window.press("\x1ba", /enter chooses/).then(() => enter(shown)),
    async review(timed, shown) {
      await type("/changes");
      await timed(() => enter(shown));
      await escape();
    },
    async resume(timed, { title }, shown) {
      await command("/sessions", /Sessions/);
      await window.press(title, new RegExp(title));
      await timed(() => enter(shown));
    },
    async list(timed, shown) {
      await type("/sessions");
      await timed(() => enter(shown));
      await escape();
    },
    async search(timed, words, shown) {
      await command("/sessions", /Sessions/);
      await timed(() => window.press(words, shown));
      await escape();
    },
  };
}

export function commandLine(box) {
  let [session, mode, typed, window] = [[], [], "", undefined];
  async function run(words, shown, input) {
    const options = { cwd: box.cwd, env: box.env, maxBuffer: Infinity, timeout: patience };
    const running = promisify(execFile)(tenon, words, options);
    running.child.stdin.end(input);
    const { stdout, stderr } = await running;
    assert.ok(shown.test(stdout + stderr), `${shown} is not in ${(stdout + stderr).slice(-600)}`);
  }
  const turn = () => ["run", ...session.splice(0, 2, "--continue"), ...mode];
  return {
    fresh: () => ([session, mode] = [[], []]),
    mode: (name) => (mode = ["--mode", name]),
    type: async (text) => (typed = text),
    enter: (shown) => run(turn(), shown, typed),
    // Only a terminal is asked.
    enterUntilAsked: () => (window = new Window(box, [...turn(), `'${typed}'`])).press("", /\[y\/N]/),
    allow: (shown) => window.press("y\r", shown).then(() => window.ended),
    review: (timed, shown) => timed(() => run(["diff"], shown)),
    resume(timed, { id }, shown) {
      session = ["--resume", id];
      return timed(() => run(["attach", id], shown));
    },
    list: (timed, shown) => timed(() => run(["sessions"], shown)),
    search: (timed, words, shown) => timed(() => run(["search", words], shown)),
  };
}
