// What users type or import, and what is kept out of a session.
#include <fmt/ranges.h>

#include "daemon/context/completion.hpp"
#include "daemon/context/mentions.hpp"
#include "daemon/library/admission.hpp"
#include "daemon/library/document.hpp"
#include "daemon/session/secrets.hpp"
#include "storage/words.hpp"
#include "tests/fuzz/targets/target.hpp"

namespace tenon::fuzz {
namespace {

void mentions(std::string_view input) {
  const std::string text = as_text(input);
  for (const context::Readings& readings : context::mentions_in(text)) {
    for (const context::Place& place : readings) {
      require(!place.path.empty() && place.first >= 0 && place.first <= place.last, "a place is a path and a range");
    }
  }
  if (text.empty() || text.size() > 2000) return;
  require(context::mentions_in(context::mention_of(text)).at(0).at(0).path == text, "any path can be mentioned");
}

void completions(std::string_view input) {
  const auto [query, path, other] = fields<3>(input);
  if (path.empty() || other.empty() || input.size() > 4096) return;
  context::PathList list;
  list.add(path, false);
  list.add(other, true);
  for (const std::string& found : list.best(query, 2)) require(found == path || found == other, "it offers real paths");
}

void search_queries(std::string_view input) {
  const auto [typed, text] = fields<2>(as_text(input));
  require(is_utf8(storage::Words(text).tokens()), "what is indexed is UTF-8");
  const auto query = unless_refused<BadInput>([&] { return storage::Query(typed); });
  if (!query) return;
  require(query->fits(typed) && query->fits(text + ' ' + typed), "a text that holds the query is found");
  bool quoted = false;
  for (const char c : query->for_fts5()) {
    quoted ^= c == '"';
    require(c != '\0' && (quoted || std::string_view("\"*() ANDOR").find(c) != npos), "nothing typed is syntax");
  }
  for (const std::string& piece : query->snippet(text)) require(is_inert(piece), "a snippet is printable");
}

void require_harmless_page(const library::Archive& archive) {
  require(is_utf8(library::to_markdown(archive)), "the Markdown is UTF-8");
  const std::string page = lowercase(library::to_html(archive));
  for (const char* active : {"<script", "<iframe", "<img src=\"h", "href=\"javascript:"}) {
    require(page.find(active) == npos, "the page runs and loads nothing");
  }
}

void imports(std::string_view input) {
  const auto archive = unless_refused<BadInput>([&] {
    library::Archive read = library::archive_from_json(input);
    read.records = library::admitted(std::move(read.records), {});
    return read;
  });
  if (!archive) return;
  const std::string exported = library::archive_to_json(*archive);
  require(library::admitted(library::archive_from_json(exported).records, {}).size() == archive->records.size(),
          "what was imported can be exported and imported whole");
  require_harmless_page(*archive);
}

void exports(std::string_view input) {
  const std::string text = as_text(input);
  require_harmless_page({.title = text,
                         .records = {{.entry = UserMessage{.content = {Text{text}}}},
                                     {.entry = AssistantMessage{.reasoning = text, .text = text}}}});
}

void hidden_keys(std::string_view input) {
  const std::vector<std::string> keys{"made-up-key-made-up", "made-up-key-number-two"};
  session::Secrets secrets;
  secrets.add(keys);
  std::string shown, held;
  for (const std::string& piece : pieces(input)) shown += secrets.pass(held, piece);
  shown += held;
  for (const std::string& key : keys) {
    require(shown.find(key) == npos && secrets.hidden(std::string(input)).find(key) == npos, "no key gets through");
  }
  require(secrets.are_in(input) || shown == input, "other text is left alone");
}

constexpr const char* archive_seed = R"({"format":"tenon-session","version":1,"title":"a","entries":[
{"seq":1,"time":1,"entry":{"type":"user","id":"u","content":[{"type":"text","text":"Hi"}]}},
{"seq":2,"entry":{"type":"assistant","id":"r","model":"","asked_of":"a/b","reasoning":"","text":"Ok","native":"",
 "usage":{"input":9,"cost":0.5},"stop":"tool_calls","calls":[{"id":"c","name":"read","arguments":"{}"}]}},
{"seq":3,"entry":{"type":"result","call":"c","status":"failed","diffs":[{"path":"a","new_text":"","hunks":"+b"}]}},
{"seq":4,"entry":{"type":"note","topic":"date","text":"Today"}},
{"seq":5,"entry":{"type":"compaction","summary":"s","hand_over":"h","keep_from":4}},
{"seq":6,"entry":{"type":"turn_end","stop":"end","usage":{}}},
{"seq":7,"entry":{"type":"branch","id":2,"from":1}}]})";

}  // namespace

Targets session_targets() {
  return {
      {"mentions",
       mentions,
       {"See @a.c:10-20, @\"b c\"#L1 and @d\\ e's `@f` me@example.com",
        "[a](file:///a%20(b).c#L2:3) <attached uri=\"x\">@g</attached> ```\n@h"}},
      {"completion", completions, {"smc¦src/main.c¦Some/MacroCase/", "a/¦a/é b¦.a/a"}},
      {"search",
       search_queries,
       {"camelCase Straße 日本 \"a-b\"*¦The camel_case STRASSE in 日本語 😀 é\n", "ﬁ　Å¦fi a"}},
      {"import", imports, {archive_seed}},
      {"export",
       exports,
       {"# A\n<script>a</script>\n\n![a](http://example.com) [b](javascript:c) <b>\n> - ```\n|a|\n|-|"}},
      {"secrets", hidden_keys, {"a made-up-key-made-up-key-made-up b made-up-key-number-two made-up"}},
  };
}

}  // namespace tenon::fuzz
