// The OpenAI-compatible endpoint, through OpenAI's own SDK.
import assert from "node:assert/strict";
import test from "node:test";

import OpenAI from "openai";

import { eventually } from "../support/js/eventually.js";
import { attend, says, sessionIs, withGateway, writes } from "./harness.js";

async function withClient(t, script, options) {
  const box = await withGateway(t, script);
  const apiKey = await box.add("openai", options);
  const connect = async (key = apiKey) => new OpenAI({ apiKey: key, baseURL: (await box.channel("openai")).address });
  const client = await connect();
  const ask = (messages, more) => client.chat.completions.create({ model: "openai", messages, ...more });
  // As a client that is no SDK of OpenAI's.
  const post = async (content, headers, more) => {
    const response = await fetch(`${(await box.channel("openai")).address}/chat/completions`, {
      method: "POST",
      headers: { authorization: `Bearer ${apiKey}`, ...headers },
      body: JSON.stringify({ messages: [user(content)], ...more }),
    });
    return [response.status, await response.text()];
  };
  return { ...box, client, connect, ask, post };
}
const user = (content) => ({ role: "user", content });
const sessionOf = ({ response }) => response.headers.get("tenon-session");

test("a conversation stays in one session, and one that forks gets another", async (t) => {
  const reads = [{ says: "Let me look." }, { calls: "read", with: { path: "a.txt" } }];
  const box = await withClient(t, [reads, says("It is old."), says("Yes."), says("Certainly."), says("Still.")]);
  assert.deepEqual(
    (await box.client.models.list()).data.map(({ id }) => id),
    ["openai"],
  );
  assert.equal((await box.client.models.retrieve("openai")).owned_by, "tenon");

  const start = [{ role: "system", content: "Be terse" }, user("What is in a.txt?")];
  const first = await box.ask(start).withResponse();
  const [{ message, finish_reason }] = first.data.choices;
  assert.deepEqual([message.content, finish_reason], ["Let me look.\n\nIt is old.", "stop"]);
  const { prompt_tokens, completion_tokens, total_tokens } = first.data.usage;
  assert.ok(prompt_tokens > 0 && total_tokens === prompt_tokens + completion_tokens);
  assert.match(await box.lastMessage(1), /Be terse[^]*What is in a.txt/);

  const next = [...start, message, user([{ type: "text", text: "Sure?" }])];
  const second = await box.ask(next).withResponse();
  assert.equal(sessionOf(second), sessionOf(first));
  assert.doesNotMatch(await box.lastMessage(3), /Be terse/);
  assert.notEqual(sessionOf(await box.ask(next).withResponse()), sessionOf(first));
  assert.match(await box.lastMessage(4), /Be terse[^]*It is old[^]*Sure\?/);

  await box.kill();
  const messages = [...next, second.data.choices[0].message, user("And now?")];
  const later = await (await box.connect()).chat.completions.create({ model: "any", messages }).withResponse();
  assert.equal(sessionOf(later), sessionOf(first));
});

test("a stream shows text as it comes, its steps, a wait for approval, and the usage", async (t) => {
  const box = await withClient(t, [
    writes("b.txt"),
    [{ says: "Wri" }, { holds: true }, { says: "tten." }],
    says("Same."),
  ]);
  const messages = [user("Write b.txt")];
  const stream = box.client.chat.completions.stream({
    model: "openai",
    messages,
    stream_options: { include_usage: true },
  });
  let steps = "";
  stream.on("chunk", ({ choices }) => (steps += choices[0]?.delta.reasoning_content ?? ""));
  stream.on("content", (_piece, text) => text === "Wri" && box.release());
  const [, id] = await eventually(() => /^Write b.txt\nWaiting.*tenon attach (\w+)/.exec(steps) ?? false);
  assert.ok(!box.has("b.txt"));
  await (await attend(box)).answer(id, "allow");
  const { choices, usage } = await stream.finalChatCompletion();
  assert.deepEqual([choices[0].message.content, choices[0].finish_reason], ["Written.", "stop"]);
  assert.ok(usage.total_tokens > 0 && box.has("b.txt"));
  assert.equal(sessionOf(await box.ask([...messages, choices[0].message, user("And?")]).withResponse()), id);
});

