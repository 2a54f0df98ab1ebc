#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "daemon/context/completion.hpp"
#include "daemon/context/mentions.hpp"
#include "protocol/types/text.hpp"

namespace tenon::context {
namespace {

using testing::Contains, testing::ElementsAre, testing::IsEmpty;

TEST(Mentions, AreFoundAsPeopleWriteThem) {
  const std::vector<std::pair<std::string, Place>> cases{
      {"@a.c", {"a.c"}},
      {"see (@src/a.c), then", {"src/a.c"}},
      {"@a.c's name?\r\n", {"a.c"}},
      {"看@a.c。", {"a.c"}},
      {"@src/", {"src/"}},
      {"@a.c:10", {"a.c", 10, 10}},
      {"@a.c:10:4:", {"a.c", 10, 10}},
      {"@a.c:20-10.", {"a.c", 10, 20}},
      {"@a.c:28-", {"a.c", 28, last_line}},
      {"@a.c:0-2", {"a.c", 1, 2}},
      {"@a.c#L10-20", {"a.c", 10, 20}},
      {"@a.c#L10-L20", {"a.c", 10, 20}},
      {"@\"my notes.md\":3-4 please", {"my notes.md", 3, 4}},
      {"@my\\ notes.md", {"my notes.md"}},
      {"@app/[id]/page.tsx", {"app/[id]/page.tsx"}},
      {"a ` b @a.c", {"a.c"}},
      {"```\n@no\n```\n@a.c", {"a.c"}},
      {"[a b.c](file:///p/a%20b.c#L2:5)", {"/p/a b.c", 2, 5}},
      {"[x](file://localhost/p/(g)/100%.c)", {"/p/(g)/100%.c"}},
  };
  for (const auto& [text, place] : cases) EXPECT_THAT(mentions_in(text), ElementsAre(Contains(place))) << text;
}

TEST(Mentions, AreNotFoundInAddressesOrCode) {
  for (const char* text :
       {"me@example.com", "a @ b", "@", "@.", "@/", "`@property`", "```py\n@tests\ndef f():", "@\"open", "npm i x@1.2",
        "<attached uri=\"u\">\n@a.c\n</attached>", "[a](https://example.com/a)", "[a](file://host/a)"}) {
    EXPECT_THAT(mentions_in(text), IsEmpty()) << text;
  }
}

RC_GTEST_PROP(Mentions, ReadBackAsThePathThatWasCompleted, ()) {
  const auto path =
      *rc::gen::nonEmpty(rc::gen::container<std::string>(rc::gen::elementOf(std::string("ab1./ \"'\\:#L`@]"))));
  const auto mentions = mentions_in("See " + mention_of(path) + " now");
  RC_ASSERT(mentions.size() == 1U);
  RC_ASSERT(mentions[0][0].path == path);
}

TEST(Completion, PutsTheLikeliestFirst) {
  PathList list;
  for (const char* path : {"README.md", "src/", "src/main.cpp", "src/domain.cpp", "src/net/", "src/net/HttpClient.ts",
                           "tests/main_test.cpp", "docs/maintenance/a.md", "docs/hot-cache-list.md"})
    list.add(path, false);
  list.add("main.o", true);
  EXPECT_THAT(list.best("main", 3), ElementsAre("src/main.cpp", "tests/main_test.cpp", "main.o"));
  EXPECT_THAT(list.best("", 2), ElementsAre("src/", "README.md"));
  EXPECT_THAT(list.best("./src/n", 2), ElementsAre("src/net/", "src/net/HttpClient.ts"));
  EXPECT_THAT(list.best("httpcl", 9), ElementsAre("src/net/HttpClient.ts"));
  EXPECT_THAT(list.best("smc", 1), ElementsAre("src/main.cpp"));
  EXPECT_THAT(list.best("zz", 9), IsEmpty());
}

RC_GTEST_PROP(Completion, FindsJustThePathsWithTheLettersInOrder, ()) {
  const auto text = rc::gen::container<std::string>(rc::gen::elementOf(std::string("aAbB_/")));
  const std::string path = 'x' + *text, query = *rc::gen::resize(5, text);
  std::size_t found = 0;
  for (const char each : lowercase(path)) found += found < query.size() && lowercase(query)[found] == each ? 1 : 0;
  PathList list;
  list.add(path, false);
  RC_ASSERT(list.best(query, 1).empty() == (found < query.size()));
}

}  // namespace
}  // namespace tenon::context
