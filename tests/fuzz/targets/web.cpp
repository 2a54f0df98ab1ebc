// What comes from the web: URLs, bodies, HTML, search results and a chat page's reply.
#include "daemon/fetch/body.hpp"
#include "daemon/fetch/paging.hpp"
#include "daemon/fetch/search_engines.hpp"
#include "daemon/fetch/url.hpp"
#include "daemon/policy/words.hpp"
#include "protocol/net/route.hpp"
#include "providers/formats/page.hpp"
#include "target.hpp"

namespace tenon::fuzz {
namespace {

void web_url(std::string_view input) {
  const auto [written, link] = fields<2>(input);
  const auto url = unless_refused<BadInput>([&] { return fetch::parse_url(written); });
  if (!url) return;
  require(net::destination_of(url->text, {}).route.server.host == url->host, "policy sees the host that is reached");
  require(!policy::holds_any(fetch::resolve_link(url->text, link).value_or(""), " \r\n"),
          "a link fits a request's line");
}

void web_body(std::string_view input) {
  const auto [encoding, type, bytes] = fields<3>(input);
  const auto text = unless_refused<Error>([&] { return fetch::decoded(fetch::unpacked(bytes, encoding), type); });
  require(is_utf8(text.value_or("")), "a body becomes UTF-8");
}

void web_html(std::string_view input) {
  // gumbo itself aborts on some misplaced ones of these, which is why it runs in a process of its own.
  const std::string html = as_text(input), lower = lowercase(html);
  if (policy::any_word("<svg <math <template <select <frameset <isindex",
                       [&](std::string_view tag) { return policy::holds(lower, tag); })) {
    return;
  }
  const auto page = unless_refused<Error>([&] { return fetch::markdown_of(html, "http://a.test/b", "c"); });
  if (!page || page->text.empty()) return;
  require(page->start <= page->text.size(), "a fragment lies in the text");
  const std::string part = fetch::part_of(*page, 0, 100, true);
  require(is_inert(part) && part.find("</web_data>") == part.rfind("</web_data>"), "a page stays data");
}

void web_results(std::string_view input) {
  const auto account = fetch::search_account({}, {{"SEARXNG_URL", "http://a.test"}});
  const auto hits =
      unless_refused<Error>([&] { return account ? account->hits_in(200, input) : std::vector<fetch::Hit>(); });
  if (hits) require(is_inert(fetch::list_of(*hits, {}, 50)), "results are plain text");
}

void page_reply(std::string_view input) {
  std::string shown;
  const auto decoder =
      providers::page_format.decoder({}, [&](providers::Channel, std::string_view text) { shown += text; });
  providers::PageEvent event;
  for (const std::string& piece : text_pieces(as_text(input))) {
    event.markdown += piece;
    decoder->on_event(serialize(to_json(event)));
  }
  event.chat.emplace();
  decoder->on_event(serialize(to_json(event)));
  const AssistantMessage reply = decoder->finish();
  require(is_utf8(shown) && is_utf8(reply.text), "no character is split");
  require(std::ranges::all_of(reply.calls, [](const ToolCall& call) { return call.problem.has_value(); }),
          "a bare call never runs");
}

}  // namespace

Targets web_targets() {
  return {
      {"web_url",
       web_url,
       {"https://u:p@A.test:8/a b/c?d#e¦../f%2F?g", "localhost:1¦//[::1]/é", "http://[::ffff:1.2.3.4]¦#a"}},
      {"web_body",
       web_body,
       {"¦text/html¦<meta charset=gbk>\xD6\xD0", "deflate¦text/plain; charset=latin1¦\x78\x9C\x4B\x04"}},
      {"web_html",
       web_html,
       {"<title>t</title><main><h1 id=c>a<a href=#c>¶</a></h1><ol start=2><li><pre "
        "class=lang-c>x\n`</pre><dl><dt>a<dd>b",
        "<table><caption>c<tr><th colspan=2>a|<tr><td rowspan=3><code>a<a href=x>b</a></code><td><img alt=a "
        "src=b></table>"}},
      {"web_results", web_results, {R"({"results": [{"title": "a&amp;", "url": "http://a.test", "content": "b\n",
                   "publishedDate": "2026-01-01T1"}]})"}},
      {"page_reply",
       page_reply,
       {"Hi **é**\n\n1. ```xml\n   <tool_call>\n   <function=read>\n   </function>\n   </tool_call>\n   "
        "```\n```\nx\n```",
        "So: <tool_call> <function=a> </function>"}},
  };
}

}  // namespace tenon::fuzz
