// The method behind `tenon usage`.
#pragma once

#include "protocol/types/codec.hpp"
#include "protocol/types/conversation.hpp"

namespace tenon::method {

BOOST_DEFINE_ENUM_CLASS(UsageBy, day, model, session, turn)

// Only the client knows its time zone, in which days differ in length. So it says when each one starts.
struct LocalDay {
  std::string date;
  std::int64_t start = 0;  // In seconds since 1970.
};
BOOST_DESCRIBE_STRUCT(LocalDay, (), (date, start))

struct UsageRow {
  std::string name;                  // A date, "provider/id", a session's id, or that id, "#" and a turn's number.
  std::optional<std::string> title;  // Of its session, unless that is deleted.
  std::int64_t replies = 0;
  Usage usage;
  std::int64_t activeSeconds = 0;  // None for a model.
};
BOOST_DESCRIBE_STRUCT(UsageRow, (), (name, title, replies, usage, activeSeconds))

// Sums tokens, cost and active time.
struct ReportUsage {
  static constexpr std::string_view name = "_tenon/usage";
  UsageBy by = UsageBy::day;
  std::vector<LocalDay> days;  // Those to cover, oldest first. The last has no end.
  std::optional<std::string> sessionId;
  std::size_t limit = 0;  // If not 0, only the latest days or turns, or the dearest models or sessions.

  struct Result {
    std::vector<UsageRow> rows;  // Days and turns in order of time, the others dearest first.
    std::size_t leftOut = 0;
    UsageRow total;
  };
};
BOOST_DESCRIBE_STRUCT(ReportUsage, (), (by, days, sessionId, limit))
BOOST_DESCRIBE_STRUCT(ReportUsage::Result, (), (rows, leftOut, total))

}  // namespace tenon::method