test("a client that hangs up stops its turn", async (t) => {
  const box = await withClient(t, [[{ says: "Half" }, { holds: true }], [{ holds: true }]]);
  const streamed = await box.ask([user("One")], { stream: true }).withResponse();
  for await (const { choices } of streamed.data) if (choices[0].delta.content) break;
  await sessionIs(box, sessionOf(streamed), "idle");

  const leaving = new AbortController();
  const whole = box.client.chat.completions.create(
    { model: "openai", messages: [user("Two")] },
    { signal: leaving.signal },
  );
  await box.request(2);
  leaving.abort();
  await assert.rejects(whole, OpenAI.APIUserAbortError);
  await eventually(async () => (await box.json("sessions")).every(({ state }) => state === "idle"));
});

test("a request that times out over an approval runs once, and its retry gets the reply", async (t) => {
  const box = await withClient(t, [writes("b.txt"), says("Written."), says("Anew.")]);
  const timeout = new AbortController();
  let tries = 0;
  // The first try ends as the SDK's timer ends it, but only once the question is open.
  const client = box.client.withOptions({
    fetch: (url, init) => fetch(url, ++tries === 1 ? { ...init, signal: timeout.signal } : init),
  });
  const reply = client.chat.completions.create({ model: "openai", messages: [user("Write")] }).withResponse();
  await box.request(1);
  const [{ session_id }] = await box.json("sessions");
  await sessionIs(box, session_id, "needs_you");
  timeout.abort();
  await eventually(() => tries === 2);
  await (await attend(box)).answer(session_id, "allow");
  assert.deepEqual([(await reply).data.choices[0].message.content, sessionOf(await reply)], ["Written.", session_id]);
  assert.equal((await box.json("sessions")).length, 1);
  assert.equal((await box.ask([user("Write")])).choices[0].message.content, "Anew.");
});

test("a turn whose client does not come back ends, and no later retry runs it, even after kill -9", async (t) => {
  const box = await withClient(t, [writes("b.txt"), says("Anew.")]);
  const body = { model: "openai", messages: [user("Write")] };
  const leaving = new AbortController();
  const first = box.client.chat.completions.create(body, { signal: leaving.signal });
  await box.request(1);
  const [{ session_id }] = await box.json("sessions");
  await sessionIs(box, session_id, "needs_you");
  leaving.abort();
  await assert.rejects(first, OpenAI.APIUserAbortError);
  await sessionIs(box, session_id, "idle");

  await box.kill();
  const { completions } = (await box.connect()).chat;
  const retry = completions.create(body, { headers: { "X-Stainless-Retry-Count": "1" } });
  await assert.rejects(retry, { status: 409, message: new RegExp(`already run.*tenon attach ${session_id}`) });
  assert.equal((await completions.create(body)).choices[0].message.content, "Anew.");
});

test("a request with an Idempotency-Key runs once, and gets its reply again, even after kill -9", async (t) => {
  const script = [[{ says: "So." }, ...writes("b.txt")], ...["Written.", "Streamed.", "Next.", "Anew."].map(says)];
  const box = await withClient(t, script, ["--allow", "Edit"]);
  const ask = async (key, body) =>
    (await box.connect()).chat.completions.create(body, { headers: { "Idempotency-Key": key } }).withResponse();
  const stream = async () =>
    (await box.connect()).chat.completions
      .stream({ messages: [user("Stream")] }, { headers: { "Idempotency-Key": "b" } })
      .finalContent();
  const body = { messages: [user("Write")] };
  const first = await ask("a", body);
  assert.equal(await stream(), "Streamed.");

  await box.kill();
  const again = await ask("a", body);
  assert.deepEqual({ ...again.data, created: 0 }, { ...first.data, created: 0 });
  assert.equal(await stream(), "Streamed.");
  const next = await ask("c", { messages: [...body.messages, again.data.choices[0].message, user("And?")] });
  assert.deepEqual([next.data.choices[0].message.content, sessionOf(next)], ["Next.", sessionOf(first)]);
  assert.equal((await ask("d", body)).data.choices[0].message.content, "Anew.");
});

