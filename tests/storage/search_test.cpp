#include "storage/search.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "protocol/types/library_methods.hpp"
#include "protocol/types/text.hpp"
#include "storage/search_index.hpp"
#include "storage/store.hpp"
#include "storage/words.hpp"
#include "tests/support/basics/scratch.hpp"

namespace tenon::storage {
namespace {

using testing::ElementsAre, testing::IsEmpty, testing::SizeIs;

struct Library {
  void add(const std::string& session, const Entry& entry) {
    if (!store->find(session)) store->save({session, "/" + session, "untitled", "done", now()});
    store->append(session, store->last(session) + 1, entry);
  }
  void say(const std::string& session, const std::string& text) { add(session, UserMessage{"m", {Text{text}}}); }

  // Such as "a:3".
  std::vector<std::string> find(std::string_view typed, const SearchScope& scope = {}) const {
    std::vector<std::string> places;
    for (const auto& hit : search(path, typed, scope, {}))
      places.push_back(fmt::format("{}:{}", hit.sessionId, hit.seq));
    return places;
  }

  test::Scratch scratch;
  fs::path path = scratch / "tenon.db";
  std::unique_ptr<Store> store = std::make_unique<Store>(path);
};

struct Search : testing::Test, Library {};

TEST_F(Search, FindsTextHoweverItIsTyped) {
  const std::vector<std::pair<std::string, std::vector<std::string>>> cases{
      {"Un café à Genève", {"cafe", "CAFÉ geneve", "cafe\u0301"}},
      {"Die Straße nach Łódź", {"STRASSE", "lodz"}},
      {"İstanbul ışık ΟΔΟΣ Ёлка", {"istanbul", "ISIK", "οδος", "елка"}},
      {"修复数据库连接池的问题", {"数据库", "连接", "池", "问题\u3000修复"}},
      {"データベースをＡＰＩで開く", {"ﾃﾞｰﾀ", "api", "APIで"}},
      {"데이터베이스를 고쳤습니다", {"데이터", "\u1100\u1169\u110E\u1167\u11BB"}},
      {"ภาษาไทยง่าย", {"ไทย"}},
      {"call parseHTTPRequest now", {"parsehttprequest", "parse_http_request", "HttpRequest", "request"}},
      {"open_session_file on GitHub", {"openSessionFile", "session_file", "github"}},
      {"see src/net/link.cpp:204", {"net/link.cpp", "link.cpp:204", "./src/net"}},
      {"migrations shipped 🚀", {"migrat", "🚀"}},
      {"this AND that NEAR body:text", {"AND", "NEAR(body", "body:text", "\"that", "-this*", "^this {that}"}},
  };
  for (const auto& [text, queries] : cases) say("a", text);
  for (std::size_t n = 0; n < cases.size(); ++n) {
    for (const std::string& query : cases[n].second) {
      EXPECT_THAT(find(query), ElementsAre(fmt::format("a:{}", n + 1))) << query;
      EXPECT_TRUE(Query(query).fits(cases[n].first)) << query;
    }
  }
  for (const char* query : {"库数", "テータ", "link/net", "cafe OR lodz", "igrations", "caf"}) {
    EXPECT_THAT(find(query), IsEmpty()) << query;
  }
  for (const std::string& query : {std::string(), std::string(" *\"( "), std::string(501, 'a')}) {
    EXPECT_THROW(find(query), BadInput);
  }
}

RC_GTEST_PROP(Searching, FindsAnyTextByItself, ()) {
  static Library library;
  const auto bit =
      rc::gen::element<std::string>("a", "Bc", "É", "ß", "字", "が", "한", "\u0301", "7", " ", "\"", "*", "_", "(",
                                    " OR ", "\n", "ﷺ", "😀", "ﾞ", "ǅ", "\x1B", std::string(1, '\0'));
  std::string text = "x";
  for (const std::string& each : *rc::gen::container<std::vector<std::string>>(bit)) text += each;
  const std::string session = random_id();
  library.say(session, text);
  RC_ASSERT(library.find(text, {.session = session}).size() == 1U);
  for (const std::string& piece : Query(text).snippet(text)) RC_ASSERT(piece == printable(piece));
}

TEST_F(Search, MarksWhatItFoundOnOneLine) {
  const auto snippet =
      Query("cafe 数据").snippet(std::string(500, '.') + "Le Café\n\tand 大数据库" + std::string(500, '.'));
  EXPECT_THAT(snippet, ElementsAre(testing::StartsWith("…"), "Café", " and 大", "数据", testing::EndsWith("…")));
}

TEST_F(Search, CoversRepliesCallsAndTheEndsOfResults) {
  add("a", AssistantMessage{.text = "reply", .calls = {{"c", "bash", R"({"command":"make\nwidgets"})"}}});
  const std::string padding(50'000, '.');
  add("a", ToolResult::ok("first" + padding + "middle" + padding + "last"));
  add("a", Note{"topic", "private"});
  say("a", padding + "pasted");
  EXPECT_THAT(find("reply widgets"), ElementsAre("a:1"));
  EXPECT_THAT(find("first last"), ElementsAre("a:2"));
  EXPECT_THAT(find("pasted"), ElementsAre("a:4"));
  EXPECT_THAT(find("middle"), IsEmpty());
  EXPECT_THAT(find("private"), IsEmpty());
}

TEST_F(Search, LetsNoSessionCrowdOutTheOthers) {
  say("a", "word");
  for (int n = 0; n < 30; ++n) say("b", "word");
  EXPECT_THAT(find("word"), ElementsAre("b:30", "b:29", "b:28", "a:1"));
  EXPECT_THAT(find("word", {.session = "b"}), SizeIs(20));
  EXPECT_THAT(find("word", {.takes_folder = [](const std::string& cwd) { return cwd == "/a"; }}), ElementsAre("a:1"));
}

TEST_F(Search, IsNeverStale) {
  say("a", "alpha");
  EXPECT_THAT(find("beta"), IsEmpty());
  say("b", "beta");
  EXPECT_THAT(find("beta"), ElementsAre("b:1"));
  store->remove("b");
  say("c", "gamma");  // With the rowid that "beta" had.
  EXPECT_THAT(find("beta"), IsEmpty());
  EXPECT_THAT(find("gamma"), ElementsAre("c:1"));
  store->save({"a", "/a", "Renamed", "done", now()});
  EXPECT_THAT(find("renamed"), ElementsAre("a:0"));
}

TEST_F(Search, ReadsEveryPartAndVoidsOnlyThoseOfADeletedSession) {
  say("old", "word");
  store->database().run(
      "INSERT INTO entries (rowid, session, seq, parent, time, kind, body) VALUES (?, 'gap', 1, 0, 0, 'user', '?')",
      entries_per_part * 3);
  say("new", "word");
  say("new", "word");
  EXPECT_THAT(find("word"), ElementsAre("new:2", "new:1", "old:1"));
  store->remove("new");
  remove_void_parts(store->database());
  EXPECT_EQ(std::distance(fs::directory_iterator(scratch / "search"), {}), 1);
  EXPECT_THAT(find("word"), ElementsAre("old:1"));
}

TEST_F(Search, MakesADamagedOrForeignIndexAnew) {
  say("a", "alpha");
  ASSERT_THAT(find("alpha"), SizeIs(1));
  scratch.write("search/0-0.db", std::string(9'000, 'j'));
  EXPECT_THAT(find("alpha"), SizeIs(1));

  store.reset();
  fs::remove(path);
  store = std::make_unique<Store>(path);
  say("b", "beta");
  EXPECT_THAT(find("alpha"), IsEmpty());
  EXPECT_THAT(find("beta"), ElementsAre("b:1"));
}

}  // namespace
}  // namespace tenon::storage
