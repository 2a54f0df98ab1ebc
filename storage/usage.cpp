#include "storage/usage.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include <fmt/format.h>

#include "protocol/types/text.hpp"

namespace tenon::storage {
namespace {

using method::UsageBy;

constexpr std::int64_t one_second = 1'000'000;
constexpr std::int64_t longest_pause = 300 * one_second;
constexpr std::int64_t quarter_hour = 900 * one_second;
constexpr double nanodollars = 1e9;  // Costs are kept as whole numbers, so that sums do not drift.

struct Stretch {
  Seq seq = 0;  // Of its first entry.
  std::int64_t turn = 0;
  std::string model;  // Empty until it has a reply.
  std::int64_t began = 0;
  std::int64_t ended = 0;
};

Stretch last_stretch(Database& database, std::string_view session) {
  Rows rows = database.query(
      "SELECT seq, turn, model, began, ended FROM usage WHERE session = ? ORDER BY seq DESC LIMIT 1", session);
  if (!rows.next()) return {};
  return {rows.integer(0), rows.integer(1), rows.text(2), rows.integer(3), rows.integer(4)};
}

// One row of a report, as it is added up.
class Tally {
 public:
  void spend(std::int64_t replies, const Usage& usage, std::int64_t cost) {
    row_.replies += replies;
    row_.usage += usage;
    cost_ += cost;
  }

  // Stretches must come in the order of their beginnings. Where they overlap they count once.
  void cover(std::int64_t began, std::int64_t ended) {
    active_ += std::max<std::int64_t>(ended - std::max(began, latest_), 0);
    latest_ = std::max(latest_, ended);
  }

  method::UsageRow row(std::string name) const {
    method::UsageRow row = row_;
    row.name = std::move(name);
    row.usage.cost = static_cast<double>(cost_) / nanodollars;
    row.activeSeconds = (active_ + one_second / 2) / one_second;
    return row;
  }

 private:
  method::UsageRow row_;
  std::int64_t cost_ = 0;
  std::int64_t active_ = 0;
  std::int64_t latest_ = 0;
};

class Report {
 public:
  Report(Database& database, const method::ReportUsage& request) : database_(database), request_(request) {
    for (const method::LocalDay& day : request.days) {
      starts_.push_back(std::clamp<std::int64_t>(day.start, 0, std::int64_t{1} << 40) * one_second);
    }
    if (starts_.empty() || !std::ranges::is_sorted(starts_)) throw BadInput("days must list one or more, oldest first");
  }

  method::ReportUsage::Result make() {
    const std::string session = request_.sessionId.value_or("");
    if (request_.sessionId && !title_of(session) && last_stretch(database_, session).seq == 0) {
      throw NotFound(fmt::format("there is no session {}; `tenon sessions` lists them", summary(session, 80)));
    }
    Rows rows = database_.query(
        "SELECT session, turn, model, began, ended, replies, input, cached, cache_write, output, unpriced, cost "
        "FROM usage WHERE ended >= ?1 AND (?2 = '' OR session = ?2) ORDER BY began, seq",
        starts_.front(), session);
    while (rows.next()) add(rows);
    return result();
  }

 private:
  void add(const Rows& row) {
    const std::int64_t began = std::max(row.integer(3), starts_.front());
    const std::int64_t ended = row.integer(4);
    const std::int64_t replies = row.integer(5);
    const Usage usage{row.integer(6), row.integer(7), row.integer(8), row.integer(9), 0, row.integer(10)};
    const auto spend = [&](Tally& tally) { tally.spend(replies, usage, row.integer(11)); };
    spend(total_);
    total_.cover(began, ended);

    if (request_.by == UsageBy::day) {
      const std::size_t last = day_of(ended);
      for (std::size_t day = day_of(began); day <= last; ++day) {
        tally(request_.days[day].date).cover(std::max(began, starts_[day]), day < last ? starts_[day + 1] : ended);
      }
      spend(tally(request_.days[last].date));
    } else if (request_.by != UsageBy::model) {
      Tally& own =
          tally(request_.by == UsageBy::turn ? fmt::format("{}#{}", row.view(0), row.integer(1)) : row.text(0));
      spend(own);
      own.cover(began, ended);
    } else if (replies > 0) {
      spend(tally(row.text(2)));
    }
  }

