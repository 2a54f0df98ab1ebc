// What was spent, as each client sees it.
#include "storage/usage.hpp"

#include <fmt/chrono.h>

#include "e2e.hpp"
#include "storage/store.hpp"

namespace tenon::test {
namespace {

constexpr int input_tokens = 100, cached_tokens = 40;

// Two replies a turn, in the Chat format, with counts that do not depend on the prompt.
Reply counted(const Request& request) {
  const bool is_last = request.calls.size() > request.assistant_texts.size();
  const json::object call{{"index", 0}, {"function", {{"name", "read"}, {"arguments", R"({"path":"a.txt"})"}}}};
  const json::object choice{
      {"delta", is_last ? json::object{{"content", "Done."}} : json::object{{"tool_calls", json::array(1, call)}}},
      {"finish_reason", is_last ? "stop" : "tool_calls"}};
  const json::object usage{{"prompt_tokens", input_tokens},
                           {"completion_tokens", output_tokens},
                           {"prompt_tokens_details", {{"cached_tokens", cached_tokens}}}};
  const json::object chunk{{"choices", json::array(1, choice)}, {"usage", usage}};
  return sends(200, fmt::format("data: {}\n\ndata: [DONE]\n\n", json::serialize(chunk)),
               {{"content-type", "text/event-stream"}});
}

// A reply has 60 new tokens in, 40 cached and 10 out: 18 + 2 + 15 cents at the priced model.
class Spending : public testing::Test {
 protected:
  Spending() {
    const json::object prices{{"input", 3'000}, {"cache_read", 500}, {"output", 15'000}};
    box.configure({{"providers", {{"corp", {{"url", model.url()}, {"models", {{"priced", {{"prices", prices}}}}}}}}}});
    box.project.write("a.txt", "a\n");
  }

  json::value run(const std::string& name) const {
    return box.tenon_json({"run", "--output", "json", "--model", name, "Read it"});
  }

  json::value usage(std::vector<std::string> options) const {
    options.insert(options.begin(), {"usage", "--json"});
    return box.tenon_json(std::move(options));
  }

