// Servers with an address: signing in, proxies, and connections that fail.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import https from "node:https";
import { connect } from "node:net";
import { join } from "node:path";
import { test } from "node:test";

import { eventually } from "../support/js/eventually.js";
import { firstLine } from "../support/js/sandbox.js";
import { call, done, filesHolding, search, withServers } from "./harness.js";
import { remote } from "./remote.js";

const whoami = [call("mcp__r__whoami"), done];
const hidden = ["You are [TENON-HIDDEN-KEY]"];
const logIn = (box, env, visit = fetch) => box.tenon(["mcp", "login", "r"], { env, onLine: (url) => visit(url) });

test("a sign-in is stored privately, outlasts the daemon, is renewed once for all, and stays hidden", async (t) => {
  const server = await remote(t);
  const showsFile = [
    { calls: "bash", with: { command: 'cat "$TENON_HOME"/credentials.json "$TENON_HOME"/*/credentials.json' } },
  ];
  const box = await withServers(t, [...whoami, showsFile, done, ...whoami, ...whoami], { r: { url: server.url } });
  await box.tenon(["run", "Go on"]);
  assert.match(await box.request(2), /needs the user to sign in, with `tenon mcp login r`/);
  assert.match((await box.tenon(["mcp"])).out, /needs a sign-in/);
  assert.equal((await logIn(box)).status, 0);
  assert.doesNotMatch(box.run("auth", "list"), /MCP/);
  box.stopDaemon();

  const user = await box.user();
  assert.match((await user.texts())[0], /access_token.{5}\[TENON-HIDDEN-KEY\]/);
  assert.deepEqual(await user.texts(), hidden);
  server.valid.clear();
  const elsewhere = await Promise.all([1, 2, 3].map(() => box.user({ cwd: fs.mkdtempSync(join(box.root, "other-")) })));
  for (const { reply } of await Promise.all(elsewhere.map((each) => each.prompt("/mcp")))) assert.match(reply, /ready/);
  assert.deepEqual(await user.texts(), hidden);
  assert.equal(server.issued, 2);

  const [file, ...others] = filesHolding(box, "-token-");
  assert.deepEqual([file.split("/").at(-1), fs.statSync(file).mode & 0o777, others], ["credentials.json", 0o600, []]);
  await box.tenon(["mcp", "logout", "r"]);
  assert.deepEqual(filesHolding(box, "-token-"), []);
  assert.match((await box.tenon(["mcp"])).out, /needs a sign-in/);
});

test("a sign-in goes to the keyring where there is one", async (t) => {
  const server = await remote(t);
  const box = await withServers(t, [], { r: { url: server.url } });
  const script =
    'echo made-up | gnome-keyring-daemon --unlock -c secrets >/dev/null; echo "$DBUS_SESSION_BUS_ADDRESS"; cat';
  const bus = spawn("dbus-run-session", ["sh", "-c", script], {
    env: { PATH: box.env.PATH, HOME: box.root },
    stdio: ["pipe", "pipe", "ignore"],
  });
  box.defer(() => (bus.stdin.end(), once(bus, "exit")));
  const env = { DBUS_SESSION_BUS_ADDRESS: await firstLine(bus) };
  assert.equal((await logIn(box, env)).status, 0);
  box.stopDaemon();
  assert.deepEqual(filesHolding(box, "-token-"), []);
  assert.match((await box.tenon(["mcp"], { env })).out, /ready/);
});

test("a session asks for a sign-in only when it needs that server, and again when the grant is gone", async (t) => {
  const [server, open] = [await remote(t), await remote(t, { isOpen: true })];
  const script = [search("whoami"), done, ...whoami, ...whoami, ...whoami];
  const user = await (await withServers(t, script, { r: { url: server.url }, open: { url: open.url } })).user();
  assert.match((await user.texts())[0], /r needs the user to sign in[^]*mcp__open__whoami/);
  assert.equal(user.questions.length, 0);
  assert.deepEqual(await user.texts(), hidden);

  server.valid.clear();
  Object.assign(server, { refresh: "revoked", lifetime: 5 });
  assert.deepEqual(await user.texts(), hidden);
  assert.equal(user.questions.length, 2);
  const before = server.bearers.at(-1);
  assert.deepEqual(await user.texts(), hidden);
  assert.notEqual(server.bearers.at(-1), before, "a token that is about to lapse is renewed");
  assert.deepEqual([...new Set(open.bearers)], [undefined]);
});

