// A daemon, a project and a model at one size, with one interface open on them.
import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import fs from "node:fs";
import http from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";

import { eventually } from "../../support/js/eventually.js";
import { sandbox, tenon } from "../../support/js/sandbox.js";
import { cpuClock } from "./cpu.js";
import { Model, listen } from "./model.js";
import { project, vector } from "./samples.js";

export class Bench {
  #cleanUp;
  #turns = 0;
  #time;
  page = ""; // What the site at `site` serves. It is an embedding model too,
  embedded = 0; // which has had so many texts.

  constructor(size, { tls, confined }) {
    Object.assign(this, { size, tls, confined, mode: confined ? "auto" : "bypass" });
  }

  async start(openInterface, projectSize, pace) {
    const box = (this.box = await sandbox({ after: (run) => (this.#cleanUp = run) }, [], project(projectSize)));
    delete box.env.TENON_LSP;
    if (this.tls) box.env.SSL_CERT_FILE = join(box.root, "authority.pem");
    fs.writeFileSync(join(box.root, ".gitconfig"), "[user]\nname = Bench\nemail = bench@example.com\n[gc]\nauto = 0\n");
    for (const words of ["init -q -b main", "add .", "commit -q -m Start", "tag start"]) this.git(...words.split(" "));

    this.model = new Model({ tlsFolder: this.tls && box.root, pace });
    const site = http.createServer((request, response) => this.#serve(request, response));
    [this.url, this.site] = [await listen(this.model.server), await listen(site)];
    for (const server of [this.model.server, site]) box.defer(() => server.close().closeAllConnections());
    this.#configure({});
    box.run("daemon", "start");
    box.run("trust", "grant");
    this.daemon = JSON.parse(box.run("daemon", "status", "--json")).pid;
    this.ui = await openInterface(box);
    await this.turn({ replies: [[{ calls: "bash", with: { command: "touch warm && rm warm" } }]] });
  }

  async #serve(request, response) {
    if (request.url !== "/v1/embeddings") return response.setHeader("content-type", "text/html").end(this.page);
    const { input } = await json(request);
    this.embedded += input.length;
    response.end(JSON.stringify({ data: input.map((text, index) => ({ index, embedding: vector(text) })) }));
  }

  close = () => this.#cleanUp?.();
  git = (...words) => execFileSync("git", words, { cwd: this.box.cwd, env: this.box.env, encoding: "utf8" });

  // Unlike box.run, it lets the model answer meanwhile.
  async tenon(...words) {
    const { cwd, env } = this.box;
    return (await promisify(execFile)(tenon, words, { cwd, env, maxBuffer: Infinity })).stdout;
  }

  #configure({ permissions, ...settings }) {
    const model = { context: 100_000_000, abilities: { images: true } };
    const allow = ["WebFetch(domain:127.0.0.1)", "WebSearch", "Browser", "mcp__bench", "Bash(git *)"];
    const config = {
      providers: {
        bench: { format: "anthropic", url: this.url, key: "made-up", models: { model } },
        site: { format: "openai-chat", url: this.site, key: "made-up" },
      },
      model: "bench/model",
      mode: this.mode,
      limits: { calls: 0 },
      permissions: { allow, ...permissions },
      lsp: { wait_ms: 60_000, servers: { pyright: { disabled: true } } },
      ...settings,
    };
    fs.mkdirSync(this.box.env.TENON_HOME, { recursive: true, mode: 0o700 });
    fs.writeFileSync(join(this.box.env.TENON_HOME, "config.json"), JSON.stringify(config));
  }

  // Gives the times of what the feature passed to `timed`.
  async time({ run, settings }) {
    this.#configure(settings?.(this.size, this) ?? {});
    try {
      await this.ui.fresh();
      await run(this, this.size);
      return this.#time;
    } finally {
      this.git("reset", "-q", "--hard", "start");
      this.git("clean", "-q", "-d", "--force");
    }
  }

  write(files) {
    for (const [name, bytes] of Object.entries(files)) this.box.write(name, bytes);
  }

  // Waits for the daemon to finish what came before, such as indexing new files.
  async rest() {
    for (let used = Infinity; used > 1; ) {
      const clock = cpuClock(this.daemon);
      await setTimeout(10);
      used = clock();
    }
  }

  timed = async (act) => {
    await this.rest();
    const [daemon, client] = [cpuClock(this.daemon), cpuClock(process.pid)];
    const start = performance.now();
    const result = await act();
    this.#time = { wall: performance.now() - start, daemon: daemon(), client: client() };
    return result;
  };

  // Has the model give these replies, and then one that ends in a new word, which is returned.
  script(replies = [], last = [], aside = undefined) {
    const word = `Finished${++this.#turns}x`;
    this.model.play([...replies, [...last, { says: `\n\n${word}` }]], aside);
    return new RegExp(word);
  }

  idle = () => eventually(() => !/"state": ?"(running|needs_you)"/.test(this.box.run("sessions", "--json")));

  // Sends a message, and times it until `shows` or the model's last word is shown.
  // The model's last request must hold `heard`, and no call may fail unless `fails` says so.
  async turn({ text = "Go on", replies, last, aside, shows, heard, fails, untimed }) {
    const word = this.script(replies, last, aside);
    await this.ui.type(text);
    const enter = () => this.ui.enter(shows ?? word);
    await (untimed ? enter() : this.timed(enter));
    await this.idle();
    this.check(heard, fails);
  }

  check(heard = "", fails = false) {
    const { body, results } = this.model.heard();
    const told = JSON.stringify(results.find((result) => result.is_error) ?? results.at(-1) ?? body.slice(-600));
    assert.ok(fails || !results.some((result) => result.is_error), `a call failed: ${told.slice(0, 600)}`);
    assert.ok(body.includes(heard), `the model did not hear "${heard}", but ${told.slice(0, 600)}`);
  }
}
