#include "storage/usage.hpp"

#include <array>
#include <set>

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "storage/migrations.hpp"

namespace tenon::storage {
namespace {

constexpr std::int64_t midnight = 1'800'057'600;

// The two days around `midnight`, in a store of their own.
struct Ledger {
  Ledger() { migrate(database, migrations()); }

  void log(const std::string& session, std::int64_t seconds, const Entry& entry) {
    record_usage(database, session, ++seq, entry, (midnight + seconds) * 1'000'000);
  }

  method::ReportUsage::Result report(method::UsageBy by) {
    return report_usage(database, {by, {{"before", midnight - 86'400}, {"after", midnight}}});
  }

  Database database{":memory:"};
  Seq seq = 0;
};

AssistantMessage reply(std::string model) {
  return {.asked_of = std::move(model), .usage = {.input = 10, .cost = 0.01}};
}

TEST(Usage, ATurnOverMidnightCountsOnBothDays) {
  Ledger ledger;
  ledger.log("a", -100, UserMessage{});
  ledger.log("a", -50, reply("x/one"));
  ledger.log("a", 200, ToolResult{});
  ledger.log("a", 450, reply("x/one"));
  ledger.log("a", 460, reply("x/two"));
  const auto days = ledger.report(method::UsageBy::day).rows;
  ASSERT_EQ(days.size(), 2U);
  EXPECT_EQ(std::pair(days[0].replies, days[0].activeSeconds), std::pair(1L, 100L));
  EXPECT_EQ(std::pair(days[1].replies, days[1].activeSeconds), std::pair(2L, 460L));
  EXPECT_EQ(ledger.report(method::UsageBy::turn).rows.size(), 1U);
  EXPECT_DOUBLE_EQ(ledger.report(method::UsageBy::model).rows.at(1).usage.cost, 0.01);
}

RC_GTEST_PROP(Usage, AgreesWithCountingEachSecondAndReply, ()) {
  Ledger ledger;
  std::set<std::int64_t> active;
  std::int64_t replies = 0;
  for (const std::string session : {"a", "b", "c"}) {
    std::int64_t time = *rc::gen::inRange(-2'000, 0);
    ledger.log(session, time, UserMessage{});
    for (int left = *rc::gen::inRange(0, 20); left > 0; --left) {
      const int pause = *rc::gen::element(0, 1, 40, 299, 300, 301, 1'000);
      for (int n = 0; n < pause && pause <= 300; ++n) active.insert(time + n);
      const std::array<Entry, 5> entries{UserMessage{}, ToolResult{}, TurnEnd{}, reply("x/one"), reply("x/two")};
      const Entry& entry = entries.at(*rc::gen::element(0, 1, 2, 3, 4));
      replies += std::holds_alternative<AssistantMessage>(entry) ? 1 : 0;
      ledger.log(session, time += pause, entry);
    }
  }
  using enum method::UsageBy;
  for (const auto by : {day, model, session, turn}) {
    const auto report = ledger.report(by);
    std::int64_t input = 0, seconds = 0;
    for (const method::UsageRow& row : report.rows) {
      input += row.usage.input;
      seconds += row.activeSeconds;
    }
    RC_ASSERT(input == 10 * replies);
    RC_ASSERT(report.total.activeSeconds == std::ssize(active));
    if (by == day) RC_ASSERT(seconds == std::ssize(active));
  }
}

}  // namespace
}  // namespace tenon::storage