  ScriptedModel model{counted};
  Sandbox box{model, "ask", Format::chat};
};

TEST_F(Spending, RunGivesTheCostOnlyWhenItIsKnown) {
  EXPECT_NEAR(run("corp/priced").at("cost").as_double(), 0.70, 1e-9);
  EXPECT_NEAR(run("deepseek/deepseek-v4-pro").at("cost").as_double(), 2 * (60 * 1.32 + 40 * 0.044 + 10 * 3.96) / 1e6,
              1e-12);
  EXPECT_FALSE(Peek(run("corp/mystery"))["cost"]);
}

TEST_F(Spending, AcpGivesTheSessionsCostWhileAllOfItIsKnown) {
  for (const int version : {1, 2}) {
    Client client = box.connect(version);
    client.new_session({{"model", "corp/priced"}});
    client.turn("One");
    client.turn("Two");
    EXPECT_NEAR(client.updates("usage_update").back()["cost"]["amount"].number(), 1.40, 1e-9);
    client.set("model", "corp/mystery");
    client.turn("Three");
    EXPECT_FALSE(client.updates("usage_update").back()["cost"]);
  }
}

TEST_F(Spending, UsageAddsUpByModelSessionAndTurn) {
  const std::string session(run("corp/priced").at("session_id").as_string());
  box.tenon({"run", "--continue", "Again"});
  run("corp/mystery");

  const json::value by_model = usage({"--by", "model"});
  const Peek priced = Peek(by_model)["rows"][0], mystery = Peek(by_model)["rows"][1], total = Peek(by_model)["total"];
  EXPECT_EQ(priced["name"].text(), "corp/priced");
  EXPECT_DOUBLE_EQ(priced["cost"].number(), 1.40);
  EXPECT_EQ(mystery["unpriced"].integer(), 2);
  EXPECT_FALSE(mystery["cost"] || total["cost"]);
  EXPECT_DOUBLE_EQ(total["known_cost"].number(), 1.40);
  EXPECT_EQ(total["input"].integer(), 6 * input_tokens);
  EXPECT_EQ(total["cached"].integer(), 6 * cached_tokens);
  EXPECT_EQ(total["output"].integer(), 6 * output_tokens);

  const json::value by_turn = usage({"--session", session});
  EXPECT_THAT(Peek(by_turn)["rows"].items(), SizeIs(2));
  EXPECT_EQ(Peek(by_turn)["rows"][1]["name"].text(), session + "#2");
  EXPECT_DOUBLE_EQ(Peek(by_turn)["rows"][1]["cost"].number(), 0.70);

  EXPECT_THAT(
      box.tenon({"usage", "--by", "model"}).out,
      AllOf(ContainsRegex(R"(corp/priced +400 +40% +40 +\$1\.40 +#{40})"), ContainsRegex("mystery .* unknown +#{20}\n"),
            HasSubstr("$1.40+"), HasSubstr("No price is known for 2 of 6 replies")));
}

TEST_F(Spending, OutlivesItsSessionWithoutTheText) {
  const std::string session(run("corp/priced").at("session_id").as_string());
  EXPECT_THAT(box.tenon({"usage", "--by", "session"}).out, HasSubstr("Read it"));
  box.connect().call("session/delete", {{"sessionId", session}});
  box.kill_daemon();
  EXPECT_THAT(box.tenon({"usage", "--by", "session"}).out,
              AllOf(ContainsRegex(R"(\$0\.70.*\(deleted\))"), Not(HasSubstr("Read it"))));
}

TEST_F(Spending, ChartsFitATerminal) {
  box.tenon({"run", "--model", "corp/priced", std::string(100, 't')});
  run("corp/" + std::string(100, 'm'));
  Shell terminal = box.shell;
  terminal.terminal = true;
  for (const char* by : {"day", "session", "turn", "model"}) {
    const std::string out = box.start({"tenon", "usage", "--by", by}, &terminal)->finish().out;
    EXPECT_THAT(out, HasSubstr("█")) << by;
    int column = 0;
    for (const char byte : out) {
      column = byte == '\r' || byte == '\n' ? 0 : column + ((byte & 0xC0) != 0x80 ? 1 : 0);
      ASSERT_LE(column, 80) << out;
    }
  }
}

TEST_F(Spending, DaysAreTheClientsWithDaylightSaving) {
  // In this zone, an hour ahead in summer, 23:30 UTC is the next day from April to October.
  box.shell.env["TZ"] = "GMT0BST,M3.5.0/1,M10.5.0";
  const int year = fmt::gmtime(std::time(nullptr)).tm_year - 1;
  {
    storage::Store store(box.home / "tenon.db");
    for (const int month : {0, 6}) {
      std::tm time{.tm_min = 30, .tm_hour = 23, .tm_mday = 15, .tm_mon = month, .tm_year = year};
      storage::record_usage(store.database(), "old", month + 1, AssistantMessage{.asked_of = "corp/priced"},
                            ::timegm(&time) * 1'000'000);
    }
  }
  const json::value report = usage({"--days", "800"});
  EXPECT_EQ(Peek(report)["rows"][0]["name"].text(), fmt::format("{}-01-15", 1900 + year));
  EXPECT_EQ(Peek(report)["rows"][1]["name"].text(), fmt::format("{}-07-16", 1900 + year));
  EXPECT_THAT(box.tenon({"usage"}).err, HasSubstr("No model was used since"));
}

TEST_F(Spending, WrongRequestsAreRefused) {
  EXPECT_THAT(box.tenon({"usage", "--days", "0"}), ExitsWith(2));
  EXPECT_THAT(box.tenon({"usage", "--by", "week"}), ExitsWith(2));
  EXPECT_THAT(box.tenon({"usage", "--session", "nope"}).err, HasSubstr("there is no session nope"));
  EXPECT_TRUE(box.connect().error_of("_tenon/usage", {{"by", "day"}}));
}

}  // namespace
}  // namespace tenon::test
