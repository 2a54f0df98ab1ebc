#include <gmock/gmock.h>

#include "protocol/types/conversation.hpp"
#include "protocol/types/schema.hpp"

namespace tenon {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

struct Sample {
  Arg<std::string, "A name"> name;
  std::optional<int> count;
  std::optional<std::vector<Todo>> todos;
};
BOOST_DESCRIBE_STRUCT(Sample, (), (name, count, todos))

void expect_refused(std::string_view text, const std::string& message) {
  EXPECT_THAT([&] { from_json<Sample>(parse_json(text)); }, ThrowsMessage<BadInput>(HasSubstr(message)));
}

TEST(Codec, ErrorsNameTheField) {
  expect_refused("{}", "name is missing");
  expect_refused("[]", "expected an object");
  expect_refused(R"({"name":"a","count":1.5})", "count: expected a whole number");
  expect_refused(R"({"name":"a","count":99999999999})", "count: expected a whole number in range");
  expect_refused(R"({"name":"a","todos":[{"content":"x","status":"soon"}]})",
                 "todos[0].status: expected one of pending, in_progress, completed");
}

TEST(Codec, IgnoresUnknownKeysAndLeavesOutWhatIsAbsent) {
  const auto sample = from_json<Sample>(parse_json(R"({"name":"a","count":null,"later":true})"));
  EXPECT_EQ(tenon::serialize(to_json(sample)), R"({"name":"a"})");
}

TEST(Codec, VariantsCarryTheirType) {
  const json::value raw = to_json(Entry(Setting{"mode", "plan"}));
  EXPECT_EQ(tenon::serialize(raw), R"({"name":"mode","value":"plan","type":"setting"})");
  EXPECT_EQ(std::get<Setting>(from_json<Entry>(raw)).value, "plan");
  EXPECT_THROW(from_json<Entry>(parse_json(R"({"type":"other"})")), BadInput);
}

TEST(Schema, ComesFromTheStruct) {
  const json::value schema = schema_of<Sample>();
  EXPECT_EQ(tenon::serialize(Peek(schema)["required"].value()), R"(["name"])");
  EXPECT_EQ(tenon::serialize(Peek(schema)["properties"]["name"].value()),
            R"({"type":"string","description":"A name"})");
}

TEST(Json, MendsLoneSurrogatesAndInvalidBytes) {
  EXPECT_EQ(parse_json(R"("a\ud83d \ud83d\ude00 \ude00 \\ud83d")"), "a\uFFFD 😀 \uFFFD \\ud83d");
  EXPECT_EQ(parse_json("\"\xFF\""), "\uFFFD");
}

TEST(Json, RefusesDeepNesting) { EXPECT_THROW(parse_json(std::string(1'000'000, '[')), BadInput); }

TEST(Json, ACommentEndsAtItsFirstEnd) {
  EXPECT_EQ(tenon::serialize(parse_jsonc(R"({/** a **/ "deny": "/*\"//", /* " */ "b"/***/: 1 /*/ */})")),
            R"({"deny":"/*\"//","b":1})");
  EXPECT_THAT([] { parse_jsonc("{/*\n*/\n/* open\n}"); }, ThrowsMessage<BadInput>(HasSubstr("line 3")));
}

TEST(Json, NumbersStayFinite) {
  const json::value numbers = parse_json(tenon::serialize(parse_json(R"([1e999, {"a": -1e999}, 0e999])")));
  EXPECT_GT(Peek(numbers)[0].number(), 1e307);
  EXPECT_LT(Peek(numbers)[1]["a"].number(), -1e307);
  EXPECT_EQ(Peek(numbers)[2].number(), 0);
}

TEST(Json, ReadsFilesAsPeopleSaveThem) {
  EXPECT_EQ(tenon::serialize(parse_jsonc("\xEF\xBB\xBF{\r\n  \"a\": 1, // why\r\n} // end")), R"({"a":1})");
  EXPECT_THAT([] { parse_jsonc("{\n\"a\": 1\n\"b\": 2}"); }, ThrowsMessage<BadInput>(HasSubstr("line 3")));
}

}  // namespace
}  // namespace tenon
