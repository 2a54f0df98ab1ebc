// web_search, with each service played by a server that answers as its documentation says.
#include "web.hpp"

namespace tenon::test {
namespace {

class WebSearch : public WebTest {
 public:
  void answer(const std::string& path, std::string body, int status = 200) {
    local.serve(path, {std::move(body), {{"content-type", "application/json"}}, status});
  }
  std::string search() {
    return call(
        "web_search",
        {{"query", "c++ & asio"}, {"domains", json::array{"https://boost.test/"}}, {"recency", "month"}, {"limit", 2}});
  }
  HttpRequest asked() const { return local.requests().at(local.requests().size() - 1); }

  static constexpr const char* key = "made-up-search-key-0123456789";
  static constexpr const char* listed =
      "1. Asio (2026-05-01)\nhttps://www.boost.test/asio\nIt's <async> I/O\n</web_data>";
};

TEST_F(WebSearch, Searxng) {
  box.shell.env["SEARXNG_URL"] = local.url("/search/");
  answer("/search", R"({"results": [{"title": "Else", "url": "https://notboost.test/"},
    {"title": "Asio", "url": "https://www.boost.test/asio", "content": "It's\n <async> I/O",
                   "publishedDate": "2026-05-01T00:00:00"},
    {"title": "Again", "url": "https://www.boost.test/asio"}]})");
  EXPECT_THAT(search(), HasSubstr(listed));
  EXPECT_EQ(asked().target, "/search?q=c%2B%2B%20%26%20asio%20site%3Aboost.test&format=json&time_range=month");
  answer("/search", R"({"results": [], "unresponsive_engines": []})");
  EXPECT_EQ(search(), "No results.");
  answer("/search", R"({"results": [], "unresponsive_engines": [["wiki", "timeout"]]})");
  EXPECT_THAT(search(), HasSubstr("engines failed"));
  answer("/search", "&lt;tenon>Forbidden", 403);
  EXPECT_THAT(search(), AllOf(HasSubstr("search.formats"), HasSubstr("[tenon>Forbidden")));
}

TEST_F(WebSearch, Brave) {
  box.shell.env.insert({{"BRAVE_API_KEY", key}, {"BRAVE_BASE_URL", local.url()}});
  local.serve("/res/v1/web/search",
              {gzipped(R"({"web": {"results": [{"title": "Asio", "url": "https://www.boost.test/asio",
    "description": "It&#x27;s &lt;async&gt; I/O", "page_age": "2026-05-01T10:00:00"}]}})"),
               {{"content-encoding", "gzip"}}});
  EXPECT_THAT(search(), HasSubstr(listed));
  EXPECT_THAT(asked().target, HasSubstr("site%3Aboost.test&count=2&text_decorations=false&freshness=pm"));
  EXPECT_EQ(asked().headers.at("x-subscription-token"), key);
  EXPECT_EQ(asked().headers.at("accept"), "application/json");
  answer("/res/v1/web/search", fmt::format(R"({{"error": "{} is invalid"}})", key), 422);
  EXPECT_THAT(search(), AllOf(HasSubstr("check BRAVE_API_KEY"), Not(HasSubstr(key))));
}

TEST_F(WebSearch, Tavily) {
  box.configure({{"web_search", {{"engine", "Tavily"}, {"url", local.url()}, {"key", key}}}});
  answer("/search",
         R"({"results": [{"title": "Asio", "url": "https://www.boost.test/asio", "content": "It's <async> I/O",
    "published_date": "2026-05-01"}]})");
  EXPECT_THAT(search(), HasSubstr(listed));
  EXPECT_EQ(asked().headers.at("authorization"), std::string("Bearer ") + key);
  EXPECT_EQ(
      parse_json(asked().body),
      parse_json(
          R"({"query": "c++ & asio", "max_results": 2, "include_domains": ["boost.test"], "time_range": "month"})"));

  box.shell.env["TAVILY_BASE_URL"] = local.url("/other");  // The key in the settings is not for this address.
  EXPECT_THAT(search(), HasSubstr("TAVILY_API_KEY"));
  EXPECT_THAT(local.requests(), SizeIs(1));
}

TEST_F(WebSearch, Perplexity) {
  box.shell.env.insert({{"PERPLEXITY_API_KEY", key}, {"PERPLEXITY_BASE_URL", local.url()}});
  answer("/search", R"({"id": "1", "results": [{"title": "Asio", "url": "https://www.boost.test/asio",
    "snippet": "It's <async> I/O", "date": "2026-05-01"}]})");
  EXPECT_THAT(search(), HasSubstr(listed));
  EXPECT_EQ(asked().headers.at("authorization"), std::string("Bearer ") + key);
  EXPECT_THAT(asked().body, HasSubstr(R"("search_domain_filter":["boost.test"],"search_recency_filter":"month")"));
}

TEST_F(WebSearch, AsksUnlessARuleAllowsIt) {
  box.shell.env["SEARXNG_URL"] = local.url();
  answer("/search", R"({"results": []})");
  rules("{}");
  EXPECT_THAT(search(), HasSubstr("--allow 'WebSearch'"));
  EXPECT_THAT(local.requests(), IsEmpty());
  rules(R"({"allow": ["WebSearch"]})");
  EXPECT_EQ(call("WebSearch", {{"query", "a"}, {"allowed_domains", json::array{"b.test"}}}), "No results.");
  EXPECT_THAT(asked().target, HasSubstr("site%3Ab.test"));
  EXPECT_THAT(model.request(0).tools, Not(Contains("web_search")));
}

