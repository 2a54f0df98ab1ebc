// The client that the conformance suite tests: the real daemon, with a model that makes each scenario's calls.
import assert from "node:assert/strict";

import { call, done, requiredScenarios, search, withServers } from "./harness.js";

const scenario = process.env.MCP_CONFORMANCE_SCENARIO;
if (!requiredScenarios(process.env.MCP_CONFORMANCE_PROTOCOL_VERSION).includes(scenario)) process.exit(1);

const context = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? "{}");
const own = (name, args) => call(`mcp__suite__${name}`, args);
const invalid = [
  "empty_header",
  "object_header",
  "array_header",
  "null_header",
  "number_header",
  "duplicate_same_case",
  "duplicate_diff_case",
  "space_in_name",
  "colon_in_name",
  "non_ascii_name",
  "control_char_name",
];
const everyArgument = { value: "a", data: {}, items: [], nil: null, score: 1.5, field1: "a", field2: "b" };

const calls = {
  tools_call: [own("add_numbers", { a: 2, b: 3 })],
  "elicitation-sep1034-client-defaults": [own("test_client_elicitation_defaults")],
  "sse-retry": [own("test_reconnection")],
  "sep-2322-client-request-state": ["echo_state", "unrelated", "no_state", "no_result_type"].map((name) =>
    own(`test_mrtr_${name}`),
  ),
  "http-standard-headers": [
    own("test_headers"),
    own("list_resources"),
    own("read_resource", { uri: "file:///path/to/file%20name.txt" }),
  ],
  "http-custom-headers": context.toolCalls?.map((each) => own(each.name, each.arguments)),
  "http-invalid-tool-headers": [
    own("valid_tool", { region: "west" }),
    ...invalid.map((name) => own(`invalid_${name}`, everyArgument)),
  ],
}[scenario];

// In these the client must give up.
const isHopeless = /mismatch|retry-limit|iss-(supported-missing|wrong-issuer|unexpected|normalized)/.test(scenario);
const script = [
  search("suite"),
  ...(calls ?? (scenario.startsWith("auth/") && !isHopeless ? [own("test-tool")] : [])),
  done,
  done,
];
const oauth = { clientId: context.client_id, clientSecret: context.client_secret };
if (scenario === "auth/basic-cimd") oauth.clientMetadataUrl = "https://conformance-test.local/client-metadata.json";

const cleanUps = [];
try {
  const box = await withServers({ after: (each) => cleanUps.push(each) }, script, {
    suite: { type: "http", url: process.argv.at(-1), oauth },
  });
  const user = await box.user();
  const turn = await user.prompt();
  for (const { title, text } of turn.calls) console.log(`${title}\n${text}`);
  assert.equal(turn.calls[0].text.includes("The MCP server suite failed"), isHopeless);
  for (const { name, status } of turn.calls) assert.equal(status, name.includes("__invalid_") ? "failed" : "completed");
  if (scenario === "http-standard-headers") await user.prompt("/mcp__suite__test_prompt");
} finally {
  for (const cleanUp of cleanUps) await cleanUp();
}
console.log(`${scenario} went as it should`);
