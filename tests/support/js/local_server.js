// A model server for tenon to find: LM Studio with the model "warm", which always says "Local."
import { once } from "node:events";
import { createServer } from "node:http";

const reply = { choices: [{ delta: { content: "Local." }, finish_reason: "stop" }] };
const pages = {
  "/api/v0/models": JSON.stringify({ data: [{ id: "warm", type: "llm", state: "loaded", loaded_context_length: 65536 }] }),
  "/v1/chat/completions": `data: ${JSON.stringify(reply)}\n\ndata: [DONE]\n\n`,
};

// It takes the place of the sandbox's scripted model, and of every local port.
export async function useLocalServer(box) {
  const server = createServer((request, response) => {
    request.resume().on("end", () => response.writeHead(request.url in pages ? 200 : 404).end(pages[request.url]));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  box.defer(() => server.close().closeAllConnections());
  delete box.env.ANTHROPIC_BASE_URL;
  delete box.env.ANTHROPIC_API_KEY;
  box.env.TENON_LOCAL_PORTS = String(server.address().port);
}
