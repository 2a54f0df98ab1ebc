// What comes from the web: URLs, bodies, HTML, search results, chat pages and visits to the listener.
#include "daemon/browser/place.hpp"
#include "daemon/chat_page/errand.hpp"
#include "daemon/fetch/body.hpp"
#include "daemon/fetch/paging.hpp"
#include "daemon/fetch/search_engines.hpp"
#include "daemon/fetch/url.hpp"
#include "daemon/web/door.hpp"
#include "protocol/net/reach.hpp"
#include "protocol/net/route.hpp"
#include "protocol/types/words.hpp"
#include "providers/formats/page.hpp"
#include "target.hpp"

namespace tenon::fuzz {
namespace {

void web_url(std::string_view input) {
  const auto [written, link] = fields<2>(input);
  const auto url = unless_refused<BadInput>([&] { return fetch::parse_url(written); });
  if (!url) return;
  require(net::destination_of(url->text, {}).route.server.host == url->host, "policy sees the host that is reached");
  require(!holds_any(fetch::resolve_link(url->text, link).value_or(""), " \r\n"), "a link fits a request's line");
}

void web_body(std::string_view input) {
  const auto [encoding, type, bytes] = fields<3>(input);
  const auto text = unless_refused<Error>([&] { return fetch::decoded(fetch::unpacked(bytes, encoding), type); });
  require(is_utf8(text.value_or("")), "a body becomes UTF-8");
}

void web_html(std::string_view input) {
  // gumbo itself aborts on some misplaced ones of these, which is why it runs in a process of its own.
  const std::string html = as_text(input), lower = lowercase(html);
  if (any_word("<svg <math <template <select <frameset <isindex",
               [&](std::string_view tag) { return holds(lower, tag); })) {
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

void web_address(std::string_view input) {
  const std::string host(input);
  const net::Reach reach = net::reach_of(host);
  require(net::reach_of(lowercase(host) + '.') == reach, "neither case nor a last dot changes where a host leads");
  if (input.size() < 4) return;
  const auto octet = [&](std::size_t n) { return static_cast<unsigned>(static_cast<unsigned char>(input[n])); };
  const std::string dotted = fmt::format("{}.{}.{}.{}", octet(0), octet(1), octet(2), octet(3));
  const std::string six_to_four = fmt::format("2002:{:x}:{:x}::1", octet(0) << 8 | octet(1), octet(2) << 8 | octet(3));
  for (const std::string& wrapped : {"::ffff:" + dotted, "64:ff9b::" + dotted, six_to_four})
    require(net::reach_of(wrapped) == net::reach_of(dotted), "an IPv4 address leads to one place in every form");
}

void web_visit(std::string_view input) {
  const auto [host, origin, target] = fields<3>(input);
  const net::Visit visit{.method = "GET", .target = target, .host = host, .origin = origin};
  if (web::objection(visit, "token")) return;
  require(net::reach_of(browser::place_of(origin).host) == net::Reach::loopback, "only this machine's pages come in");
  require(target.starts_with("/token/"), "nobody comes in without the token");
  require(!holds(web::resource_of(target), "?"), "a query names no file");
}

void site_file(std::string_view input) {
  const auto site = unless_refused<BadInput>([&] { return chat_page::parse_site("", input); });
  if (!site || site->url.size() > 8'192) return;  // Escaping can take it past the limit on a visit.
  require(!browser::place_of(site->url).host.empty(), "a site is on the web");
  const std::string text = serialize(to_json(*site));
  require(serialize(to_json(chat_page::parse_site(text, "{}"))) == text, "a site reads the same again");
}

void page_messages(std::string_view input) {
  const std::string text = as_text(input);
  const std::vector<std::string> messages = chat_page::in_messages(text, 70);
  std::string joined;
  for (const std::string& message : messages) {
    require(message.size() <= 70 && is_utf8(message), "a message fits, and splits no character");
    joined += message.substr(0, &message == &messages.back() ? npos : message.rfind("\n\n["));
  }
  require(joined == text, "the messages add up to the text");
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
      {"web_address",
       web_address,
       {"App.LOCALHOST", "::ffff:10.0.0.1", "fe80::1%eth0", "\xA9\xFE\x01\x01", "\xAC\x1F\x01\x01"}},
      {"web_visit", web_visit, {"localhost:80¦http://localhost:80¦/token/a.js?b", "[::1]¦http://[::1]¦/token/"}},
      {"site_file",
       site_file,
       {R"({"url": "A.test:8/é#/new", "input": "a", "reply": "b", "send": "", "context": 4000})"}},
      {"page_messages",
       page_messages,
       {"Eins, zwei, drei.\nÉté 😀 中文 and some more words,\n\n[so that it takes several messages to say it all.]"}},
      {"page_reply",
       page_reply,
       {"Hi **é**\n\n1. ```xml\n   <tool_call>\n   <function=read>\n   </function>\n   </tool_call>\n   "
        "```\n```\nx\n```",
        "So: <tool_call> <function=a> </function>"}},
  };
}

}  // namespace tenon::fuzz