  method::ReportUsage::Result result() {
    method::ReportUsage::Result result{.total = total_.row("total")};
    std::vector<method::UsageRow>& rows = result.rows;
    for (const std::string& name : names_) rows.push_back(tallies_[name].row(name));
    if (request_.limit > 0 && rows.size() > request_.limit) result.leftOut = rows.size() - request_.limit;

    if (request_.by == UsageBy::day || request_.by == UsageBy::turn) {
      rows.erase(rows.begin(), rows.begin() + static_cast<std::ptrdiff_t>(result.leftOut));
    } else {
      std::ranges::sort(rows, std::greater(), [](const method::UsageRow& row) {
        return std::tuple(row.usage.cost, row.usage.input + row.usage.output, std::string_view(row.name));
      });
      rows.resize(rows.size() - result.leftOut);
    }
    if (request_.by == UsageBy::session || request_.by == UsageBy::turn) {
      for (method::UsageRow& row : rows) row.title = title_of(row.name.substr(0, row.name.find('#')));
    }
    return result;
  }

  Tally& tally(const std::string& name) {
    const auto [found, is_new] = tallies_.try_emplace(name);
    if (is_new) names_.push_back(name);
    return found->second;
  }

  std::size_t day_of(std::int64_t time) const { return std::ranges::upper_bound(starts_, time) - starts_.begin() - 1; }

  std::optional<std::string> title_of(const std::string& session) {
    Rows rows = database_.query("SELECT title FROM sessions WHERE id = ?", session);
    return rows.next() ? std::optional(rows.text(0)) : std::nullopt;
  }

  Database& database_;
  const method::ReportUsage& request_;
  std::vector<std::int64_t> starts_;  // Of the days.
  std::vector<std::string> names_;    // In order of time.
  std::unordered_map<std::string, Tally> tallies_;
  Tally total_;
};

}  // namespace

void record_usage(Database& database, std::string_view session, Seq seq, const Entry& entry, std::int64_t time) {
  if (std::holds_alternative<Prefix>(entry) || std::holds_alternative<Note>(entry) ||
      std::holds_alternative<Setting>(entry)) {
    return;  // These do not show that anyone is at work.
  }
  const auto* message = std::get_if<UserMessage>(&entry);
  const bool is_prompt = message != nullptr && !message->steers;
  const auto* reply = std::get_if<AssistantMessage>(&entry);
  if (reply != nullptr && reply->asked_of.empty()) reply = nullptr;  // It was cut off, and reported no usage.

  Stretch stretch = last_stretch(database, session);
  const std::int64_t pause = time - stretch.ended;
  if (!is_prompt && reply == nullptr && pause < one_second) return;  // Not worth writing a page.
  const bool goes_on = stretch.seq != 0 && pause >= 0 && pause <= longest_pause;
  const bool other_model = reply != nullptr && !stretch.model.empty() && stretch.model != reply->asked_of;
  if (is_prompt || !goes_on || other_model || time / quarter_hour != stretch.ended / quarter_hour) {
    stretch = {.seq = seq, .turn = stretch.turn + (is_prompt ? 1 : 0), .began = goes_on ? stretch.ended : time};
  }
  if (reply != nullptr) stretch.model = reply->asked_of;

  const Usage usage = reply != nullptr ? reply->usage : Usage{};
  database.run(
      "INSERT INTO usage VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13) ON CONFLICT DO UPDATE SET "
      "model = ?4, ended = ?6, replies = replies + ?7, input = input + ?8, cached = cached + ?9, "
      "cache_write = cache_write + ?10, output = output + ?11, unpriced = unpriced + ?12, cost = cost + ?13",
      session, stretch.seq, stretch.turn, stretch.model, stretch.began, time, reply != nullptr ? 1 : 0, usage.input,
      usage.cached, usage.cache_write, usage.output, usage.unpriced, std::llround(usage.cost * nanodollars));
}

method::ReportUsage::Result report_usage(Database& database, const method::ReportUsage& request) {
  return Report(database, request).make();
}

}  // namespace tenon::storage
