#include "protocol/net/route.hpp"
#include "protocol/net/sse.hpp"
#include "protocol/rpc/acp.hpp"
#include "protocol/rpc/frames.hpp"
#include "protocol/rpc/message.hpp"
#include "tests/fuzz/targets/target.hpp"

namespace tenon::fuzz {
namespace {

void plain_text(std::string_view input) {
  const std::string valid = as_text(input), shown = printable(input);
  require(is_utf8(valid) && (valid == input) == is_utf8(input), "only what is not UTF-8 is replaced");
  require(is_inert(shown) && (shown == input) == is_inert(input), "only what a terminal would obey is removed");
  require(std::ranges::count(shown, '\n') >= std::ranges::count(input, '\n'), "no line is hidden");
  const std::size_t size = input.size() / 2;
  for (const std::string_view part : {head(valid, size), tail(valid, size)}) {
    require(is_utf8(part) && part.size() <= size && part.size() + 3 >= size, "a cut splits no character");
  }
  require(is_inert(summary(input, size)) && summary(input, size).find('\n') == npos, "a summary is one line");
}

void base64_text(std::string_view input) {
  require(from_base64(to_base64(input)) == input, "bytes survive the round trip");
  const auto bytes = unless_refused<BadInput>([&] { return from_base64(input); });
  require(!bytes || bytes->size() <= input.size(), "no bytes are made up");
}

void json_text(std::string_view input) {
  const auto strict = unless_refused<BadInput>([&] { return parse_json(input); });
  const auto lenient = unless_refused<BadInput>([&] { return parse_jsonc(input); });
  require(!strict || lenient || !is_utf8(input), "JSON is also JSON with comments");
  require(!lenient || is_json(serialize(*lenient)), "what was read can be written");
  std::string quoted;
  append_quoted(quoted, as_text(input));
  require(Peek(parse_json(quoted)).text() == as_text(input), "a string survives the round trip");
}

void frames(std::string_view input) {
  constexpr std::size_t limit = 40;
  const auto read = [](const std::vector<std::string>& parts) {
    rpc::FrameReader reader(limit);
    std::vector<std::optional<std::string>> found;
    for (const std::string& part : parts) {
      reader.feed(part);
      while (const auto frame = reader.next()) {
        require(frame->text.size() <= limit && frame->text.find('\n') == npos, "a frame is a line within the limit");
        found.push_back(frame->oversized ? std::nullopt : std::optional<std::string>(frame->text));
      }
      require(reader.rest().size() <= limit, "no more than the limit is held");
    }
    return found;
  };
  require(read({std::string(input)}) == read(pieces(input)), "the frames are the same however the bytes are split");
}

void messages(std::string_view input) {
  const auto message = unless_refused<rpc::RpcError>([&] { return rpc::parse_message(input); });
  if (!message) return;
  const json::value id = message->id.value_or(nullptr);
  const std::string answer =
      message->error ? rpc::error_response(id, *message->error) : rpc::response(id, message->body);
  require(is_json(answer) && answer.find('\n') == answer.size() - 1, "the answer is one line of JSON");
  acp::answer(message->body);
  unless_refused<Error>([&] { return acp::negotiate(from_json<method::Initialize>(message->body)); });
  const json::array& blocks = Peek(message->body)["prompt"].items();
  const auto content = unless_refused<BadInput>([&] { return acp::prompt_content({blocks.begin(), blocks.end()}); });
  require(!content || content->size() == blocks.size(), "no part of a prompt is dropped");
}

void server_sent_events(std::string_view input) {
  const auto read = [](const std::vector<std::string>& parts) {
    std::vector<std::string> events;
    net::SseParser parser([&](std::string_view data) { events.emplace_back(data); });
    for (const std::string& part : parts) parser.feed(part);
    parser.finish();
    return events;
  };
  require(read({std::string(input)}) == read(pieces(input)), "the events are the same however the bytes are split");
}

// Only the route is worked out. Nothing is reached.
void proxies(std::string_view input) {
  const auto [url, proxy, exempt] = fields<3>(input);
  const Environment environment{{"ALL_PROXY", proxy}, {"NO_PROXY", exempt}};
  const auto found = unless_refused<Error>([&] { return net::destination_of(url, environment); });
  if (!found) return;
  const net::Route& route = found->route;
  require(found->target.starts_with('/') && (found->target + route.server.authority).find_first_of(" \r\n") == npos,
          "an address cannot add to a request's head");
  require(!route.proxy || (route.server.host != "localhost" && exempt != "*"), "exempt hosts are reached directly");
  require(!route.proxy || !route.proxy->tls, "a proxy speaks plain HTTP");
}

}  // namespace

Targets protocol_targets() {
  return {
      {"text", plain_text, {"a\x1B[31mred\x1B[0m\r\n\x1B]0;title\a\tz\r", "é😀\xC2\x9B\xFF\xE2\x82 \x1BP1\x1B\\"}},
      {"base64", base64_text, {"dGVub24=", "YQ==", "YWJj"}},
      {"json",
       json_text,
       {R"({"a": [1, -2.5e3, true, null], "b": "é\ud83d\ude00 \ud83d \n"})", "/* c */ {\"a\": [1,],} // d", "[1e999]"}},
      {"frames",
       frames,
       {"{\"a\":1}\n\r\n\xEF\xBB\xBF{}\r\nrest", std::string(50, 'x') + "\nshort\n", std::string(60, ' ') + '\n'}},
      {"messages",
       messages,
       {R"({"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":2,"capabilities":{}}})",
        R"({"jsonrpc":"2.0","id":"a","result":{"outcome":{"outcome":"selected","optionId":"yes"}}})",
        R"({"jsonrpc":"2.0","id":2.5,"error":{"code":-32601,"message":"no"}})",
        R"({"jsonrpc":"2.0","method":"session/prompt","params":{"prompt":[{"type":"text","text":"hi"},
           {"type":"resource","resource":{"uri":"file:///a","text":"b"}},{"type":"image","data":"YQ=="}]}})"}},
      {"sse",
       server_sent_events,
       {"event: a\r\ndata: 1\r\ndata:2\r\n\r\n: ping\n\ndata: [DONE]",
        "\xEF\xBB\xBF"
        "data:\n\n"}},
      {"proxies",
       proxies,
       {"https://api.example.com:8443/v1?a=b¦user:pa%40ss@proxy.example:3128¦.example.org, *.test:443",
        "http://192.0.2.7/v1¦http://[::1]:1¦192.0.2.0/24", "http://localhost:1¦socks5://proxy.example¦*"}},
  };
}

}  // namespace tenon::fuzz