test("/mcp login answers with a link, and a stranger's visit does not end it", async (t) => {
  const server = await remote(t);
  const user = await (await withServers(t, [], { r: { url: server.url } })).user();
  const [, url] = (await user.prompt("/mcp login r")).reply.match(/<(.*)>/);
  assert.equal((await fetch(`${new URL(url).searchParams.get("redirect_uri")}?code=x&state=guess`)).status, 400);
  await fetch(url);
  await eventually(() => JSON.stringify(user.updates).includes("You are signed in to r"));
  assert.match((await user.prompt("/mcp")).reply, /ready, 3 tools/);
});

test("an unsafe issuer is refused", async (t) => {
  const server = await remote(t);
  const box = await withServers(t, [], { r: { url: server.url } });
  for (const [metadata, why] of [
    [{ code_challenge_methods_supported: ["plain"] }, /does not support PKCE/],
    [{ token_endpoint: "http://mcp.test/token" }, /not https/],
    [{ authorization_endpoint: "file:///etc/passwd" }, /not a valid http/],
  ]) {
    server.metadata = metadata;
    assert.match((await logIn(box)).err, why);
  }
  assert.ok(!server.paths.includes("/register"));
});

test("a port for the sign-in that is none is refused", async (t) => {
  const { url } = await remote(t);
  const box = await withServers(t, [], {});
  for (const callbackPort of [65_536, "8080"]) {
    box.configure({ r: { url, oauth: { callbackPort } } });
    assert.match((await logIn(box)).err, /callbackPort must be a number/);
  }
});

test("a header's key follows a redirect only within the origin, and its refusal starts no sign-in", async (t) => {
  const [server, other] = [await remote(t), await remote(t)];
  const settings = { url: `${server.origin}/moved`, headers: { Authorization: "Bearer ${KEY}" } };
  const box = await withServers(t, [...whoami, ...whoami, ...whoami], { r: settings });
  const user = await box.user({ env: { KEY: "made-up-header-key" } });
  server.movedTo = "/mcp";
  assert.match((await user.texts())[0], /HTTP 401.*Check its Authorization header/);
  server.valid.add("made-up-header-key");
  assert.deepEqual(await user.texts(), hidden);
  server.movedTo = other.url;
  assert.match((await user.texts())[0], /it points to http/);
  assert.deepEqual([other.paths, user.questions], [[], []]);
});

test("a call whose connection drops is not made twice, and an interrupt hangs up", async (t) => {
  const server = await remote(t, { isOpen: true });
  const user = await (
    await withServers(t, [call("mcp__r__drop"), call("mcp__r__hang")], { r: { url: server.url } })
  ).user();
  const turn = user.prompt();
  await eventually(() => server.calls.includes("hang"));
  user.send({ method: "session/cancel", params: { sessionId: user.sessionId } });
  assert.equal((await turn).calls[0].status, "failed");
  await eventually(() => assert.deepEqual(server.calls, ["drop", "hang", "hung up"]));
});

test("calls and the sign-in use the client's proxy and certificate authority", async (t) => {
  const box = await withServers(t, whoami, { r: { url: "https://mcp.test/mcp" } });
  const [key, cert] = ["key", "cert"].map((name) => join(box.root, name));
  const subject = ["-subj", "/CN=mcp.test", "-addext", "subjectAltName=DNS:mcp.test"];
  const kind = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"];
  execFileSync("openssl", ["req", "-x509", ...kind, ...subject, "-keyout", key, "-out", cert], { stdio: "pipe" });
  const tls = { key: fs.readFileSync(key), cert: fs.readFileSync(cert) };
  const server = await remote(t, { tls });

  // Only this proxy knows where mcp.test is.
  const proxy = http.createServer().listen(0, "127.0.0.1");
  proxy.on("connect", (request, socket) => {
    const onward = connect(server.port, "127.0.0.1", () => socket.write("HTTP/1.1 200 OK\r\n\r\n"));
    for (const [from, to] of [
      [socket, onward],
      [onward, socket],
    ])
      from.on("error", () => to.destroy()).pipe(to);
  });
  await once(proxy, "listening");
  t.after(() => proxy.close());

  const HTTPS_PROXY = `http://127.0.0.1:${proxy.address().port}`;
  assert.match((await box.tenon(["mcp"], { env: { HTTPS_PROXY } })).out, /SSL_CERT_FILE/);
  const env = { HTTPS_PROXY, SSL_CERT_FILE: cert };
  const visit = (url) =>
    https.get(url.replace("mcp.test", `127.0.0.1:${server.port}`), { ca: tls.cert, servername: "mcp.test" }, (page) =>
      fetch(page.resume().headers.location),
    );
  assert.equal((await logIn(box, env, visit)).status, 0);
  assert.deepEqual(await (await box.user({ env })).texts(), hidden);

  server.metadata = { token_endpoint: `https://127.0.0.1:${server.port}/token` };
  assert.match((await logIn(box, env, visit)).err, /on this machine while the server is not/);
});
