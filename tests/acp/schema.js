// Checks frames against the SDK's schemas, each by the definition for its method.
import assert from "node:assert/strict";
import { createRequire } from "node:module";

import Ajv from "ajv/dist/2020.js";

const require = createRequire(import.meta.url);

// v2's unions end in a branch that takes any other value, which would let a misspelt one pass.
const isCatchAll = (branch) => branch.title?.toLowerCase() === "other";
// ACP leaves names that start with an underscore to us.
const ownOnly = (branch) => (branch.type === "string" ? { ...branch, pattern: "^_" } : []);

function closed(node) {
  if (Array.isArray(node)) return node.map(closed);
  if (typeof node !== "object" || node === null) return node;
  const copy = Object.fromEntries(Object.entries(node).map(([key, value]) => [key, closed(value)]));
  if (Array.isArray(copy.anyOf)) copy.anyOf = copy.anyOf.flatMap((each) => (isCatchAll(each) ? ownOnly(each) : each));
  return copy;
}

export class Schema {
  #ajv = new Ajv({ strict: false, validateFormats: false });
  #definitions;

  constructor(version) {
    this.#definitions = closed(require(`@agentclientprotocol/sdk/schema/v${version}/schema.json`).$defs);
    this.#ajv.addSchema({ $id: "acp", $defs: this.#definitions });
  }

  // `part` is "Request", "Response" or "Notification".
  checkMessage(method, part, value) {
    if (method.startsWith("_tenon/")) return; // ACP leaves these to us.
    const matches = ([name, definition]) => definition["x-method"] === method && name.endsWith(part);
    const [name] = Object.entries(this.#definitions).find(matches) ?? assert.fail(`${method} has no ${part}`);
    this.#check(name, value);
  }

  // Takes the notes of tap.js. Returns the methods and kinds of update that were seen.
  checkTraffic(notes) {
    const requests = new Map();
    const seen = new Set();
    for (const { connection, from, line } of notes) {
      const frame = JSON.parse(line);
      assert.equal(frame.jsonrpc, "2.0");
      const idOf = (sender) => JSON.stringify([connection, sender, frame.id]);
      if (frame.method) {
        if ("id" in frame) requests.set(idOf(from), frame.method);
        this.checkMessage(frame.method, "id" in frame ? "Request" : "Notification", frame.params);
        seen.add(frame.params.update?.sessionUpdate ?? frame.method);
        continue;
      }
      const request = idOf(from === "agent" ? "client" : "agent");
      const method = requests.get(request);
      assert.ok(requests.delete(request), `this answers no open request: ${line}`);
      if (frame.error) this.#check("Error", frame.error);
      else this.checkMessage(method, "Response", frame.result);
    }
    return seen;
  }

  #check(name, value) {
    const validate = this.#ajv.getSchema(`acp#/$defs/${name}`);
    assert.ok(validate(value), `not a valid ${name}: ${JSON.stringify(value)}\n${this.#ajv.errorsText(validate.errors)}`);
  }
}