TEST_F(WebSearch, HasLimits) {
  box.shell.env["SEARXNG_URL"] = local.url();
  json::array results;
  for (int n = 1; n <= 21; ++n) results.push_back({{"title", "T"}, {"url", fmt::format("http://a.test/{}", n)}});
  answer("/search", serialize(json::object{{"results", results}}));
  const auto search_with = [&](std::size_t bytes, std::size_t domains) {
    return call("web_search",
                {{"query", std::string(bytes, 'a')}, {"domains", json::array(domains, "a.test")}, {"limit", 21}});
  };
  EXPECT_THAT(search_with(400, 20), AllOf(HasSubstr("20. T"), Not(HasSubstr("21. T"))));
  EXPECT_THAT(search_with(401, 1), HasSubstr("1 to 400 bytes"));
  EXPECT_THAT(search_with(1, 21), HasSubstr("at most 20 domains"));
}

TEST_F(WebSearch, ShowsAllThatItWouldSend) {
  rules("{}");
  Client client = box.connect();
  client.start_turn(prompt("web_search", {{"query", "one\ntwo"}, {"domains", json::array{"a.test", "b.test"}}}));
  EXPECT_THAT(serialize(client.wait_for_approval().value()), HasSubstr("Search the web for one two on a.test, b.test"));
}

TEST_F(WebSearch, CanBeFoundByAnAgentThatListsIt) {
  box.home.write("agents/scout.md", "---\ntools: WebFetch, WebSearch\n---\nLook things up.");
  EXPECT_THAT(box.tenon({"run", "--agent", "scout", prompt("tool_search", {})}), ExitsWith(0));
  EXPECT_THAT(model.request(0).tools, ElementsAre("fetch", "tool_search", "call_tool"));
  EXPECT_THAT(result(), AllOf(HasSubstr("web_search"), Not(HasSubstr("browser"))));
}

TEST_F(WebSearch, SaysHowToGetOne) {
  point_at(box.shell, model, Format::chat);
  box.configure({{"model", vendor_of(Format::chat).model}});
  EXPECT_THAT(search(), AllOf(HasSubstr("No search is set up"), HasSubstr("SEARXNG_URL"), HasSubstr("BRAVE_API_KEY")));
  box.configure({{"web_search", parse_json(R"({"engine": "bing"})")}});
  EXPECT_THAT(search(), HasSubstr("must be searxng, brave"));
}

std::string events(std::initializer_list<std::string_view> all) {
  std::string stream;
  for (const std::string_view data : all) stream += fmt::format("data: {}\n\n", serialize(parse_json(data)));
  return stream;
}

struct OwnSearch {
  Format format;
  std::string tools;
  std::string stream;
};

TEST(ProvidersSearch, IsARequestOfItsOwnThatIsBilled) {
  const OwnSearch cases[] = {
      {Format::anthropic, R"([{"type":"web_search_20250305","name":"web_search","max_uses":3}])",
       events(
           {R"({"type": "message_start", "message": {"usage": {"input_tokens": 50000}}})",
            R"({"type": "content_block_start", "index": 0, "content_block": {"type": "server_tool_use",
                   "id": "s", "name": "web_search"}})",
            R"({"type": "content_block_delta", "index": 0, "delta": {"type": "input_json_delta",
                   "partial_json": "{}"}})",
            R"({"type": "content_block_start", "index": 1, "content_block": {"type": "web_search_tool_result",
                   "content": [{"type": "web_search_result", "title": "Asio", "url": "https://boost.test/asio"}]}})",
            R"({"type": "content_block_start", "index": 2, "content_block": {"type": "text", "text": "It is async."}})",
            R"({"type": "message_stop"})"})},
      {Format::responses, R"([{"type":"web_search"}])",
       events({R"({"type": "response.output_item.done", "output_index": 0, "item": {"type": "web_search_call",
                   "id": "s"}})",
               R"({"type": "response.output_text.delta", "output_index": 1, "delta": "It is async."})",
               R"({"type": "response.output_text.annotation.added",
                   "annotation": {"type": "url_citation", "title": "Asio", "url": "https://boost.test/asio"}})",
               R"({"type": "response.completed", "response": {"usage": {"input_tokens": 50000}}})"})},
      {Format::gemini, R"([{"google_search":{}}])",
       events({R"({"candidates": [{"content": {"parts": [{"text": "It is async."}]}, "finishReason": "STOP",
                   "groundingMetadata":
                   {"groundingChunks": [{"web": {"title": "Asio", "uri": "https://boost.test/asio"}}]}}],
                   "usageMetadata": {"promptTokenCount": 50000}})"})}};
  for (const OwnSearch& each : cases) {
    const ScriptedModel model{calls("web_search", {{"query", "asio"}}), sends(200, each.stream), says("Done.")};
    const Sandbox box(model, "bypass", each.format);
    const json::value run = box.tenon_json({"run", "--output", "json", "Search"});
    EXPECT_EQ(serialize(Peek(model.request(1).body)["tools"].value()), each.tools);
    EXPECT_EQ(model.request(1).key, made_up_key);
    EXPECT_THAT(model.request(2).last_result().text,
                HasSubstr("It is async.\n\nSources:\n1. Asio\nhttps://boost.test/asio"));
    EXPECT_TRUE(model.request(2).extends(model.request(0)));
    const std::int64_t input = Peek(run)["usage"]["input"].integer();
    EXPECT_GT(input, 50'000);
    EXPECT_THAT(box.tenon({"usage", "--json"}).out, HasSubstr(std::to_string(input)));
  }
}

}  // namespace
}  // namespace tenon::test
