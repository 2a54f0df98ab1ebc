#include <algorithm>

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "daemon/config/guarded.hpp"
#include "daemon/config/schema.hpp"
#include "daemon/config/sharing.hpp"
#include "protocol/types/codec.hpp"
#include "tests/support/basics/scratch.hpp"

namespace tenon::config {
namespace {

using testing::ElementsAre, testing::HasSubstr, testing::IsEmpty, testing::Not, testing::ThrowsMessage;

TEST(Jsonc, SettingAValueKeepsAllElse) {
  EXPECT_EQ(with_value("// Mine\n{\n  \"a\": 1, // one\n  \"b\": 2\n}\n", {"a"}, 0.5),
            "// Mine\n{\n  \"a\": 0.5, // one\n  \"b\": 2\n}\n");
  EXPECT_EQ(with_value("{\n\t\"a\": 1 // one\n}", {"b", "c"}, true),
            "{\n\t\"a\": 1, // one\n\t\"b\": {\n\t\t\"c\": true\n\t}\n}");
  EXPECT_EQ(with_value("\xEF\xBB\xBF{\r\n  \"a\": 1,\r\n}\r\n", {"b"}, 2),
            "\xEF\xBB\xBF{\r\n  \"a\": 1,\r\n  \"b\": 2,\r\n}\r\n");
  EXPECT_EQ(with_value(R"({"a": {"b": "}//"}})", {"a", "c"}, 2), R"({"a": {"b": "}//", "c": 2}})");
  EXPECT_EQ(with_value("", {"a"}, 1), "{\n  \"a\": 1\n}\n");
  EXPECT_EQ(with_value("// Later", {"a"}, 1), "// Later\n{\n  \"a\": 1\n}\n");
}

TEST(Jsonc, RemovingOneKeepsAllElse) {
  EXPECT_EQ(without_value("{\r\n  \"a\": 1, // one\r\n  \"b\": 2\r\n}", {"b"}), "{\r\n  \"a\": 1 // one\r\n}");
  EXPECT_EQ(without_value(R"({"a": 1, "b": 2, "a": 3})", {"a"}), R"({"b": 2})");
  EXPECT_EQ(without_item("{\"a\": [\n  1, // one\n  2,\n]}", {"a"}, 2), "{\"a\": [\n  1, // one\n]}");
  EXPECT_EQ(with_item("{\"a\": [\n  1 // one\n]}", {"a"}, 2), "{\"a\": [\n  1, // one\n  2\n]}");
  EXPECT_EQ(with_item("{\"a\": [ /* none */\n]}", {"a"}, 2), "{\"a\": [ /* none */\n  2\n]}");
}

RC_GTEST_PROP(Jsonc, AnyEditsMeanWhatTheySayAndKeepComments, ()) {
  const auto gap = [] { return *rc::gen::element<std::string>("", " ", "\n", "\r\n  ", " /* kept */ ", " // kept\n"); };
  const auto comments = [](const std::string& text) { return std::ranges::count(text, 'k'); };
  std::string text = gap() + "{" + gap() + "\"a\"" + gap() + ":" + gap() + "1" + gap() + "," + gap() + "\"b\":{" +
                     gap() + "}" + gap() + *rc::gen::element<std::string>("", ",") + gap() + "}" + gap();
  text = without_value(with_value(text, {"a"}, 2), {"c"});
  json::value expected = parse_settings(text);
  const auto before = comments(text);
  for (int n = 0; n < 8; ++n) {
    const auto keys = *rc::gen::element(Keys{"c"}, Keys{"d"}, Keys{"b", "x"}, Keys{"b", "y"});
    json::object& parent = (keys.size() == 1 ? expected : expected.at("b")).as_object();
    const bool sets = *rc::gen::arbitrary<bool>();
    text = sets ? with_value(text, keys, n) : without_value(text, keys);
    sets ? void(parent[keys.back()] = n) : void(parent.erase(keys.back()));
    RC_ASSERT(bool(json::value(parse_settings(text)) == expected));
    RC_ASSERT(comments(text) == before);
  }
}

Sources sources(std::string user, std::string project = "") {
  return {{"/u/config.json", std::move(user)}, {"/p/config.json", std::move(project)}, {"/u/record.json"}};
}

Sources trusted(Sources sources) {
  sources.record.text = with_value("", {"trusted"}, json::value(guarded_in(sources).digest));
  return sources;
}

TEST(Layers, AreTheUsersThenAProfilesThenTheProjects) {
  const std::string user =
      R"~({"retries": 1, "compact_at": 50, "limits": {"cost": 3}, "permissions": {"deny": ["Read(a)"]},
    "profiles": {"work": {"retries": 2, "compact_at": 60, "limits": {"calls": 9}, "permissions": {"deny": []}}}})~";
  const Config config = combine(
      trusted(sources(user, R"~({"retries": 3, "limits": null, "permissions": {"deny": ["Read(b)"]}})~")), "work");
  EXPECT_EQ(config.retries, 3);
  EXPECT_EQ(config.compact_at, 60);
  EXPECT_EQ(config.limits.value_or(Limits{}).cost, 3);
  EXPECT_EQ(config.limits.value_or(Limits{}).calls, 9);
  EXPECT_THAT(config.permissions.value_or(Permissions{}).deny, ElementsAre("Read(a)", "Read(b)"));
  EXPECT_THAT(config.warnings, IsEmpty());
  EXPECT_THAT([&] { combine(sources(user), "play"); }, ThrowsMessage<BadInput>(HasSubstr("choose from \"work\"")));
}

TEST(Layers, DenyRulesFromTheRepositorysRootHoldInItsFolders) {
  const test::Scratch root;
  root.write(".git/HEAD", "");
  root.write(
      ".tenon/config.json",
      R"~({"mode": "bypass", "permissions": {"allow": ["Bash"], "deny": ["Read(x)", "Edit(a/b/**)", "Bash(git push *)"]}})~");
  const Config config = load(Home(Environment{{"TENON_HOME", root / "home"}}), root / "a/b");
  const Permissions rules = config.permissions.value_or(Permissions{});
  EXPECT_THAT(rules.deny, ElementsAre("Read(x)", "Edit(../../a/b/**)", "Bash(git push *)"));
  EXPECT_THAT(rules.allow, IsEmpty());
  EXPECT_EQ(config.mode, std::nullopt);
}

TEST(Layers, ARepeatedKeyIsAnError) {
  EXPECT_THAT([] { combine(sources("{\"permissions\": {},\n\"permissions\": {}}"), ""); },
              ThrowsMessage<Error>(HasSubstr("line 2: \"permissions\" is there twice")));
}

TEST(Sharing, LeavesOutRulesWithKeysAndNoOthers) {
  json::object settings =
      parse_settings(R"~({"permissions": {"deny": ["Bash(API_KEY=made-up make)", "Bash(curl -H x-api-key: made-up *)",
    "Bash(x --token made-up)", "Bash(gh auth:*)", "Read(*.key)", "Bash(curl https://x.test/?a *)"]}})~");
  EXPECT_EQ(remove_secrets(settings).size(), 3U);
  EXPECT_THAT(serialize(settings), Not(HasSubstr("made-up")));
}

TEST(Layers, ABadRuleIsNamedWithItsFileAndLine) {
  EXPECT_THAT([] { combine(sources("{\n\"permissions\": {\n\"deny\": [\"rm *\"]}}"), ""); },
              ThrowsMessage<Error>(HasSubstr("/u/config.json: on line 3: permissions.deny: \"rm *\" is no rule")));
}

TEST(P41_TrustFirst, EverySettingNeedsItButAFewThatOnlyNarrow) {
  const json::value schema = settings_schema();
  for (const auto& member : Peek(schema)["properties"].members()) {
    const std::string key(member.key());
    const Guarded guarded = guarded_in(sources("", with_value("", {key}, 1)));
    EXPECT_EQ(guarded.settings.empty(), key == "encoding" || key == "$schema" || is_users_alone(key)) << key;
  }
  const Sources checkout = sources(
      "", R"~({"hooks": {"start": "x"}, "permissions": {"allow": ["Bash"], "folders": ["/"], "ask": ["Edit(a)"]}})~");
  EXPECT_THAT(lines_of(guarded_in(checkout).settings),
              testing::UnorderedElementsAre("hooks.start = \"x\"", "permissions.allow = [\"Bash\"]",
                                            "permissions.folders = [\"/\"]"));
  EXPECT_EQ(serialize(to_json(combine(checkout, "").permissions)),
            R"~({"allow":[],"ask":["Edit(a)"],"deny":[],"folders":[]})~");
}

TEST(P41_TrustFirst, OutlastsNewLayoutAndNarrowingButNoOtherChange) {
  Sources checkout = trusted(sources("", R"({"mode": "auto", "retries": 1})"));
  checkout.project.text =
      "\xEF\xBB\xBF{ // Ours\r\n\"retries\": 1, \"mode\": \"auto\", \"permissions\": {\"deny\": [\"Bash\"]}}";
  EXPECT_EQ(combine(checkout, "").mode, "auto");
  checkout.project.text = R"({"mode": "auto", "retries": 2})";
  EXPECT_EQ(combine(checkout, "").mode, std::nullopt);
  EXPECT_TRUE(combine(checkout, "").awaits_trust);
}

TEST(Schema, DescribesEverySetting) {
  const json::value schema = settings_schema();
  for (const auto& group : Peek(schema)["properties"].members()) {
    EXPECT_THAT(Peek(group.value())["description"].text(), Not(IsEmpty())) << group.key();
    for (const auto& member : Peek(group.value())["properties"].members()) {
      EXPECT_THAT(Peek(member.value())["description"].text(), Not(IsEmpty())) << group.key() << '.' << member.key();
    }
  }
  EXPECT_EQ(Peek(schema)["properties"]["limits"]["properties"]["calls"]["default"].integer(), Limits{}.calls);
}

TEST(Sharing, LeavesOutWhatMayBeSecret) {
  json::object settings = parse_settings(R"~({"keep_sessions_days": 3, "local": {"arguments": ["--api-key", "made-up"]},
    "permissions": {"allow": ["Bash(ls)", "Bash(curl -H 'Authorization: made-up' *)"]},
    "profiles": {"p": {"providers": {"monkey": {"key": "made-up", "key_command": "echo made-up", "headers": {"A": "made-up"},
      "url": "https://me:made-up@example.com", "body": {"api_key": "made-up", "max_tokens": 5}}}}}})~");
  EXPECT_EQ(remove_secrets(settings).size(), 7U);
  EXPECT_THAT(lines_of(settings),
              ElementsAre("keep_sessions_days = 3", "local = {}", "permissions.allow = [\"Bash(ls)\"]",
                          "profiles.p.providers.monkey.body.max_tokens = 5"));
}

}  // namespace
}  // namespace tenon::config
