// An instant model in Anthropic's format. Unlike the tests' own it parses no request while the clock runs.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import https from "node:https";
import { join } from "node:path";
import { setImmediate, setTimeout } from "node:timers/promises";

const event = (type, fields) => `data: ${JSON.stringify({ type, ...fields })}\n\n`;
let callCount = 0;

function blockOf({ says, thinks, calls, with: input }) {
  const pieces = (text) => text.match(/[^]{1,8}/g);
  if (says) return [{ type: "text", text: "" }, pieces(says).map((text) => ({ type: "text_delta", text }))];
  if (thinks) {
    const deltas = pieces(thinks).map((thinking) => ({ type: "thinking_delta", thinking }));
    return [{ type: "thinking", thinking: "" }, [...deltas, { type: "signature_delta", signature: "c2ln" }]];
  }
  const deltas = JSON.stringify(input).match(/[^]{1,200}/g);
  const start = { type: "tool_use", id: `call_${++callCount}`, name: calls, input: {} };
  return [start, deltas.map((partial_json) => ({ type: "input_json_delta", partial_json }))];
}

// A reply is a list of parts, as in the tests' scripts. Gives what is written at a time: one delta, with its framing.
function encode(reply) {
  const writes = reply.flatMap((part, index) => {
    const [content_block, deltas] = blockOf(part);
    const texts = deltas.map((delta) => event("content_block_delta", { index, delta }));
    texts[0] = event("content_block_start", { index, content_block }) + texts[0];
    texts[texts.length - 1] += event("content_block_stop", { index });
    return texts;
  });
  const stop_reason = reply.some((part) => part.calls) ? "tool_use" : "end_turn";
  writes[0] = event("message_start", { message: {} }) + writes[0];
  writes[writes.length - 1] += event("message_delta", { delta: { stop_reason } }) + event("message_stop");
  return writes;
}

// Makes an authority, and a certificate of it for 127.0.0.1.
function certify(folder) {
  const request = (name, ...more) => {
    const key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", `${name}.key`];
    const words = ["req", "-x509", ...key, "-out", `${name}.pem`, "-subj", `/CN=${name}`, ...more];
    execFileSync("openssl", words, { cwd: folder, stdio: "pipe" });
  };
  request("authority");
  request("model", "-CA", "authority.pem", "-CAkey", "authority.key", "-addext", "subjectAltName=IP:127.0.0.1");
  return { key: fs.readFileSync(join(folder, "model.key")), cert: fs.readFileSync(join(folder, "model.pem")) };
}

export async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `${server instanceof https.Server ? "https" : "http"}://127.0.0.1:${server.address().port}`;
}

export class Model {
  #replies = [];
  #request = [];
  #aside;

  // With `tlsFolder`, clients must trust the authority.pem that is made there.
  constructor({ tlsFolder, pace }) {
    const serve = (request, response) => {
      const chunks = [];
      request.on("data", (chunk) => chunks.push(chunk));
      request.on("end", () => (request.method === "POST" ? this.#answer(chunks, response, pace) : response.end("{}")));
    };
    const options = { keepAliveTimeout: 0 };
    this.server = tlsFolder
      ? https.createServer({ ...options, ...certify(tlsFolder) }, serve)
      : http.createServer(options, serve);
  }

  async #answer(request, response, pace) {
    this.#request = request;
    const own = this.#aside?.(Buffer.concat(request));
    const writes = own ? encode(own) : this.#replies[Math.min(this.requests++, this.#replies.length - 1)];
    response.setHeader("content-type", "text/event-stream");
    for (const text of writes.slice(0, -1)) {
      response.write(text);
      await (pace ? setTimeout(pace) : setImmediate());
    }
    response.end(writes.at(-1));
  }

  // The last reply is given again and again. Where requests come in no fixed order, `aside` gives a reply by their bytes.
  play(replies, aside) {
    this.#aside = aside;
    this.#replies = replies.map(encode);
    this.#request = [];
    this.requests = 0;
  }

  // The last request: all of it as JSON, and the results of its calls.
  heard() {
    const body = Buffer.concat(this.#request).toString() || '{"messages": []}';
    const blocks = JSON.parse(body).messages.flatMap(({ content }) => content);
    return { body, results: blocks.filter(({ type }) => type === "tool_result") };
  }
}