test("a retry runs again only if nothing can have changed, whether or not it says that it is one", async (t) => {
  const fails = [{ fails: 400 }];
  const script = [fails, writes("b.txt"), fails, writes("c.txt"), says("Written."), says("Anew.")];
  const box = await withClient(t, script, ["--allow", "Edit"]);
  assert.equal((await box.post("Write b"))[0], 502);
  assert.equal((await box.post("Write b"))[0], 502);
  assert.ok(box.has("b.txt"));
  assert.match((await box.post("Write b")).join(), /^409.*already run/);

  assert.match((await box.post("Write c")).join(), /^200.*Written/);
  assert.match((await box.post("Write c", { "x-stainless-retry-count": "1" })).join(), /^409/);
  assert.match((await box.post("Write c")).join(), /^200.*Anew/);
});

test("a schema is kept to, an image arrives, and a reply that broke off is not given twice", async (t) => {
  const script = [says("Not JSON"), says('{"n": 4}'), [{ says: "Bro" }, { drops: true }], says("A dot.")];
  const box = await withClient(t, script);
  const schema = { type: "object", properties: { n: { type: "integer" } }, required: ["n"] };
  const response_format = { type: "json_schema", json_schema: { name: "sum", schema } };
  const parsed = await box.client.chat.completions.parse({ model: "openai", messages: [user("2+2")], response_format });
  assert.deepEqual(parsed.choices[0].message.parsed, { n: 4 });

  const dot = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
  const seen = await box.ask([user([{ type: "image_url", image_url: { url: `data:image/png;base64,${dot}` } }])]);
  assert.equal(seen.choices[0].message.content, "A dot.");
  assert.match(await box.lastMessage(3), /image\/png/);
});

test("errors reach the SDK as its own, and a turn that failed is not run again", async (t) => {
  const box = await withClient(
    t,
    [[{ fails: 400 }], [{ says: "So" }, ...writes("b.txt")], [{ fails: 400 }]],
    ["--allow", "Edit"],
  );
  await assert.rejects((await box.connect("another")).models.list(), OpenAI.AuthenticationError);
  await assert.rejects(box.client.embeddings.create({ model: "openai", input: "a" }), OpenAI.NotFoundError);
  for (const [messages, more, message] of [
    [[], {}, /ends with a message of the user's/],
    [[user(" ")], {}, /is empty/],
    [[user(Array(101).fill({ type: "image_url", image_url: { url: "data:a;base64," } }))], {}, /at most 100 images/],
    [[user("a")], { n: 2 }, /only one choice/],
    [[user("a")], { tools: [{ type: "function", function: { name: "f" } }] }, /runs its own tools/],
    [[user([{ type: "image_url", image_url: { url: "https://a.invalid/a.png" } }])], {}, /only a data: URL/],
    [[user([{ type: "image_url", image_url: { url: "data:image/png;base64,AAAA" } }])], { stream: true }, /not a PNG/],
  ])
    await assert.rejects(box.ask(messages, more), { status: 400, message });
  await assert.rejects(box.ask([user("x".repeat(24 << 20))]), { status: 413 });

  await assert.rejects(box.ask([user("Fail")]), { status: 502, message: /a scripted failure/ });
  const stream = box.client.chat.completions.stream({ model: "openai", messages: [user("Fail later")] });
  await assert.rejects(stream.finalChatCompletion(), /a scripted failure/);
  assert.ok(box.has("b.txt"));
});

test("an upgrade waits for an open request", async (t) => {
  const box = await withClient(t, [
    [{ holds: true }, { calls: "read", with: { path: "a.txt" } }],
    says("One."),
    says("Two."),
  ]);
  const open = box.ask([user("Read")]);
  await box.request(1);
  await box.offerUpgrade();
  box.release();
  assert.equal((await open).choices[0].message.content, "One.");
  await eventually(() => /handing over[^]*the gateway listens/.test(box.log()));
  const after = await (await box.connect()).chat.completions.create({ model: "openai", messages: [user("Again")] });
  assert.equal(after.choices[0].message.content, "Two.");
});
