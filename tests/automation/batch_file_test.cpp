#include "daemon/automation/batch_file.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "automation.hpp"

namespace tenon::test {
namespace {

// Each as "LINE: PROMPT" or "LINE! PROBLEM".
std::vector<std::string> items_of(std::string_view bytes, const method::RunBatch& request = {}, std::size_t piece = 7) {
  const auto source = [&] {
    const std::string_view next = bytes.substr(0, piece);
    bytes.remove_prefix(next.size());
    return std::string(next);
  };
  std::vector<std::string> items;
  for (automation::BatchReader reader(source, request); const auto item = reader.next();)
    items.push_back(
        fmt::format("{}{} {}", item->line, item->problem ? '!' : ':', item->problem.value_or(item->prompt)));
  return items;
}

TEST(BatchFile, IsJsonByItsNameOrItsFirstLine) {
  EXPECT_THAT(items_of("\n{\"Prompt\": \"a\\nb\"}\noops"),
              ElementsAre("2: a\nb", StartsWith("3! it is not valid JSON")));
  EXPECT_THAT(items_of("a\n{\"prompt\": \"b\"}"), ElementsAre("1: a", "2: {\"prompt\": \"b\"}"));
  EXPECT_THAT(items_of("oops", {.file = "/a.JSONL"}), ElementsAre(StartsWith("1! ")));
  EXPECT_THAT(items_of("{x} is unset", {.file = "/a.txt"}), ElementsAre("1: {x} is unset"));
  EXPECT_THAT(items_of("[\n\"a\"\n]"), Each(HasSubstr("! ")));
}

TEST(BatchFile, FillsATemplateOnce) {
  EXPECT_THAT(items_of("a{}.c", {.prompt = "Fix {} in f() {x}, {"}), ElementsAre("1: Fix a{}.c in f() {x}, {"));
  EXPECT_THAT(items_of("a.c", {.prompt = "Fix:"}), ElementsAre("1: Fix:\n\na.c"));
  EXPECT_THAT(items_of("{\"file\": \"{n}\", \"n\": [1], \"mode\": 1}\n{\"n\": 2}", {.prompt = "{{file}} {n} { n }"}),
              ElementsAre("1: {{n}} [1] { n }", HasSubstr("2! it has no \"file\"")));
}

TEST(BatchFile, GivesFieldsAsPeopleWriteThem) {
  EXPECT_THAT(items_of(R"({"größe": 19.99, "unit price": [1200.0, {"a": 0.5}]})", {.prompt = "{größe} {unit price}"}),
              ElementsAre(R"(1: 19.99 [1200, {"a": 0.5}])"));
  EXPECT_THAT(items_of(R"({"a": null})", {.prompt = "Fix {a}"}), ElementsAre(HasSubstr("it has no \"a\"")));
  EXPECT_THAT(items_of("a,b", {.file = "/a.csv", .prompt = "Fix {a}"}), ElementsAre(HasSubstr("! columns are not")));
  EXPECT_THAT(items_of("a,b", {.file = "/a.csv", .prompt = "Fix {}"}), ElementsAre("1: Fix a,b"));
}

TEST(BatchFile, TakesALineAndAPromptUpToTheirLimits) {
  const std::string longest(automation::max_batch_line, 'x');
  EXPECT_EQ(items_of(longest, {.prompt = "{}{}"}, 65'536).at(0).size(), 3 + (8U << 20));
  EXPECT_THAT(items_of(longest, {.prompt = "{}{}."}, 65'536), ElementsAre("1! its prompt would be over 8 MiB"));
}

TEST(BatchFile, GivesNoRights) {
  EXPECT_THAT(items_of(R"({"prompt": "a", "mode": "bypass"})"), ElementsAre(HasSubstr("cannot set \"mode\"")));
  EXPECT_THAT(items_of("/deploy now"), ElementsAre("1: Task: /deploy now"));
  EXPECT_THAT(items_of("/deploy", {.prompt = "{} now"}), ElementsAre("1: Task: /deploy now"));
  EXPECT_THAT(items_of("a.c", {.prompt = "/review {}"}), ElementsAre("1: /review a.c"));
}

TEST(BatchFile, PassesOverALineThatIsTooLongOrNoText) {
  const std::string text = std::string(automation::max_batch_line + 1, 'x') + "\ngr\xFCn\nlast";
  EXPECT_THAT(items_of(text, {}, 65'536), ElementsAre(HasSubstr("4 MiB"), HasSubstr("2! it is not UTF-8"), "3: last"));
}

RC_GTEST_PROP(BatchFile, ShardsShareOutEveryItemOnceHoweverTheFileWasSaved, ()) {
  const int count = *rc::gen::inRange(0, 30), shards = *rc::gen::inRange(1, 6);
  const auto end = *rc::gen::element<std::string>("\n", "\r\n", "\r");
  std::string text = *rc::gen::element<std::string>("", "\xEF\xBB\xBF");
  std::vector<std::vector<std::string>> expected(shards);
  for (int n = 0, line = 0; n < count; ++n) {
    for (int blank = *rc::gen::inRange(0, 3); blank > 0; --blank, ++line) text += " \t" + end;
    text += fmt::format("job {}{}", n, n + 1 == count && n % 2 == 0 ? "" : end);
    expected[n % shards].push_back(fmt::format("{}: job {}", ++line, n));
  }
  for (int shard = 0; shard < shards; ++shard)
    RC_ASSERT(items_of(text, {.shard = shard, .shards = shards}, *rc::gen::inRange(1, 9)) == expected[shard]);
}

}  // namespace
}  // namespace tenon::test
