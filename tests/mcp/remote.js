// A stateless MCP server on loopback that is its own OAuth issuer. Its refresh tokens are good for one use.
import { createHash } from "node:crypto";
import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import { text } from "node:stream/consumers";

// With `tls` it calls itself mcp.test.
export async function remote(t, { tls, isOpen = false } = {}) {
  const state = { issued: 0, valid: new Set(), refresh: null, paths: [], calls: [], bearers: [], lifetime: 3600 };
  let challenge;

  async function answer(request, response) {
    const { pathname, searchParams: query } = new URL(request.url, state.origin);
    const body = await text(request);
    const reply = (value, status = 200, headers = {}) =>
      response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(value));
    const at = (path) => state.origin + path;
    state.paths.push(pathname);

    if (pathname === "/moved") return reply({}, 307, { location: state.movedTo });
    if (pathname.includes("oauth-protected-resource"))
      return reply({ resource: at(""), authorization_servers: [at("")] });
    if (pathname.includes("oauth-authorization-server")) {
      const endpoints = {
        authorization_endpoint: at("/authorize"),
        token_endpoint: at("/token"),
        registration_endpoint: at("/register"),
      };
      return reply({ issuer: at(""), ...endpoints, code_challenge_methods_supported: ["S256"], ...state.metadata });
    }
    if (pathname === "/register") return reply({ client_id: "made-up-client" }, 201);
    if (pathname === "/authorize") {
      challenge = query.get("code_challenge");
      return reply({}, 302, { location: `${query.get("redirect_uri")}?code=a%2Bb&state=${query.get("state")}` });
    }
    if (pathname === "/token") {
      const form = new URLSearchParams(body);
      const proof = createHash("sha256")
        .update(form.get("code_verifier") ?? "")
        .digest("base64url");
      const isGood = form.has("code")
        ? form.get("code") === "a+b" && proof === challenge
        : form.get("refresh_token") === state.refresh;
      if (!isGood) return reply({ error: "invalid_grant" }, 400);
      const token = `made-up-access-token-${++state.issued}`;
      state.valid.add(token);
      state.refresh = `made-up-refresh-token-${state.issued}`;
      return reply({ access_token: token, refresh_token: state.refresh, expires_in: state.lifetime });
    }

    const bearer = request.headers.authorization?.replace("Bearer ", "");
    state.bearers.push(bearer);
    if (!isOpen && !state.valid.has(bearer)) return reply({}, 401, { "www-authenticate": 'Bearer realm="a, b"' });
    const { id, method, params } = JSON.parse(body);
    const result = (value) => reply({ jsonrpc: "2.0", id, result: value });
    if (method === "server/discover") return result({ supportedVersions: ["2026-07-28"], capabilities: { tools: {} } });
    if (method === "tools/list")
      return result({ tools: ["whoami", "drop", "hang"].map((name) => ({ name, inputSchema: {} })) });
    state.calls.push(params.name);
    if (params.name === "drop") return request.socket.destroy();
    if (params.name === "hang") return response.on("close", () => state.calls.push("hung up"));
    result({ content: [{ type: "text", text: `You are ${bearer}` }] });
  }

  const server = (tls ? https.createServer(tls, answer) : http.createServer(answer)).listen(0, "127.0.0.1");
  await once(server, "listening");
  t.after(() => server.close().closeAllConnections());
  state.port = server.address().port;
  state.origin = tls ? "https://mcp.test" : `http://127.0.0.1:${state.port}`;
  state.url = `${state.origin}/mcp`;
  return state;
}
