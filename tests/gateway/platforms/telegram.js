// Telegram's Bot API.
import assert from "node:assert/strict";
import { EventEmitter, once } from "node:events";

import { board, serve } from "./server.js";

export async function telegram(t) {
  const token = "700:made-up-telegram-token";
  const bot = { id: 700, is_bot: true, username: "tenon_bot" };
  const wall = board({ gap: 1 });
  const news = new EventEmitter();
  const answered = [];
  let updates = [];
  let last = 0;

  function post(body, id) {
    const wait = wall.admit(body.chat_id);
    if (wait) return [429, { ok: false, description: "Too Many Requests", parameters: { retry_after: wait } }];
    assert.ok(body.text.length <= 4096 && !body.parse_mode && body.link_preview_options.is_disabled);
    for (const { index, 0: name } of body.text.matchAll(/@\w+/g)) {
      const covers = ({ type, offset, length }) => type === "code" && offset === index && length === name.length;
      assert.ok(body.entities.some(covers), `${name} is a mention`);
    }
    const keys = body.reply_markup?.inline_keyboard.flat() ?? [];
    assert.ok(keys.every(({ callback_data }) => callback_data.length <= 64));
    const buttons = keys.map(({ text, callback_data }) => ({ label: text, data: callback_data }));
    const chat = [body.chat_id, body.message_thread_id].filter(Boolean).join("/");
    return [200, { ok: true, result: { message_id: Number(wall.put({ chat, text: body.text, buttons }, id)) } }];
  }

  const { server, faults, url } = await serve(t, async (request, body) => {
    const [, given, method] = /^\/bot(.*)\/(\w+)$/.exec(request.url);
    if (given !== token) return [401, { ok: false, description: `Unauthorized: ${given}` }];
    if (method === "getMe") return [200, { ok: true, result: bot }];
    if (method === "sendMessage") return post(body);
    if (method === "editMessageText") return post(body, body.message_id);
    if (method === "answerCallbackQuery")
      return (answered.push(body.callback_query_id), [200, { ok: true, result: true }]);
    assert.equal(method, "getUpdates");
    updates = updates.filter(({ update_id }) => update_id >= (body.offset ?? 0));
    if (updates.length === 0 && body.timeout > 0) await once(news, "update");
    return [200, { ok: true, result: updates }];
  });

  const deliver = async (update) => {
    updates.push({ ...update, update_id: ++last });
    news.emit("update");
    return update;
  };
  const direct = (from) => ({ from: { id: Number(from) }, chat: { id: Number(from), type: "private" } });
  return {
    ...wall,
    kind: "telegram",
    me: "11",
    stranger: "66",
    room: 4096,
    tokens: [token],
    url,
    faults,
    answered,
    deliver,
    stamp: () => ({ message_id: Number(wall.nextId()) }),
    drop: () => server.closeAllConnections(),
    say: (text, from = "11", more = {}) =>
      deliver({ message: { message_id: Number(wall.nextId()), ...direct(from), text, ...more } }),
    press: (_post, { data }, from = "11") =>
      deliver({ callback_query: { id: `q${last}`, from: { id: Number(from) }, message: direct("11"), data } }),
  };
}
