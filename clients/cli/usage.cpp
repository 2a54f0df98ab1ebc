#include <fmt/chrono.h>

#include "clients/cli/chart.hpp"
#include "clients/cli/client.hpp"
#include "clients/cli/command.hpp"
#include "clients/cli/console.hpp"
#include "protocol/types/local_time.hpp"
#include "protocol/types/usage_methods.hpp"

namespace tenon::cli {
namespace {

constexpr int max_usage_days = 3'660;

struct UsageOptions {
  std::optional<std::string> by;
  std::optional<int> days;
  std::optional<std::string> session;
};

using method::UsageBy, method::UsageRow;

constexpr int usual_days = 30;
constexpr std::size_t max_rows = 40;

std::vector<method::LocalDay> last_days(int count) {
  const std::tm today = local_time(std::time(nullptr));
  std::vector<method::LocalDay> days;
  for (int ago = count - 1; ago >= 0; --ago) {
    std::tm day{.tm_mday = today.tm_mday - ago, .tm_mon = today.tm_mon, .tm_year = today.tm_year, .tm_isdst = -1};
    const std::time_t start = std::mktime(&day);
    days.push_back({fmt::format("{:%F}", day), start});
  }
  return days;
}

json::object as_object(const UsageRow& row) {
  json::object object{{"name", row.name}};
  if (row.title) object["title"] = *row.title;
  object["replies"] = row.replies;
  const json::value usage = to_json(row.usage);
  for (const auto& member : usage.get_object()) object.insert(member);
  object["known_cost"] = row.usage.cost;
  if (row.usage.unpriced > 0) object.erase("cost");
  object["active_seconds"] = row.activeSeconds;
  return object;
}

std::string tokens(std::int64_t count) {
  if (count < 10'000) return std::to_string(count);
  auto scaled = static_cast<double>(count) / 1'000;
  std::string_view units = "kMG";
  for (; scaled >= 999.95 && units.size() > 1; units.remove_prefix(1)) scaled /= 1'000;
  return fmt::format("{:.1f}{}", scaled, units.front());
}

std::string cost(const UsageRow& row) {
  const Usage& usage = row.usage;
  if (usage.unpriced > 0 && usage.unpriced == row.replies) return "unknown";
  const bool is_tiny = usage.cost > 0 && usage.cost < 0.005;
  return fmt::format("${:.{}f}{}", usage.cost, is_tiny ? 4 : 2, usage.unpriced > 0 ? "+" : "");
}

std::string rough_duration(std::int64_t seconds) {
  if (seconds < 60) return fmt::format("{}s", seconds);
  const std::int64_t minutes = (seconds + 30) / 60;
  return minutes < 60 ? fmt::format("{}m", minutes) : fmt::format("{}h {:02}m", minutes / 60, minutes % 60);
}

std::string spending_chart(const method::ReportUsage::Result& report, UsageBy by, bool by_cost) {
  Chart chart;
  chart.add({{std::string(name_of(by)), "in", "cached", "out", "cost"}});
  const auto line = [](const UsageRow& row) {
    const Usage& usage = row.usage;
    const std::string hits = usage.input > 0 ? fmt::format("{}%", 100 * usage.cached / usage.input) : "-";
    return Chart::Line{{row.name, tokens(usage.input), hits, tokens(usage.output), cost(row)}};
  };
  for (const UsageRow& row : report.rows) {
    Chart::Line drawn = line(row);
    drawn.size = by_cost ? row.usage.cost : static_cast<double>(row.usage.input + row.usage.output);
    if (by == UsageBy::session || by == UsageBy::turn) drawn.note = row.title.value_or("(deleted)");
    chart.add(std::move(drawn));
  }
  chart.add(line(report.total));
  return chart.draw();
}

std::string activity_chart(const method::ReportUsage::Result& report) {
  Chart chart;
  chart.add({{"day", "active"}});
  for (const UsageRow& row : report.rows) {
    chart.add({{row.name, rough_duration(row.activeSeconds)}, static_cast<double>(row.activeSeconds)});
  }
  chart.add({{"total", rough_duration(report.total.activeSeconds)}});
  return chart.draw();
}

std::string as_text(const method::ReportUsage::Result& report, UsageBy by) {
  const UsageRow& total = report.total;
  const bool by_cost = total.usage.unpriced == 0 && total.usage.cost > 0;
  std::string text =
      fmt::format("Bars show {}.\n\n", by_cost ? "cost" : "tokens") + spending_chart(report, by, by_cost);
  if (report.leftOut > 0) text += fmt::format("The total includes {} more; --json lists all.\n", report.leftOut);
  if (total.usage.unpriced > 0) {
    text += fmt::format("No price is known for {} of {} replies.\n", total.usage.unpriced, total.replies);
  }
  return text + '\n' +
         (by == UsageBy::day ? activity_chart(report)
                             : fmt::format("Active for {}.\n", rough_duration(total.activeSeconds)));
}

int show_usage(const Home& home, const Given& given) {
  const bool as_json = given.has("--json");
  const UsageOptions options{given.text("--by"), given.number("--days", 1, max_usage_days), given.text("--session")};
  const int days = options.days.value_or(options.session ? max_usage_days : usual_days);
  const auto by = from_json<UsageBy>(json::value(options.by.value_or(options.session ? "turn" : "day")));
  const method::ReportUsage request{by, last_days(days), options.session, as_json || by == UsageBy::day ? 0 : max_rows};
  const auto report = Client::open(home).call(request);
  const std::string& since = request.days.front().date;
  if (as_json) {
    json::array rows;
    for (const UsageRow& row : report.rows) rows.push_back(as_object(row));
    return print_json(
        {{"by", name_of(by)}, {"since", since}, {"rows", std::move(rows)}, {"total", as_object(report.total)}});
  }
  const std::string period = options.session && !options.days ? "in this session" : "since " + since;
  if (report.rows.empty()) {
    print_error(fmt::format("No model was used {}.\n", period));
  } else {
    print(fmt::format("Usage {}. {}", period, as_text(report, by)));
  }
  return 0;
}

}  // namespace

Commands usage_commands() {
  return {
      {"usage",
       "Chart tokens, cost and active time",
       show_usage,
       {{"--by",
         "What each line is: a day, or with --session a turn, unless you say",
         "UNIT",
         Times::optional,
         {"day", "model", "session", "turn"}},
        {"--days", "How many, counting today: 30, or with --session all", "N"},
        {"--session", "Only this session", "ID"},
        json_flag()}},
  };
}

}  // namespace tenon::cli
